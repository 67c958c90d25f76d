// c = alpha a b + beta c on the warp-wide matrix units of sm_80 and later.
//
// WARPS_M x WARPS_N x WARPS_K warps share a task. Asynchronous copies run up to STAGES - 1 steps
// ahead of the products, and each warp loads its fragments one ahead, across the step's barrier
// too.

#define WORKERS (32 * WARPS_M * WARPS_N)
#define GROUP_SIZE (WORKERS * WARPS_K)
#define FETCHERS GROUP_SIZE

#include "gemm/matrix/nvidia/warp_tile.cl"
#include "gemm/matrix/nvidia/boxes.cl"
#include "gemm/matrix/plain.cl"

#define LAST_STAGE ((STAGES - 1) * STAGE_SIZE)
#define SHARES_SIZE ((GROUP_SIZE - WORKERS) * OWN_SUMS * (int)sizeof(real))
#define STORING_SIZE MAX(SHARES_SIZE, GROUP_SIZE / 32 * BOX_SIZE)
#define LOCAL_SIZE MAX(MAX(LAST_STAGE + STAGE_SIZE + PLACES_SIZE, STORING_SIZE), PLAIN_SIZE)

// All that passes from step to step, but for the sums.
typedef struct {
  local uchar *stages;
  int reading, writing;  // stages, as offsets
  cursor a, b;
  fragments loaded;
} pipeline;

// Waits for the oldest stage that is on its way.
INLINE void await_stage(void) {
#if !STAND_IN
  PTX("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

// With `has_a`, a's tile is already on its way.
INLINE void fetch_stage(pipeline *line, const int stage, const int k_left, const bool is_whole,
                        const bool has_a) {
  if (is_whole || k_left > 0) {
    if (!has_a) fetch(A_FORM, line->stages + stage, &line->a, k_left, is_whole);
    fetch(B_FORM, line->stages + stage + A_SIZE, &line->b, k_left, is_whole);
  }
#if !STAND_IN
  PTX("cp.async.commit_group;" ::: "memory");
#endif
}

// Multiplies one stage and fetches another, before which `k_left` of k is left.
INLINE void take_step(real sums[DOWN][2 * PAIRS], pipeline *line, const int k_left,
                      const bool is_whole) {
  // Copies are issued while the step's first products keep the units busy, and in two lots if the
  // step is long enough.
  const bool spreads = FRAGMENTS > 2 && is_whole;
  const int fetching = MIN(FRAGMENTS, spreads ? 3 : 2);
  UNROLL
  for (int i = 1; i <= FRAGMENTS; i++) {
    if (spreads && i == 2) fetch(A_FORM, line->stages + line->writing, &line->a, k_left, true);
    if (i == fetching) fetch_stage(line, line->writing, k_left, is_whole, spreads);
    if (i == FRAGMENTS) {
      await_stage();
      line->writing = line->reading;
      line->reading = line->reading == LAST_STAGE ? 0 : line->reading + STAGE_SIZE;
    }
    fragments next;
    load_fragments(&next, line->stages + line->reading, i % FRAGMENTS, &line->a, &line->b);
    multiply_fragments(sums, &line->loaded);
    line->loaded = next;
  }
}

#define IS_INNER(line) \
  (MASKS_ROWS || ((line)->a.rows_left >= A_FORM.side && (line)->b.rows_left >= B_FORM.side))

INLINE void multiply_task(real sums[DOWN][2 * PAIRS], pipeline *line, int k_left) {
  UNROLL_BY(1)
  for (int stage = 0; stage < LAST_STAGE; stage += STAGE_SIZE, k_left -= STEP_K) {
    fetch_stage(line, stage, k_left, false, false);
  }
  await_stage();
  load_fragments(&line->loaded, line->stages, 0, &line->a, &line->b);
  // Away from the edges a step has no branch, so its copies can hide among its products.
#if STAND_IN
  // PoCL compiles all that follows a loop with barriers once more for each way around that loop.
  do {
    take_step(sums, line, k_left, IS_INNER(line) && k_left >= STEP_K);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while ((k_left -= STEP_K) > (1 - STAGES) * STEP_K);
#else
  if (IS_INNER(line)) {
    UNROLL_BY(1)
    for (; k_left >= STEP_K; k_left -= STEP_K) take_step(sums, line, k_left, true);
  }
  UNROLL_BY(1)
  for (; k_left > (1 - STAGES) * STEP_K; k_left -= STEP_K) {
    take_step(sums, line, k_left, false);
  }
#endif
}

// Adds the other warps' shares of k to those of the first WORKERS work-items, and returns whether
// this is one of them.
INLINE bool add_shares(real *sums, local real *shares) {
  if (WARPS_K == 1) return true;
  const int item = get_local_id(0), others = GROUP_SIZE - WORKERS;
  UNROLL
  for (int i = 0; i < OWN_SUMS && item >= WORKERS; i++)
    shares[i * others + item - WORKERS] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL_BY(1)
  for (int other = item; other < others && item < WORKERS; other += WORKERS) {
    UNROLL
    for (int i = 0; i < OWN_SUMS; i++) sums[i] += shares[i * others + other];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return item < WORKERS;
}

KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS) {
  local uchar memory[LOCAL_SIZE] __attribute__((aligned(LINE_SIZE)));
#if METHOD == BFLOAT16_SPLIT
  task plain = FIND_TASK(get_group_id(0), DIRECT);
  if (is_used(GIVEN_GUARD, DIRECT) && plain.depth > 0) {
    DO_TASK_PLAINLY(plain, get_group_id(0), memory);
    return;
  }
#endif

  task mine = FIND_TASK(get_group_id(0), METHOD);
  if (IS_EMPTY(mine)) return;
  real sums[DOWN][2 * PAIRS] = {0};
  local uchar *room = memory + STAGES * STAGE_SIZE;
  pipeline line = {memory, 0, LAST_STAGE, OPEN_A(mine, room), OPEN_B(mine, room)};
  if (GATHERS) barrier(CLK_LOCAL_MEM_FENCE);
  prefetch_terms(GIVEN_EPILOGUE(mine.batch), mine, (int2)(m, n));
  multiply_task(sums, &line, mine.depth);
  // The last step's barrier has freed the stages.
  if (!add_shares((real *)sums, (local real *)memory)) {
    if (!STAND_IN) return;
    mine.row = m;  // the stand-in's warps must all pass the same barriers
  }
  if (!HAS_WHOLE_SUMS(sums, mine, get_group_id(0))) return;
  UNROLL
  for (int i = 0; i < DOWN; i++) {
    const strip to = FIND_STRIP(mine, i);
#if INPUT == UINT8
    finish_int8_strip(sums[i], &to, GIVEN_GUARD, k);
#else
    output_pair pairs[PAIRS];
    order_sums(sums[i]);
    unscale_strip(sums[i], &to, GIVEN_GUARD, mine.batch);
    finish_strip(pairs, sums[i], &to, GIVEN_EPILOGUE(mine.batch));
    store_strip(pairs, &to, memory + warp_id() * BOX_SIZE);
#endif
  }
}
