// Tasks of a product in which a, or the transpose of b, is a triangle amid stored zeros.
//
// TRIANGLE is 1 for a lower one, -1 for an upper, and 0 for none; TRIANGLE_IN_B says which operand
// it is. There is one slice of k, which each task cuts off at the diagonal.

#include "gemm_tasks.cl"

#if TRIANGLE

#define OWN_SIDE (TRIANGLE_IN_B ? TASK_N : TASK_M)
#define OTHER_SIDE (TRIANGLE_IN_B ? TASK_M : TASK_N)

// The deepest tasks come first, so that the shallow ones fill the gaps at the end.
INLINE task find_cut_task(const uint index, const int m, const int n, const int k,
                          const int batches, const int slice_depth) {
  const uint lines = CEIL_DIV(k, OWN_SIDE), others = CEIL_DIV(TRIANGLE_IN_B ? m : n, OTHER_SIDE);
  const uint batch = index / (lines * others), tile = index % (lines * others);
  // As in find_task, a band of the other operand stays in the cache.
  const uint most = 4096 / OTHER_SIDE, band = tile / lines / most * most;
  const uint in_band = tile - band * lines, width = min(others - band, most);
  const int own = OWN_SIDE * (TRIANGLE > 0 ? lines - 1 - in_band / width : in_band / width);
  const int other = OTHER_SIDE * (band + in_band % width);
  const int first_k = TRIANGLE > 0 ? 0 : own / STEP_K * STEP_K;
  const int end_k = TRIANGLE > 0 ? min(k, own + OWN_SIDE) : k;
  const task found = {TRIANGLE_IN_B ? other : own,
                      TRIANGLE_IN_B ? own : other,
                      first_k,
                      end_k - first_k,
                      batch,
                      batch};
  return found;
}

// For work-groups that take task after task. Going back and forth evens out their shares.
INLINE uint next_task(const uint index) {
  const uint groups = get_num_groups(0);
  return 2 * (index / groups + 1) * groups - 1 - index;
}

#else

#define find_cut_task find_task

INLINE uint next_task(const uint index) {
  return index + get_num_groups(0);
}

#endif
