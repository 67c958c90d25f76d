// c = alpha a b + beta c in plain OpenCL C around any vendor's matrix instruction.
//
// WARPS_M x WARPS_N warps share a tile. While they multiply one step of k from local memory, the
// next is on its way to their registers. With two STAGES, a step takes one barrier.

#define GROUP_SIZE (LANES * WARPS_M * WARPS_N)
#define WORKERS GROUP_SIZE

#include "gemm/matrix/cooperative/fragments.cl"
#include "gemm/matrix/cooperative/results.cl"
#include "gemm/matrix/plain.cl"

#define LOCAL_SIZE MAX(MAX(STAGES *STAGE_SIZE, BOX_SIZE), PLAIN_SIZE)

#if ORDER >= 0
INLINE void refill(const tile_form form, local uchar *tile, chunks *next, const cursor *from,
                   const int step, const int last) {
  stage_chunks(form, tile, next);
  if (step < last) fetch(form, next, from, step, STEP_K);
}
INLINE void multiply_task(warp_sums *sums, const cursor *ca, const cursor *cb, const int depth,
                          local uchar *stages, local uint *exchange) {
  const int last = (depth - 1) / STEP_K;
  chunks next_a, next_b;
  fetch(A_FORM, &next_a, ca, last, depth - last * STEP_K);
  fetch(B_FORM, &next_b, cb, last, depth - last * STEP_K);
  refill(A_FORM, stages, &next_a, ca, 0, last);
  refill(B_FORM, stages + A_SIZE, &next_b, cb, 0, last);
  barrier(CLK_LOCAL_MEM_FENCE);
  int step = 0, offset = 0;
  UNROLL_BY(1)
  do {
    step++;
    local uchar *stage = stages + offset;
    offset = STAGE_SIZE - offset;
    UNROLL
    for (int read = 0; read < READS; read++) {
      b_fragment b[ACROSS][PLANES][RUN_LENGTH];
      if (ORDER == 99 && read == 0) {
        refill(A_FORM, stages + offset, &next_a, ca, step, last);
        refill(B_FORM, stages + offset + A_SIZE, &next_b, cb, step, last);
      }
      UNROLL
      for (int j = 0; j < ACROSS * PLANES; j++) {
        load_b(b[j / PLANES][j % PLANES], stage + A_SIZE, j % PLANES, j / PLANES, read);
      }
      a_fragment a[2][PLANES][RUN_LENGTH];
      load_a(a[0][0], stage, 0, 0, read);
      UNROLL
      for (int i = 0; i < DOWN; i++) {
        if (i + 1 < DOWN) load_a(a[(i + 1) % 2][0], stage, 0, i + 1, read);
        if (read * DOWN + i == ORDER / 10) refill(A_FORM, stages + offset, &next_a, ca, step, last);
        if (read * DOWN + i == ORDER % 10)
          refill(B_FORM, stages + offset + A_SIZE, &next_b, cb, step, last);
        if (EARLY && read * DOWN + i == READS * DOWN - 1) barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int j = 0; j < ACROSS; j++) add_run(&sums->of[i][j], a[i % 2], b[j], exchange);
      }
    }
    if (!EARLY) barrier(CLK_LOCAL_MEM_FENCE);
  } while (step <= last);
}
#else
// The last step comes first, as only that one can be short. So the loop tests no edge.
INLINE void multiply_task(warp_sums *to, const cursor *a, const cursor *b, const int depth,
                          local uchar *stages, local uint *exchange) {
  const int last = (depth - 1) / STEP_K;
  chunks next_a, next_b;
  fetch(A_FORM, &next_a, a, last, depth - last * STEP_K);
  fetch(B_FORM, &next_b, b, last, depth - last * STEP_K);
  stage_chunks(A_FORM, stages, &next_a);
  stage_chunks(B_FORM, stages + A_SIZE, &next_b);
  barrier(CLK_LOCAL_MEM_FENCE);
  int step = 0, stage = 0;  // the second is an offset
  UNROLL_BY(1)
  do {
    if (step < last) {
      fetch(A_FORM, &next_a, a, step, STEP_K);
      fetch(B_FORM, &next_b, b, step, STEP_K);
    }
    multiply_stage(to, stages + stage, exchange);
    if (STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
    if (STAGES == 2) stage = STAGE_SIZE - stage;
    stage_chunks(A_FORM, stages + stage, &next_a);
    stage_chunks(B_FORM, stages + stage + A_SIZE, &next_b);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (step++ < last);
}
#endif

KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS) {
  local uchar memory[LOCAL_SIZE + 4 * EXCHANGE_WORDS] __attribute__((aligned(128)));
#if METHOD == BFLOAT16_SPLIT
  task plain = FIND_TASK(get_group_id(0), DIRECT);
  if (is_used(GIVEN_GUARD, DIRECT) && plain.depth > 0) {
    DO_TASK_PLAINLY(plain, get_group_id(0), memory);
    return;
  }
#endif

  const task mine = FIND_TASK(get_group_id(0), METHOD);
  if (IS_EMPTY(mine)) return;
  cursor a_cursor, b_cursor;
  open_cursor(A_FORM, &a_cursor, a, a_at, mine, mine.row, m);
  open_cursor(B_FORM, &b_cursor, b, b_at, mine, N_SCALE * mine.col, N_SCALE * n);
  warp_sums sums;
  clear_sums(&sums);
  multiply_task(&sums, &a_cursor, &b_cursor, mine.depth, memory,
                (local uint *)(memory + LOCAL_SIZE));

  UNROLL_BY(1)
  for (int strip = 0; strip < DOWN; strip++) {
    fill_box((local real *)memory, &sums, strip);
    barrier(CLK_LOCAL_MEM_FENCE);
    const box full = {(local real *)memory, (int2)(mine.row + strip * BOX_M, mine.col),
                      (int2)(m, n)};
    drain_box(full, mine, GIVEN_GUARD, GIVEN_EPILOGUE(mine.batch), c, c_at, c_alignment);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
