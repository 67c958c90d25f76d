// y = alpha x + beta y for a batch of matrices, each with its own offsets and scalars.
//
// A row is cut into pieces of `lanes` x RUN elements, which `lanes` neighbouring work-items share.
// Each work-item takes its part of `pieces_each` pieces.

#include "common/prelude.cl"

typedef struct {
  long x_offset, y_offset;
  number alpha, beta;
} entry;

// A zero scalar keeps its operand from being read.
INLINE output combine(const entry mine, global const input *x, global const output *y,
                      const bool conjugate) {
  const bool reads_x = !equals(mine.alpha, 0), reads_y = !equals(mine.beta, 0);
  const number term = reads_x ? scale(mine.alpha, conjugate_if(conjugate, widen(*x))) : 0;
  if (!reads_y) return narrow(term);
  const number old = scale(mine.beta, widen_output(*y));
  return narrow(reads_x ? term + old : old);
}

#ifdef VECTOR_WIDTH
#include "common/cpu_vectors.cl"

// The same on a CPU, for LANES neighbours.
INLINE vector combine_vectors(const entry mine, global const input *x, global const output *y,
                              const bool conjugate) {
  const bool reads_x = !equals(mine.alpha, 0), reads_y = !equals(mine.beta, 0);
  const vector term =
      reads_x ? scale_vector(mine.alpha, conjugate_vector_if(conjugate, load_streaming(x))) : 0;
  if (!reads_y) return term;
  const vector old = scale_vector(mine.beta, load_streaming(y));
  return reads_x ? term + old : old;
}
#endif

INLINE void combine_run(const entry mine, global const input *x, const long x_step,
                        global output *y, const long y_step, const int count,
                        const bool conjugate) {
#if GROUP_SIZE == 1
  int i = 0;
#ifdef VECTOR_WIDTH
  for (; x_step == 1 && y_step == 1 && i + LANES <= count; i += LANES) {
    store_output(y + i, combine_vectors(mine, x + i, y + i, conjugate));
  }
#endif
  UNROLL_BY(1)
  for (; i < count; i++) y[i * y_step] = combine(mine, x + i * x_step, y + i * y_step, conjugate);
#else
  // Every load comes before the first store.
  output results[RUN];
  UNROLL
  for (int i = 0; i < RUN; i++) {
    if (i < count) results[i] = combine(mine, x + i * x_step, y + i * y_step, conjugate);
  }
  UNROLL
  for (int i = 0; i < RUN; i++) {
    if (i < count) y[i * y_step] = results[i];
  }
#endif
}

KERNEL(GROUP_SIZE)
listed(const long batches, const long rows, const long cols, global const input *x,
       const layout x_at, global output *y, const layout y_at, const int conjugate,
       global const char *table, const long table_offset, const int lanes, const long pieces_each) {
  global const entry *entries = (global const entry *)(table + table_offset);
  const ulong across = CEIL_DIV((ulong)cols, (uint)lanes * RUN);
  const ulong team = get_global_id(0) / (uint)lanes;
  const int lane = get_global_id(0) - team * lanes;
  for (ulong piece = team * pieces_each; piece < (team + 1) * pieces_each; piece++) {
    const ulong line = piece / across, batch = line / rows;
    const long row = line - batch * rows, col = (piece - line * across) * lanes * RUN + lane;
    if (batch >= batches || col >= cols) return;
    const entry mine = entries[batch];
    const int count = CEIL_DIV((uint)MIN(cols - col, lanes * RUN), (uint)lanes);
    combine_run(mine, x + mine.x_offset + position(x_at, 0, row, col), x_at.col_stride * lanes,
                y + mine.y_offset + position(y_at, 0, row, col), y_at.col_stride * lanes, count,
                conjugate);
  }
}
