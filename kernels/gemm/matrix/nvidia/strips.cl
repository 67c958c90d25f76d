// The sums of matrix units, and their scaling. A file that defines PAIRS and warp_corner() comes
// before this one.
//
// A warp holds strips of 16 rows, in blocks of 8 real columns. Of each block a lane has two pairs
// of neighbours, 8 rows apart, and of a strip PAIRS. In a complex product, a pair is one element.

#include "gemm/matrix/nvidia/warp.cl"
#include "common/vectors.cl"

#define PAIR (2 / PARTS)  // in elements
#define READ_PAIRS 16     // of c at a time; more would not fit the registers

// A strip of c.
typedef struct {
  global output *corner;
  long row_stride, col_stride;
  int3 place;     // the corner's row, column and batch
  int2 room;      // the rows and columns from there to c's edges
  int alignment;  // the longest vector with which every row can be written, or 0
} strip;

// A warp's i-th strip of a task.
INLINE strip find_strip(global output *c, const layout at, const int2 size, const int alignment,
                        const task mine, const int i) {
  const int2 place = (int2)(mine.row + 16 * i, mine.col) + warp_corner() / (int2)(1, PARTS);
  strip found = {c + position(at, mine.c_batch, place.x, place.y),
                 at.row_stride,
                 at.col_stride,
                 (int3)(place, mine.c_batch),
                 size - place,
                 alignment};
#if !STAND_IN
  // Or the compiler works out every element's offset before the products, and keeps them all.
  PTX("" : "+l"(found.row_stride), "+l"(found.col_stride));
#endif
  return found;
}

// The row and the column of a lane's first element, and how far its other pairs lie from that.
INLINE int2 lane_place(void) {
  return (int2)(lane_id() / 4, lane_id() % 4 * PAIR);
}

INLINE int2 pair_place(const int pair) {
  return (int2)(pair % 2 * 8, pair / 2 * 4 * PAIR);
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

#if SPLIT && GUARDED
INLINE int2 halves_of(const int shift) {
  return (int2)(shift >> 1, shift - (shift >> 1)) << 23;
}

// Undoes the scaling of the lines, in two steps since one factor could be out of range.
INLINE void unscale_strip(float *sums, const strip *of, const guard by, const int batch) {
  const int2 own = of->place.xy + lane_place();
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
#elif SPLIT
INLINE void unscale_strip(float *sums, const strip *of, const guard by, const int batch) {
  UNROLL
  for (int i = 0; i < 2 * PAIRS; i++) sums[i] *= power_of_two(-2 * FIXED_SHIFT);
}
#else
#define unscale_strip(sums, of, by, batch)
#endif

INLINE void add_old_values(real *sums, const int first, const strip *of, const epilogue e,
                           const bool is_whole) {
  const long stride = is_whole ? 1 : of->col_stride;
  global const output *own = of->corner + lane_place().x * of->row_stride + lane_place().y * stride;
  const int2 room = of->room - lane_place();
  UNROLL
  for (int pair = first; pair < MIN(PAIRS, first + READ_PAIRS); pair++) {
    const int2 at = pair_place(pair);
    const int inside = is_whole ? PAIR : at.x < room.x ? room.y - at.y : 0;
    output old[PAIR];
    GATHER(load_outputs, old, own + at.x * of->row_stride + at.y * stride, stride, inside, is_whole,
           PAIR);
    UNROLL
    for (int i = 0; i < PAIR; i++) {
      const number sum = element_of(sums, pair * PAIR + i);
      set_element(sums, pair * PAIR + i, WITH_OLD(e, scale, sum, widen_output(old[i])));
    }
  }
}

// The epilogue, in place. With no stores between them, the reads of c overlap.
INLINE void finish_strip(real *sums, const strip *of, const epilogue e) {
  if (scales_sums(e)) {
    UNROLL
    for (int i = 0; i < PAIRS * PAIR; i++)
      set_element(sums, i, SCALED(e, scale, element_of(sums, i)));
  }
  if (!reads_output(e)) return;
  const bool is_whole = of->alignment >= PAIR && of->room.x >= 16 && of->room.y >= 2 * PAIRS * PAIR;
  UNROLL
  for (int first = 0; first < PAIRS; first += READ_PAIRS) {
    if (is_whole) {
      add_old_values(sums, first, of, e, true);
    } else {
      add_old_values(sums, first, of, e, false);
    }
  }
}
