// c = alpha a b + beta c in plain OpenCL C around any vendor's matrix instruction.
//
// WARPS_M x WARPS_N warps share a tile. While they multiply one step of k from local memory, the
// next is on its way to their registers. With two STAGES, a step takes one barrier.

#define GROUP_SIZE (LANES * WARPS_M * WARPS_N)
#define WORKERS GROUP_SIZE
#define BAND_ROWS 1024  // most of these GPUs have fewer cores and less cache than Hopper

#include "gemm/matrix/cooperative/fragments.cl"
#include "gemm/matrix/cooperative/results.cl"
#include "gemm/matrix/plain.cl"

#define LOCAL_SIZE MAX(MAX(STAGES *STAGE_SIZE, BOX_SIZE), PLAIN_SIZE)

// A step of k on its way through registers.
typedef struct {
  cursor a, b;
  chunks next_a, next_b;
} pipeline;

INLINE void fetch_step(pipeline *line, const int step, const int depth) {
  fetch(A_FORM, &line->next_a, &line->a, step, depth);
  fetch(B_FORM, &line->next_b, &line->b, step, depth);
}

// NVIDIA's compiler hides a refill among the products if the loop has no branch. AMD's would spill,
// so elsewhere a step starts with its fetch, and stages it last.
#define IS_BRANCHLESS (NVIDIA_SM > 0)
// Where the products lag one read behind the loads, the units have work right after a barrier.
#define LAGS (IS_BRANCHLESS && STAGES == 2 && !SPLIT)

// Then a refill comes before a step's last few reads. How many is best was measured for each count
// of transposed operands, whose chunks the compiler awaits long before it stages them.
#define TRANSPOSED_OPERANDS (TRANSPOSES(A_ALONG_K) + TRANSPOSES(B_ALONG_K))
#define LATE_READS (TRANSPOSED_OPERANDS == 0 ? 2 : TRANSPOSED_OPERANDS == 1 ? 4 : 3)
#define EARLY_READS (LAGS ? MAX(READS - LATE_READS, 0) : READS)

// Past the end, it fetches some step again.
INLINE void refill(pipeline *line, local uchar *stage, const int step, const int last) {
  stage_chunks(A_FORM, stage, &line->next_a);
  stage_chunks(B_FORM, stage + A_SIZE, &line->next_b);
  if (IS_BRANCHLESS) fetch_step(line, max(0, min(step, last - 1)), STEP_K);
}

INLINE void take_read(warp_sums *sums, fragments *held, local const uchar *stage, const int read,
                      local uint *exchange) {
  fragments loaded;
  load_and_multiply(sums, &loaded, LAGS ? held : &loaded, stage, read, exchange);
  if (LAGS) *held = loaded;
}

// The last step comes first, as only that one can be short. So the loop tests no edge.
INLINE void multiply_task(warp_sums *to, pipeline *line, const int depth, local uchar *stages,
                          local uint *exchange) {
  const int last = (depth - 1) / STEP_K;
  int step = 0, stage = 0;  // the second is an offset
  fetch_step(line, last, depth - last * STEP_K);
  if (IS_BRANCHLESS && last == 0) rewind_cursor(A_FORM, &line->a), rewind_cursor(B_FORM, &line->b);
  refill(line, stages, step, last);
  barrier(CLK_LOCAL_MEM_FENCE);
  fragments held = {0};
  UNROLL_BY(1)
  do {
    const int other = (STAGES - 1) * STAGE_SIZE - stage;
    if (!IS_BRANCHLESS && step < last) fetch_step(line, step, STEP_K);
    step++;
    UNROLL
    for (int read = 0; read <= READS; read++) {
      if (read == EARLY_READS && STAGES == 1) barrier(CLK_LOCAL_MEM_FENCE);
      if (read == EARLY_READS) refill(line, stages + other, step, last);
      if (read < READS) take_read(to, &held, stages + stage, read, exchange);
    }
    stage = other;
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (step <= last);
  UNROLL
  for (int i = 0; i < DOWN && LAGS; i++) multiply_row(to, &held, i, exchange);
}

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
  pipeline line;
  open_cursor(A_FORM, &line.a, a, a_at, mine, mine.row, m);
  open_cursor(B_FORM, &line.b, b, b_at, mine, N_SCALE * mine.col, N_SCALE * n);
  warp_sums sums;
  clear_sums(&sums);
  multiply_task(&sums, &line, mine.depth, memory, (local uint *)(memory + LOCAL_SIZE));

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
