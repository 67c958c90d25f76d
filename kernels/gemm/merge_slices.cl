// Adding up the slices of k within the product's own launch; see csrc/ops/gemm/split_k.h.
//
// Each of a task's WORKERS work-items leaves its OWN_SUMS reals in `partials`, and counts itself
// in. Of those that hold the same results, the last to come adds all of them up, in the slices'
// order. MERGE_TEAM work-items, one or a warp, share a counter.

#include "common/vectors.cl"
#include "gemm/tasks.cl"

#if MERGES

#include "common/arrivals.cl"

#define MERGE_ARGUMENTS , global real *partials, global uint *counters
#define MERGE_WIDTH (OWN_SUMS % 4 ? 1 : 4)
#if OWN_SUMS <= 8
#define SLICES_IN_FLIGHT 8
#elif OWN_SUMS <= 32
#define SLICES_IN_FLIGHT 2
#else
#define SLICES_IN_FLIGHT 1
#endif

INLINE bool comes_last(global uint *counter, const uint slices) {
#if MERGE_TEAM > 1
  __asm__ volatile("bar.warp.sync -1;" ::: "memory");
  uint is_last = get_local_id(0) % MERGE_TEAM == 0 && arrives_last(counter, slices);
  __asm__ volatile("bar.warp.sync -1; shfl.sync.idx.b32 %0, %0, 0, 31, -1;"
                   : "+r"(is_last)::"memory");
  return is_last;
#else
  return arrives_last(counter, slices);
#endif
}

// Returns whether the sums are now whole, and this work-item is to store them. `tiles` counts the
// tasks of one slice.
INLINE bool merge_slices(real *sums, const uint task_index, const uint tiles, const uint slices,
                         global real *partials, global uint *counters) {
  const uint tile = task_index % tiles, item = get_local_id(0);
  const long task_size = WORKERS * OWN_SUMS;
  partials += item * MERGE_WIDTH;
  UNROLL
  for (int at = 0; at < OWN_SUMS; at += MERGE_WIDTH) {
    STORE_PARTS(global, REAL, partials + task_index * task_size + at * WORKERS, sums + at,
                MERGE_WIDTH);
  }
  if (!comes_last(counters + (tile * WORKERS + item) / MERGE_TEAM, slices)) return false;

  UNROLL
  for (int i = 0; i < OWN_SUMS; i++) sums[i] = 0;
  partials += tile * task_size;
  UNROLL_BY(SLICES_IN_FLIGHT)
  for (uint slice = 0; slice < slices; slice++, partials += tiles * task_size) {
    UNROLL
    for (int at = 0; at < OWN_SUMS; at += MERGE_WIDTH) {
      real loaded[4];
      LOAD_PARTS(global, REAL, loaded, partials + at * WORKERS, MERGE_WIDTH);
      UNROLL
      for (int j = 0; j < MERGE_WIDTH; j++) sums[at + j] += loaded[j];
    }
  }
  return true;
}

// For a kernel with a gemm's usual arguments. `mine` then stands for the whole of k.
#define HAS_WHOLE_SUMS(sums, mine, index)                                                   \
  ((mine).c_batch = (mine).batch,                                                           \
   merge_slices((real *)(sums), index, CEIL_DIV(m, TASK_M) * CEIL_DIV(n, TASK_N) * batches, \
                CEIL_DIV(k, slice_depth), partials, counters))

#else

#define MERGE_ARGUMENTS
#define HAS_WHOLE_SUMS(sums, mine, index) true

#endif
