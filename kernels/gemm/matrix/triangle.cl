// Tasks of a product with a triangle. There is one slice of k.
//
// TRIANGLE is 1 for a lower one, -1 for an upper, and 0 for none. TRIANGLE_IN says whether it is a,
// the transpose of b, or c. A product that SYMMETRISES takes k twice, in whole steps: the second
// time with the operands swapped.

#include "gemm/tasks.cl"

#ifndef SYMMETRISES
#define SYMMETRISES 0
#endif

#define IN_B (TRIANGLE_IN == 1)
#define IN_C (TRIANGLE_IN == 2)

// A line of tiles lies across the other side. Those of an upper c are its columns.
#define OWNS_COLUMNS (IN_C ? TRIANGLE < 0 : IN_B)
#define OWN_SIDE (OWNS_COLUMNS ? TASK_N : TASK_M)
#define OTHER_SIDE (OWNS_COLUMNS ? TASK_M : TASK_N)

INLINE task oriented(const int own, const int other, const int first_k, const int end_k,
                     const int batch) {
  const task found = {OWNS_COLUMNS ? other : own,
                      OWNS_COLUMNS ? own : other,
                      first_k,
                      end_k - first_k,
                      batch,
                      batch};
  return found;
}

#if IN_C

// Each long line is followed by a short one, which folds the triangle into a rectangle of tasks.
INLINE uint2 folded_size(const int n) {
  const uint lines = CEIL_DIV(n, OWN_SIDE), common = (TASK_M | TASK_N) & -(TASK_M | TASK_N);
  return (uint2)(CEIL_DIV(lines, 2),
                 ((lines | 1) * OWN_SIDE + 2 * (OTHER_SIDE - common)) / OTHER_SIDE);
}

INLINE uint count_tiles(const int m, const int n) {
  return folded_size(n).x * folded_size(n).y;
}

INLINE int tiles_in_line(const int line, const int n) {
  return CEIL_DIV(min((line + 1) * OWN_SIDE, n), OTHER_SIDE);
}

// The few tasks that are left over lie outside c, and have no depth.
INLINE task find_cut_task(const uint index, const int m, const int n, const int k,
                          const int batches, const int slice_depth) {
  const int lines = CEIL_DIV(n, OWN_SIDE), batch = index / count_tiles(m, n);
  const int2 at = find_tile(index % count_tiles(m, n), folded_size(n).x, folded_size(n).y);
  int line = lines - 1 - at.x, along = at.y;
  if (along >= tiles_in_line(line, n)) along -= tiles_in_line(line, n), line = at.x - lines % 2;
  if (along >= tiles_in_line(line, n)) return oriented(n, n, 0, 0, 0);
  const int depth = SYMMETRISES ? 2 * CEIL_DIV(k, STEP_K) * STEP_K : k;
  return oriented(line * OWN_SIDE, along * OTHER_SIDE, 0, depth, batch);
}

#else

INLINE uint count_tiles(const int m, const int n) {
  return CEIL_DIV(m, TASK_M) * CEIL_DIV(n, TASK_N);
}

#if TRIANGLE
// Each task ends at the diagonal. The deepest come first, so that the others fill the last gaps.
INLINE task find_cut_task(const uint index, const int m, const int n, const int k,
                          const int batches, const int slice_depth) {
  const uint lines = CEIL_DIV(IN_B ? n : m, OWN_SIDE), others = CEIL_DIV(IN_B ? m : n, OTHER_SIDE);
  const uint batch = index / (lines * others), tile = index % (lines * others);
  // As in find_tile, a band of the other operand stays in the cache.
  const uint most = 4096 / OTHER_SIDE, band = tile / lines / most * most;
  const uint in_band = tile - band * lines, width = min(others - band, most);
  const int own = OWN_SIDE * (TRIANGLE > 0 ? lines - 1 - in_band / width : in_band / width);
  const int other = OTHER_SIDE * (band + in_band % width);
  return TRIANGLE > 0 ? oriented(own, other, 0, min(k, own + OWN_SIDE), batch)
                      : oriented(own, other, own / STEP_K * STEP_K, k, batch);
}
#else
#define find_cut_task find_task
#endif

#endif

// For work-groups that take task after task. Going back and forth evens out shares of falling
// depth.
INLINE uint next_task(const uint index) {
  const uint groups = get_num_groups(0);
  return TRIANGLE && !IN_C ? 2 * (index / groups + 1) * groups - 1 - index : index + groups;
}

// Whether the product writes this row and column of c, if c has them.
INLINE bool is_written(const int2 place) {
  return !IN_C || (TRIANGLE > 0 ? place.y <= place.x : place.y >= place.x);
}
