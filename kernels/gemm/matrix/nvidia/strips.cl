// The sums of matrix units, and their scaling. A file that defines PAIRS and warp_corner() comes
// before this one.
//
// A warp holds strips of 16 rows, in blocks of 8 real columns. Of each block a lane has two pairs
// of neighbours, 8 rows apart, and of a strip PAIRS. In a complex product, a pair is one element.

#include "gemm/matrix/nvidia/swizzle.cl"
#include "common/vectors.cl"

#define PAIR (2 / PARTS)  // in elements

// The first pair of each piece of a strip. The last ends with the strip, and so may overlap.
#define FOR_EACH_PIECE(first, size) \
  UNROLL                            \
  for (int next = 0, first = 0; next < PAIRS; next += (size), first = MIN(next, PAIRS - (size)))

// A strip of c.
typedef struct {
  global output *corner;
  long row_stride, col_stride;
  int3 place;     // the corner's row, column and batch
  int2 room;      // the rows and columns from there to c's edges
  int alignment;  // the longest vector with which every row can be written, or 0
  convolution conv;
  uint lane;
} strip;

// A warp's i-th strip of a task.
INLINE strip find_strip(global output *c, const layout at, const int2 size, const int alignment,
                        const convolution conv, const task mine, const int i) {
  const int2 place = (int2)(mine.row + 16 * i, mine.col) + warp_corner() / (int2)(1, PARTS);
  strip found = {c + position(at, mine.c_batch, place.x, place.y),
                 at.row_stride,
                 at.col_stride,
                 (int3)(place, mine.c_batch),
                 size - place,
                 alignment,
                 conv,
                 lane_id()};
#if !STAND_IN
  // Or the compiler works out every element's offset before the products, and keeps them all.
  PTX("" : "+l"(found.row_stride), "+l"(found.col_stride), "+r"(found.lane));
  found.lane %= 32;
#endif
  return found;
}

#define FIND_STRIP(mine, i) \
  find_strip(c, c_at, (int2)(m, n), c_alignment, GIVEN_CONVOLUTION, mine, i)

// The row and the column of a lane's first element, and how far its other pairs lie from that.
INLINE int2 lane_place(const uint lane) {
  return (int2)(lane / 4, lane % 4 * PAIR);
}

INLINE int2 pair_place(const int pair) {
  return (int2)(pair % 2 * 8, pair / 2 * 4 * PAIR);
}

#if SPLIT && GUARDED
// Undoes the scaling of the lines.
INLINE void unscale_strip(float *sums, const strip *of, const guard by, const int batch) {
  const int2 own = of->place.xy + lane_place(of->lane);
  global const short *rows = shifts_from(by, METHOD, false, batch, own.x);
  global const short *cols = shifts_from(by, METHOD, true, batch, own.y);
  UNROLL
  for (int pair = 0; pair < PAIRS; pair++) {
    const int2 at = pair_place(pair), row = as_int(1.0f) - halves_of(rows[at.x]);
    const short2 shifts = COMPLEX ? (short2)cols[at.y] : *(global const short2 *)(cols + at.y);
    const float2 first = as_float2(row - halves_of(shifts.x));
    const float2 second = as_float2(row - halves_of(shifts.y));
    sums[2 * pair] = sums[2 * pair] * first.x * first.y;
    sums[2 * pair + 1] = sums[2 * pair + 1] * second.x * second.y;
  }
}
#elif SPLIT && !SPLITS_IN_LOOP
INLINE void unscale_strip(float *sums, const strip *of, const guard by, const int batch) {
  UNROLL
  for (int i = 0; i < 2 * PAIRS; i++) sums[i] *= power_of_two(-2 * FIXED_SHIFT);
}
#else
#define unscale_strip(sums, of, by, batch)
#endif
