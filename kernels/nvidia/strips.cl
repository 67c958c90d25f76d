// Storing the sums of matrix units.
//
// A warp holds strips of 16 rows, in blocks of 8 real columns. Of each block a lane has two pairs of
// neighbours, 8 rows apart. In a complex product, a pair is one element.

#include "nvidia/product.cl"
#include "vectors.cl"

#define PAIR (2 / PARTS)  // in elements
#define READ_PAIRS 16  // of c at a time; more would not fit the registers

// A strip of c, as one lane sees it.
typedef struct {
  global output *first;
  long row_stride, col_stride;
  int rows_left, cols_left;
  bool is_whole;  // inside c, where every pair is an aligned vector
} strip;

// The first element of a warp's i-th strip. `first` is its first row and real column in the tile.
INLINE int2 strip_corner(const task mine, const int2 first, const int i) {
  return (int2)(mine.row + first.x + 16 * i, mine.col + first.y / PARTS);
}

INLINE strip find_strip(global output *c, const layout at, const int alignment, const int batch,
                        const int2 corner, const int2 size, const int pairs) {
  const int2 first = corner + (int2)(lane_id() / 4, lane_id() % 4 * PAIR), left = size - first;
  const bool is_whole =
      alignment >= PAIR && corner.x + 16 <= size.x && corner.y + 2 * pairs * PAIR <= size.y;
  long col_stride = at.col_stride;
#if !STAND_IN
  // Or the compiler works out every column's offset before the products, and keeps them all.
  PTX("" : "+l"(col_stride));
#endif
  const strip found = {c + position(at, batch, first.x, first.y),
                       at.row_stride,
                       col_stride,
                       left.x,
                       left.y,
                       is_whole};
  return found;
}

INLINE global output *pair_address(const strip *to, const int pair, const long col_stride) {
  return to->first + pair % 2 * 8 * to->row_stride + pair / 2 * 4 * PAIR * col_stride;
}

// How many of a pair's elements, and of those that follow it, lie inside c.
INLINE int pair_room(const strip *to, const int pair) {
  return pair % 2 * 8 < to->rows_left ? to->cols_left - pair / 2 * 4 * PAIR : 0;
}

INLINE number element_of(const real *sums, const int i) {
#if COMPLEX
  return (number)(sums[2 * i], sums[2 * i + 1]);
#else
  return sums[i];
#endif
}

INLINE void set_element(real *sums, const int i, const number x) {
#if COMPLEX
  sums[2 * i] = x.x, sums[2 * i + 1] = x.y;
#else
  sums[i] = x;
#endif
}

INLINE void add_old_values(real *sums, const int first, const int end, const strip *from,
                           const number beta, const bool is_whole) {
  const long stride = is_whole ? 1 : from->col_stride;
  UNROLL
  for (int pair = first; pair < end; pair++) {
    output old[PAIR];
    GATHER(load_outputs, old, pair_address(from, pair, stride), stride,
           is_whole ? PAIR : pair_room(from, pair), is_whole, PAIR);
    UNROLL
    for (int i = 0; i < PAIR; i++) {
      const int at = pair * PAIR + i;
      set_element(sums, at, element_of(sums, at) + scale(beta, widen_output(old[i])));
    }
  }
}

// sums = alpha sums + beta c. With no stores between them, the reads of c overlap.
INLINE void scale_strip(real *sums, const int pairs, const strip *of, const number alpha,
                        const number beta) {
  if (!equals(alpha, 1)) {
    UNROLL
    for (int i = 0; i < pairs * PAIR; i++) set_element(sums, i, scale(alpha, element_of(sums, i)));
  }
  if (equals(beta, 0)) return;
  UNROLL
  for (int first = 0; first < pairs; first += READ_PAIRS) {
    if (of->is_whole) {
      add_old_values(sums, first, MIN(pairs, first + READ_PAIRS), of, beta, true);
    } else {
      add_old_values(sums, first, MIN(pairs, first + READ_PAIRS), of, beta, false);
    }
  }
}

#if IS_16_BIT(OUTPUT)
INLINE uint narrow_pair(const float *pair) {
  uint both;
#if STAND_IN
  both = upsample(narrow(pair[1]), narrow(pair[0]));
#elif OUTPUT == FLOAT16
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#endif
  return both;
}
#endif

INLINE void store_pairs(const real *sums, const int pairs, const strip *to, const bool is_whole) {
  const long stride = is_whole ? 1 : to->col_stride;
  UNROLL
  for (int pair = 0; pair < pairs; pair++) {
    output results[PAIR];
#if IS_16_BIT(OUTPUT)
    const uint both = narrow_pair(sums + 2 * pair);
    results[0] = both, results[1] = both >> 16;
#else
    UNROLL
    for (int i = 0; i < PAIR; i++) results[i] = element_of(sums, pair * PAIR + i);
#endif
    scatter(pair_address(to, pair, stride), stride, results, is_whole ? PAIR : pair_room(to, pair),
            is_whole, PAIR);
  }
}

INLINE void store_strip(const real *sums, const int pairs, const strip *to) {
  if (to->is_whole) {
    store_pairs(sums, pairs, to, true);
  } else {
    store_pairs(sums, pairs, to, false);
  }
}
