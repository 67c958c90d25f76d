// With MASKS, a 16-bit triangle is fetched along with whatever lies beside it. Where a tile meets
// the diagonal, the workers overwrite that with zeros. A block of such a tile is square.

#include "gemm/matrix/nvidia/ring.cl"

#if MASKS

#define MASKED_FORM (IN_B ? B_FORM : A_FORM)
#define STORED_ONE (INPUT == FLOAT16 ? 0x3c00 : 0x3f80)

INLINE void clear_block(local uchar *block) {
  UNROLL
  for (int at = 0; at < BLOCK_SIZE; at += 16 * WORKERS) {
    *(local uint4 *)(block + at + 16 * get_local_id(0)) = 0;
  }
}

INLINE void mask_diagonal_block(local uchar *block) {
  const bool keeps_start = (TRIANGLE > 0) == MASKED_FORM.along_k;
  const uint along = get_local_id(0) % STEP_K;
  UNROLL_BY(4)
  for (uint line = get_local_id(0) / STEP_K; line < STEP_K; line += WORKERS / STEP_K) {
    local ushort *element = (local ushort *)(block + swizzled(line, 2 * along, LINE_SIZE));
    if (keeps_start ? along > line : along < line) *element = 0;
    if (UNIT_DIAGONAL && along == line) *element = STORED_ONE;
  }
}

// All workers call this on a full stage, before which the task has `done` so much of k.
INLINE void mask_stage(const ring at, const task mine, const int done) {
  const int diagonal = (mine.first_k + done - (IN_B ? mine.col : mine.row)) / STEP_K;
  if (diagonal < 0 || diagonal >= OWN_SIDE / STEP_K) return;
  local uchar *tile = at.stages + at.stage * STAGE_SIZE + (IN_B ? A_SIZE : 0);
  UNROLL
  for (int block = 0; block < OWN_SIDE / STEP_K; block++) {
    if (TRIANGLE > 0 ? block < diagonal : block > diagonal) clear_block(tile + block * BLOCK_SIZE);
  }
  mask_diagonal_block(tile + diagonal * BLOCK_SIZE);
  publish_local_writes();
  PTX("bar.sync 1, %0;" ::"n"(WORKERS) : "memory");
}

#else
#define mask_stage(at, mine, done)
#endif
