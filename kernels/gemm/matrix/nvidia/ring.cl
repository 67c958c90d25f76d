// A ring of STAGES stages in local memory. One work-item fills them with tiles of a and b by bulk
// copies, and the WARPS that multiply hand them back.

#include "gemm/matrix/nvidia/tensor_maps.cl"

#define BLOCK_SIZE (64 * LINE_SIZE)  // 64 rows of a or columns of b, over a whole step
#define A_SIZE (PLANES * TILE_M * LINE_SIZE)
#define STAGE_SIZE (A_SIZE + PLANES * TILE_N * LINE_SIZE)
#define RING_SIZE (STAGES * STAGE_SIZE)

// A place in the ring. A stage's two barriers change their phase with every round.
typedef struct {
  local uchar *stages;
  uint barriers, stage, phase;
} ring;

INLINE void advance(ring *at) {
  if (++at->stage == STAGES) at->stage = 0, at->phase ^= 1;
}

INLINE uint full_barrier(const ring at) {
  return at.barriers + at.stage * BARRIER_SIZE;
}

INLINE uint empty_barrier(const ring at) {
  return full_barrier(at) + STAGES * BARRIER_SIZE;
}

// One warp calls this, before a barrier.
INLINE void init_ring(ring at) {
  at.stage = lane_id();
  if (at.stage >= STAGES) return;
  init_barrier(full_barrier(at), 1);
  init_barrier(empty_barrier(at), WARPS);
  publish_local_writes();
}

// Returns the stage's shared address.
INLINE uint await_stage(const ring at) {
  await_barrier(full_barrier(at), at.phase);
  return shared_address(at.stages) + at.stage * STAGE_SIZE;
}

INLINE void release_stage(const ring at) {
  if (lane_id() == 0) arrive(empty_barrier(at));
}

// Along k, a tile's plane is one box with a line for each row. Otherwise it is square boxes, with a
// line for each k.
INLINE int box_side(const tile_form form) {
  return form.along_k ? form.side : DEPTH;
}

INLINE tensor operand_tensor(const tile_form form, global const stored *matrix, const layout at,
                             const int side, const int k, const int batches) {
  const tensor described = {matrix + at.offset,
                            STORED_SIZE,
                            STORED_SIZE == 4,
                            form.along_k ? stored_depth(k) : side,
                            form.along_k ? side : k,
                            at.batch_stride ? batches : 1,
                            STORED_SIZE * (form.along_k ? at.row_stride : at.col_stride),
                            STORED_SIZE * at.batch_stride,
                            box_side(form)};
  return described;
}

// `corner` holds the tile's first row, its first k, and its batch.
INLINE void fetch_tile(const tile_form form, local uchar *tile, global const uchar *map,
                       const int3 corner, const uint barrier) {
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    UNROLL
    for (int row = 0; row < form.side; row += box_side(form)) {
      const int3 at = corner + (int3)(row, plane * DEPTH, 0);
      load_box(tile + (plane * form.side + row) * LINE_SIZE, map, form.along_k ? at.yxz : at,
               barrier);
    }
  }
}

// `batch` holds that of a and that of b.
INLINE void fetch_task(const task mine, ring *at, global const uchar *a_map,
                       global const uchar *b_map, const int2 batch) {
  int first_k = K_SCALE * mine.first_k;
  UNROLL_BY(1)
  for (int left = mine.depth; left > 0; left -= STEP_K, first_k += PLANES * DEPTH, advance(at)) {
    local uchar *stage = at->stages + at->stage * STAGE_SIZE;
    const uint full = full_barrier(*at);
    await_barrier(empty_barrier(*at), at->phase ^ 1);
    expect_bytes(full, STAGE_SIZE);
    fetch_tile(A_FORM, stage, a_map, (int3)(mine.row, first_k, batch.x), full);
    fetch_tile(B_FORM, stage + A_SIZE, b_map, (int3)(N_SCALE * mine.col, first_k, batch.y), full);
  }
}
