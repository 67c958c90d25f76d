// The sums of matrix units, and their scaling. A file that defines PAIRS and warp_corner() comes
// before this one.
//
// A warp holds strips of 16 rows, in blocks of 8 real columns. Of each block a lane has two pairs
// of neighbours, 8 rows apart, and of a strip PAIRS. In a complex product, a pair is one element.

#include "gemm/matrix/nvidia/warp.cl"
#include "common/vectors.cl"

#define PAIR (2 / PARTS)          // in elements
#define RUN_PAIRS MIN(PAIRS, 16)  // that are finished at a time; more would not fit the registers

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

INLINE scalar element_of(const SCALAR_PART *sums, const int i) {
#if COMPLEX
  return (number)(sums[2 * i], sums[2 * i + 1]);
#else
  return sums[i];
#endif
}

INLINE void set_element(SCALAR_PART *sums, const int i, const scalar x) {
#if COMPLEX
  sums[2 * i] = x.x, sums[2 * i + 1] = x.y;
#else
  sums[i] = x;
#endif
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

// Asks for a task's terms before its products, so that the epilogue need not wait for them.
INLINE void prefetch_term(const term t, const int form, const int size, const int2 corner,
                          const int2 room) {
#if !STAND_IN
  const int ahead = form == BY_ROW ? get_local_id(0) : get_local_id(0) * 32 / size;
  if (form == 0 || form == BY_ELEMENT || ahead >= (form == BY_ROW ? room.x : room.y)) return;
  const long offset = t.offset + distance_to(t, form, corner.x + ahead, corner.y + ahead);
  PTX("prefetch.global.L1 [%0];" ::"l"((global const uchar *)t.data + offset * size));
#endif
}

INLINE void prefetch_terms(const epilogue e, const task mine, const int2 size) {
  const int2 corner = (int2)(mine.row, mine.col);
  const int2 room = (int2)(MIN(size.x - corner.x, TASK_M), MIN(size.y - corner.y, TASK_N));
  prefetch_term(e.scale_a, SCALE_A, sizeof(SCALAR_PART), corner, room);
  prefetch_term(e.scale_b, SCALE_B, sizeof(SCALAR_PART), corner, room);
  prefetch_term(e.bias, BIAS, sizeof(bias_element), corner, room);
}

// The rest is for a run of pairs from column `first` of a strip on. `e` stands at the lane's first
// element there.

// Replaces each element x by an expression, in which `here` is the epilogue at its place.
#define FOR_EACH_ELEMENT(results, expression)              \
  UNROLL                                                   \
  for (int i = 0; i < RUN_PAIRS * PAIR; i++) {             \
    const int2 at = pair_place(i / PAIR);                  \
    const epilogue here = moved(e, at.x, at.y + i % PAIR); \
    const scalar x = element_of(results, i);               \
    set_element(results, i, expression);                   \
  }

INLINE bool has_whole_rows(const strip *of, const int first) {
  return of->room.y >= first + 2 * RUN_PAIRS * PAIR;
}

INLINE void add_old_values(SCALAR_PART *results, const int first, const strip *of, const epilogue e,
                           const bool is_whole) {
  const long stride = is_whole ? 1 : of->col_stride;
  const int2 own = lane_place(of->lane) + (int2)(0, first), room = of->room - own;
  global const output *start = of->corner + own.x * of->row_stride + own.y * stride;
  UNROLL
  for (int pair = 0; pair < RUN_PAIRS; pair++) {
    const int2 at = pair_place(pair);
    const int inside = is_whole ? PAIR : at.x < room.x ? room.y - at.y : 0;
    output old[PAIR];
    GATHER(load_outputs, old, start + at.x * of->row_stride + at.y * stride, stride, inside,
           is_whole, PAIR);
    UNROLL
    for (int i = 0; i < PAIR; i++) {
      const int index = pair * PAIR + i;
      set_element(results, index, element_of(results, index) + scale(e.beta, widen_output(old[i])));
    }
  }
}

// A layer's usual bias takes one load for a pair of columns, in both of a lane's rows.
INLINE void add_bias(SCALAR_PART *results, const int first, const strip *of, const epilogue e) {
#if BIAS == BY_COL && !COMPLEX
  typedef JOIN(PART_OF(BIAS_DTYPE), 2) bias_pair;
  if (e.bias.offset % 2 == 0 && has_whole_rows(of, first)) {
    UNROLL
    for (int pair = 0; pair < RUN_PAIRS; pair++) {
      const bias_pair both = *(global const bias_pair *)(bias_at(e) + pair_place(pair).y);
      results[2 * pair] += widen_bias(both.x);
      results[2 * pair + 1] += widen_bias(both.y);
    }
    return;
  }
#endif
  FOR_EACH_ELEMENT(results, with_bias(here, x));
}

// The epilogue, stage by stage, so that each one's reads overlap.
INLINE void finish_run(SCALAR_PART *results, const int first, const strip *of, const epilogue e) {
  FOR_EACH_ELEMENT(results, scale(e.alpha, with_scales(here, x)));
  if (reads_output(e)) {
    if (of->alignment >= PAIR && of->room.x >= 16 && has_whole_rows(of, first)) {
      add_old_values(results, first, of, e, true);
    } else {
      add_old_values(results, first, of, e, false);
    }
  }
  if (BIAS) add_bias(results, first, of, e);
  if (ACTIVATION) FOR_EACH_ELEMENT(results, activated(x));
}
