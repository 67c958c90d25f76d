// AxpyCpu. A work-item takes one long run of elements, a line at a time, in vectors.

#define BLOCK 1

#include "map/map.cl"
// After the above, which needs the functions on numbers:
#include "map/functions_cpu.cl"

#define LEAST_HALVED_BYTES (4 << 20)  // of a run; a shorter one may be in the caches

#if KEEPS_BITS
#define load_vector(from) VECTOR_OF(convert_float)(*(global loose_ushorts *)(from))
#define store_output(to, x) (*(global loose_ushorts *)(to) = VECTOR_OF(convert_ushort)(x))
#endif

// Declares `name` as the operand's numbers from `at` on.
#define FETCH(name, place, dtype)                                                          \
  lanes name = {repeated(unread(l, place))};                                               \
  if (reads(l, place)) {                                                                   \
    const long step = is_dense ? FLAT || l.step.name != 0 : l.step.name;                   \
    if (dtype == INPUT && step == 1) {                                                     \
      if (place != Z) PREFETCH(l.name + at + STREAM_AHEAD);                                \
      name.all = load_vector((global input *)l.name + at);                                 \
    } else if (step == 0) {                                                                \
      name.all = repeated(DECODE(dtype, *l.name));                                         \
    } else {                                                                               \
      UNROLL                                                                               \
      for (int i = 0; i < LANES; i++) name.at[i] = DECODE(dtype, l.name[(at + i) * step]); \
    }                                                                                      \
    name.all = conjugate_vector_if(IS_CONJUGATED(l, place), name.all);                     \
  }

INLINE void put(global output *to, const long step, const bool conjugate, const vector value) {
  const lanes each = {conjugate_vector_if(conjugate, value)};
  if (OUTPUT == INPUT && step == 1) {
    store_output(to, each.all);
  } else {
    UNROLL
    for (int i = 0; i < LANES; i++) to[i * step] = ENCODE(each.at[i]);
  }
}

#if SIMD
INLINE void evaluate_vectors(const line l, vector *new_x, vector *new_z, const vector x,
                             const vector y, const vector w, const vector z) {
  EVALUATE;
}
#endif

INLINE void map_vector(const line l, const long at, const bool is_dense) {
  FETCH(x, X, X_DTYPE);
  FETCH(y, Y, Y_DTYPE);
  FETCH(w, W, W_DTYPE);
  FETCH(z, Z, OUTPUT);
#if SIMD
  evaluate_vectors(l, &x.all, &z.all, x.all, y.all, w.all, z.all);
#else
  UNROLL
  for (int i = 0; i < LANES; i++) {
    evaluate(l, &x.at[i], &z.at[i], x.at[i], y.at[i], w.at[i], z.at[i]);
  }
#endif
  const long x_step = is_dense ? 1 : l.step.x, z_step = is_dense ? 1 : l.step.z;
  if (WRITES_X) put((global output *)l.x + at * x_step, x_step, IS_CONJUGATED(l, X), x.all);
  if (z_step == 1) PREFETCH(l.z + at + STREAM_AHEAD);
  put(l.z + at * z_step, z_step, IS_CONJUGATED(l, Z), z.all);
}

// Whether an input has no gaps. In a program with loops, it may also repeat one element.
#define IS_DENSE(name, place) (!reads(l, place) || l.step.name == 1 || (!FLAT && l.step.name == 0))

// Memory delivers two streams of each operand faster than one. Returns the count of elements done.
INLINE int map_halves(const line l, const int count) {
  const int part = count / 2 / LANES * LANES;
  for (long i = 0; i < part; i += LANES) {
    map_vector(l, i, true);
    map_vector(l, part + i, true);
  }
  return 2 * part;
}

// A copy that few caches can hold goes past them, so that z is not read before it is written.
#if MOVES && !READS_Z && X_DTYPE == INPUT && OUTPUT == INPUT && !KEEPS_BITS && defined(__x86_64__)
#define LEAST_UNCACHED_BYTES (32 << 20)

INLINE int copy_past_caches(const line l, const int count) {
  const bool conjugate = IS_CONJUGATED(l, X) != IS_CONJUGATED(l, Z);
  int i = 0;
  UNROLL_BY(1)
  for (; i < count && (ulong)(l.z + i) % sizeof(vector) != 0; i++) map_block(l, i, 1, count);
  for (; i + LANES <= count; i += LANES) {
    const vector copied = conjugate_vector_if(conjugate, load_vector(l.x + i));
    __builtin_nontemporal_store(copied, (global vector *)(l.z + i));
  }
  __builtin_ia32_sfence();
  return i;
}
#endif

// Takes `count` elements of a line of n.
OUTLINE void map_run(const line l, const int count, const long n) {
  long i = 0;
  if (!(IS_DENSE(x, X) && IS_DENSE(y, Y) && IS_DENSE(w, W) && l.step.z == 1)) {
    // Level 1 computes too little to pay for gathering.
    for (; !FLAT && i + LANES <= count; i += LANES) map_vector(l, i, false);
#ifdef LEAST_UNCACHED_BYTES
  } else if (reads(l, X) && l.step.x == 1 && n * sizeof(input) >= LEAST_UNCACHED_BYTES) {
    i = copy_past_caches(l, count);
#endif
  } else {
    if (count * sizeof(input) >= LEAST_HALVED_BYTES) i = map_halves(l, count);
    for (; i + LANES <= count; i += LANES) map_vector(l, i, true);
  }
  UNROLL_BY(1)
  for (int at = i; at < count; at++) map_block(l, at, 1, at + 1);
}

KERNEL(1)
map(MAP_ARGUMENTS) {
  const span run = cut(n * SIZE_OF(outer), LANES, get_num_groups(0), get_group_id(0));
  long index = run.first / n, first = run.first - index * n;
  for (long left = run.count; left > 0; left -= n - first, first = 0, index++) {
    line l = GIVEN_LINE;
    if (start_line(&l, LOCATE(offsets, outer, index), first)) map_run(l, min(left, n - first), n);
  }
}
