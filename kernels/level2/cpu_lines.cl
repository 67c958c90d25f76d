// What the CPU's kernels on lines share: how tasks divide them, and the loop through them.

#include "cpu/vectors.cl"
#include "level2/lines.cl"

#define FOR_EACH_STREAM(count) \
  UNROLL                       \
  for (int s = 0; s < (count); s++)

// The first line of a task. Tasks have equal shares of a triangle's elements, or else of the lines.
INLINE int first_line_of(const lines *a, const int task, const int tasks) {
  const int n = a->count;
  if (task == 0 || task == tasks) return task == 0 ? 0 : n;
  if (a->diagonal == NO_DIAGONAL || max(a->before, a->after) < n - 1) return (long)n * task / tasks;
  if (a->before > 0) return n * sqrt((float)task / tasks);
  return n - (int)(n * sqrt((float)(tasks - task) / tasks));
}

INLINE vector load_numbers(const global number *from) {
  return *(const global loose_vector *)from;
}

INLINE void store_numbers(global number *to, const vector x) {
  *(global loose_vector *)to = x;
}

INLINE number sum_of_lanes(const vector x) {
#if VECTOR_WIDTH == 16
  const quad four = (x.lo + x.hi).lo + (x.lo + x.hi).hi;
#elif VECTOR_WIDTH == 8
  const quad four = x.lo + x.hi;
#elif VECTOR_WIDTH == 4
  const quad four = x;
#else
  const quad four = (quad)(x, 0, 0);
#endif
#if COMPLEX
  return four.lo + four.hi;
#else
  return (four.x + four.z) + (four.y + four.w);
#endif
}

// Adds the products of x's and v's numbers to parts that join_parts() will join.
INLINE void add_products(vector parts[PARTS], const vector x, const vector v) {
#if COMPLEX
  vector re = x, im = x;
  re.odd = x.even;
  im.even = x.odd;
  parts[0] = fma(re, v, parts[0]);
  parts[1] = fma(im, v, parts[1]);
#else
  parts[0] = fma(x, v, parts[0]);
#endif
}

INLINE void add_multiple(vector parts[PARTS], const number factor, const vector v) {
  UNROLL
  for (int part = 0; part < PARTS; part++)
    parts[part] = fma((vector)part_of(factor, part), v, parts[part]);
}

// x with its first `count` numbers replaced by `other`'s.
INLINE vector replace_first(const int count, const vector other, const vector x) {
  const real indices[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return VECTOR_OF(vload)(0, indices) < (vector)(count * PARTS) ? other : x;
}

// Neighbouring lines on their way through a product: dots[s] += line . x, sums += factors[s] line.
typedef struct {
  const global input *starts[STREAMS];
  number factors[STREAMS], dots[STREAMS];
  const global number *x;  // both are indexed by place
  global number *sums;
} bundle;

// One vector of each line, whose first `done` numbers have had their turn.
INLINE void sweep_vector(const bundle *them, vector parts[STREAMS][PARTS], const lines *a,
                         const int place, const int done, const bool is_dotted,
                         const bool is_added) {
  vector added[PARTS] = {0};
  FOR_EACH_STREAM(STREAMS) {
    const vector elements = load_vector(them->starts[s] + place);
    if (is_dotted) {
      add_products(parts[s], replace_first(done, 0, load_numbers(them->x + place)),
                   replace_first(done, 0, elements));
    }
    if (is_added) add_multiple(added, them->factors[s], elements);
  }
  if (!is_added) return;
  const vector before = load_numbers(them->sums + place);
  store_numbers(them->sums + place,
                replace_first(done, before, before + join_parts(added, false, a->conjugate_added)));
}

// The places from `low` up to `high`, which all the lines have, and which fill at least a vector.
INLINE void sweep_vectors(bundle *given, const lines *a, const int low, const int high,
                          const bool is_dotted, const bool is_added) {
  const bundle them = *given;
  vector parts[STREAMS][PARTS] = {{0}};
  int place = low;
  for (; place + LANES <= high; place += LANES)
    sweep_vector(&them, parts, a, place, 0, is_dotted, is_added);
  if (place < high)
    sweep_vector(&them, parts, a, high - LANES, place + LANES - high, is_dotted, is_added);
  FOR_EACH_STREAM(is_dotted ? STREAMS : 0) {
    given->dots[s] += sum_of_lanes(join_parts(parts[s], false, a->conjugate_dotted));
  }
}

INLINE void sweep_elements(bundle *them, const lines *a, const int s, const int low,
                           const int high) {
  number dot = 0;
  UNROLL_BY(1)
  for (int place = low; place < high; place++) {
    const number element = widen(them->starts[s][place * a->step]);
    if (a->is_dotted)
      dot = multiply_add(conjugate_if(a->conjugate_dotted, element), them->x[place], dot);
    if (a->is_added)
      them->sums[place] = multiply_add(conjugate_if(a->conjugate_added, element), them->factors[s],
                                       them->sums[place]);
  }
  them->dots[s] += dot;
}

// Takes `count` lines through what they store between two places. The caller has set the factors.
OUTLINE void sweep(bundle *restrict them, const lines *restrict a, const int first, const int count,
                   const int from, const int to) {
  FOR_EACH_STREAM(STREAMS) {
    them->starts[s] = line_start(a, first + s);
    them->dots[s] = 0;
  }
  int low = max(from, first_place(a, first + count - 1)), high = min(to, end_place(a, first));
  if (count < STREAMS || a->step != 1 || high - low < LANES) {
    low = high = to;
  } else if (a->is_dotted && a->is_added) {
    sweep_vectors(them, a, low, high, true, true);
  } else if (a->is_dotted) {
    sweep_vectors(them, a, low, high, true, false);
  } else {
    sweep_vectors(them, a, low, high, false, true);
  }
  UNROLL_BY(1)
  for (int s = 0; s < count; s++) {
    const int end = min(to, end_place(a, first + s));
    sweep_elements(them, a, s, max(from, first_place(a, first + s)), min(low, end));
    sweep_elements(them, a, s, high, end);
  }
}

// Widens the elements from `first` up to `end` into the same places of `to`.
OUTLINE void read_column(global number *to, const column *x, const int first, const int end) {
  int i = first;
  for (; x->stride == 1 && i + LANES <= end; i += LANES) {
    store_numbers(to + i, conjugate_vector_if(x->conjugate, load_vector(x->start + i)));
  }
  UNROLL_BY(1) for (; i < end; i++) to[i] = element_of(x, i);
}
