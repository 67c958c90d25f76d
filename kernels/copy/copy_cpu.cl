// CopyCpu: c = alpha a, where the rows of c have no gaps. A work-item takes a run of pieces.

#include "copy/copy.cl"

// a and c are either apart or the same, which a compiler's own test of overlap would refuse.
#define IN_VECTORS PRAGMA(clang loop vectorize(assume_safety))

// The compiler makes no vectors of single conversions to float16. Returns how many it has done.
INLINE int narrow_to_float16(global output *c, const global input *a, const int count) {
  int done = 0;
#if OUTPUT == FLOAT16 && (IS_8_BIT(INPUT) || INPUT == FLOAT32)
  for (; done + 8 <= count; done += 8) {
    float values[8];
    ushort8 bits;
    UNROLL
    for (int i = 0; i < 8; i++) values[i] = widen(a[done + i]);
    vstore_half8_rte(vload8(0, values), 0, (half *)&bits);
    vstore8(bits, 0, c + done);
  }
#endif
  return done;
}

OUTLINE void copy_run(global output *c, const global input *a, const int count, const number alpha,
                      const bool conjugate) {
  if (equals(alpha, 1) && !conjugate) {  // knowing which, the compiler leaves only a copy
    const int done = narrow_to_float16(c, a, count);
    IN_VECTORS for (int i = done; i < count; i++) c[i] = convert(a[i], alpha, false);
  } else {
    IN_VECTORS for (int i = 0; i < count; i++) c[i] = convert(a[i], alpha, conjugate);
  }
}

// A tile's lines are too short for the CPU to see what comes next.
INLINE void prefetch_line(const global void *start, const int bytes) {
#if defined(__x86_64__) || defined(__aarch64__)
  for (int i = 0; i < bytes; i += 64) __builtin_prefetch((const global char *)start + i, 0, 2);
#endif
}

// Through a copy in the level-1 cache, both sides move whole lines, whatever their strides.
OUTLINE void turn_tile(global output *c, const long c_stride, const global input *a,
                       const long a_stride, const int rows, const int cols, const number alpha,
                       const bool conjugate) {
  enum { PITCH = TILE + 64 / sizeof(output) };  // so that a column spreads over the cache's sets
  output tile[TILE * PITCH];
  for (int j = 0; j < cols; j++, a += a_stride) {
    prefetch_line(c + j * c_stride, TILE * sizeof(output));
    IN_VECTORS for (int i = 0; i < rows; i++) tile[j * PITCH + i] = convert(a[i], alpha, conjugate);
  }
  for (int i = 0; i < rows; i++, c += c_stride) {
    prefetch_line(a + i * a_stride, TILE * sizeof(input));  // of the next tile
    PRAGMA(clang loop vectorize(disable) unroll_count(8))   // gathers are slower than plain loads
    for (int j = 0; j < cols; j++) c[j] = tile[j * PITCH + i];
  }
}

// A piece is a tile if a is column-major, and else a part of one row.
KERNEL(1)
copy(const int m, const int n, const long batches, const number alpha, const global input *a,
     const layout a_at, global output *c, const layout c_at, const int conjugate,
     const int is_turned) {
  const int height = is_turned ? TILE : 1, width = TILE * TILE / height;
  const long pieces = batches * CEIL_DIV(m, height) * CEIL_DIV(n, width);
  const long share = CEIL_DIV(pieces, (long)get_num_groups(0));
  const long first = get_group_id(0) * share, line = first / CEIL_DIV(n, width);
  long batch = line / CEIL_DIV(m, height);
  int row = line % CEIL_DIV(m, height) * height, col = first % CEIL_DIV(n, width) * width;
  for (long left = MIN(share, pieces - first); left > 0; left--) {
    global output *to = c + position(c_at, batch, row, col);
    const global input *from = a + position(a_at, batch, row, col);
    const int cols = MIN(width, n - col);
    if (is_turned) {
      turn_tile(to, c_at.row_stride, from, a_at.col_stride, MIN(height, m - row), cols, alpha,
                conjugate);
    } else {
      copy_run(to, from, cols, alpha, conjugate);
    }
    if ((col += width) >= n) col = 0, row += height;
    if (row >= m) row = 0, batch++;
  }
}
