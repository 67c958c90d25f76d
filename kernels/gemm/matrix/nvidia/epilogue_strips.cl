// The epilogue on a strip's sums, which stay in their lanes' registers.

#include "gemm/matrix/nvidia/strips.cl"

#define RUN_PAIRS MIN(PAIRS, 16)  // that are finished at a time; more would not fit the registers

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

// Asks for a task's terms before its products, so that the epilogue need not wait for them.
INLINE void prefetch_term(const term t, const int form, const int size, const int2 corner,
                          const int2 room) {
#if !STAND_IN
  if (form == 0 || form == BY_ELEMENT) return;
  const int item = get_local_id(0);
  const int ahead = form == BY_ROW ? min(item, room.x - 1) : min(item * 32 / size, room.y - 1);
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

// A layer's usual bias takes one load for a pair of columns, in both of a lane's rows. A strip's
// are all read at once, or each run would wait for its own.
#define HAS_COLUMN_BIAS (BIAS == BY_COL && !COMPLEX)
#if IS_16_BIT(BIAS_DTYPE)
typedef uint bias_pair;  // a vector would take two registers
#define JOIN_BIASES(x, y) upsample((ushort)(y), (ushort)(x))
#define PART_BIASES as_ushort2
#else
typedef JOIN(PART_OF(BIAS_DTYPE), 2) bias_pair;
#define JOIN_BIASES (bias_pair)
#define PART_BIASES
#endif

INLINE void read_biases(bias_pair *biases, const strip *of, const epilogue e) {
#if HAS_COLUMN_BIAS
  global const bias_element *own = bias_at(e);
  if (e.bias.offset % 2 == 0 && of->room.y >= 4 * PAIRS) {
    UNROLL
    for (int i = 0; i < PAIRS / 2; i++) biases[i] = *(global const bias_pair *)(own + 8 * i);
    return;
  }
  UNROLL
  for (int i = 0; i < PAIRS / 2; i++) {
    biases[i] =
        JOIN_BIASES(8 * i < e.room.y ? own[8 * i] : 0, 8 * i + 1 < e.room.y ? own[8 * i + 1] : 0);
  }
#endif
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

INLINE void add_bias(SCALAR_PART *results, const bias_pair *biases, const epilogue e) {
#if HAS_COLUMN_BIAS
  FOR_EACH_ELEMENT(
      results, x + widen_bias(i % 2 ? PART_BIASES(biases[i / 4]).y : PART_BIASES(biases[i / 4]).x));
#else
  FOR_EACH_ELEMENT(results, with_bias(here, x));
#endif
}

// The epilogue, stage by stage, so that each one's reads overlap.
INLINE void finish_run(SCALAR_PART *results, const int first, const strip *of, const epilogue e,
                       const bias_pair *biases) {
  FOR_EACH_ELEMENT(results, scale(e.alpha, with_scales(here, x)));
  if (reads_output(e)) {
    if (of->alignment >= PAIR && of->room.x >= 16 && has_whole_rows(of, first)) {
      add_old_values(results, first, of, e, true);
    } else {
      add_old_values(results, first, of, e, false);
    }
  }
  if (BIAS) add_bias(results, biases, e);
  if (ACTIVATION) FOR_EACH_ELEMENT(results, activated(x));
}
