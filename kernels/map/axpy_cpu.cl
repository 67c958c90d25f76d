// AxpyCpu: element-wise work. A work-item takes one long run, in vectors if it has no gaps.

#include "common/cpu_vectors.cl"
#include "map/map.cl"

#define LEAST_HALVED_BYTES (4 << 20)  // of a run; a shorter one may be in the caches

INLINE vector multiply_vectors(const vector a, const vector b) {
#if COMPLEX
  vector re = a, im = a;
  re.odd = a.even;
  im.even = a.odd;
  return re * b + im * times_i(b);
#else
  return a * b;
#endif
}

INLINE void map_vector(const formula f, global input *x, const global input *w, global input *y) {
  if (READS_X) PREFETCH(x + STREAM_AHEAD);
  if (READS_W) PREFETCH(w + STREAM_AHEAD);
  PREFETCH(y + STREAM_AHEAD);
#if KEEPS_BITS
  const loose_ushorts old_x = *(global loose_ushorts *)x;
  if (WRITES_X) *(global loose_ushorts *)x = *(global loose_ushorts *)y;
  *(global loose_ushorts *)y = old_x;
#else
  const vector old_x = READS_X ? conjugate_vector_if(f.conjugate_x, load_vector(x)) : 0;
  const vector old_w = READS_W ? conjugate_vector_if(f.conjugate_w, load_vector(w)) : 0;
  const vector old_y = READS_Y(f) ? conjugate_vector_if(f.conjugate_y, load_vector(y)) : 0;
  const vector new_x = NEW_X(f, scale_vector, old_x, old_y);
  const vector new_y = NEW_Y(f, scale_vector, multiply_vectors, old_x, old_w, old_y);
  if (WRITES_X) store_output(x, conjugate_vector_if(f.conjugate_x, new_x));
  store_output(y, conjugate_vector_if(f.conjugate_y, new_y));
#endif
}

// Memory delivers two streams of each operand faster than one. Returns the count of elements done.
INLINE long map_halves(const formula f, global input *x, const global input *w, global input *y,
                       const long count) {
  const long part = count / 2 / LANES * LANES;
  for (long i = 0; i < part; i += LANES) {
    map_vector(f, x + i, w + i, y + i);
    map_vector(f, x + part + i, w + part + i, y + part + i);
  }
  return 2 * part;
}

OUTLINE void map_run(const formula f, global input *x, const long x_step, const global input *w,
                     const long w_step, global input *y, const long y_step, const long count) {
  long i = 0;
  if (x_step == 1 && y_step == 1 && (w_step == 1 || !READS_W)) {
    if (count * sizeof(input) >= LEAST_HALVED_BYTES) i = map_halves(f, x, w, y, count);
    for (; i + LANES <= count; i += LANES) map_vector(f, x + i, w + i, y + i);
  }
  UNROLL_BY(1)
  for (; i < count; i++) map_element(f, x + i * x_step, w + i * w_step, y + i * y_step);
}

// A copy that few caches can hold goes past them, so that y is not read before it is written.
#if FORMULA == COPY && !KEEPS_BITS && defined(__x86_64__)
#define LEAST_UNCACHED_BYTES (32 << 20)

OUTLINE void copy_past_caches(const formula f, global input *x, global input *y, const long count) {
  long i = 0;
  UNROLL_BY(1)
  for (; i < count && (ulong)(y + i) % sizeof(vector) != 0; i++) map_element(f, x + i, x, y + i);
  for (; i + LANES <= count; i += LANES) {
    const vector copied = conjugate_vector_if(f.conjugate_x != f.conjugate_y, load_vector(x + i));
    __builtin_nontemporal_store(copied, (global vector *)(y + i));
  }
  UNROLL_BY(1) for (; i < count; i++) map_element(f, x + i, x, y + i);
  __builtin_ia32_sfence();
}
#endif

KERNEL(1)
map(MAP_ARGUMENTS) {
  UNUSED_ARGUMENTS;
  const formula f = make_formula(ALPHA, beta, conjugates, w, w_at, has_w);
  if (f.is_identity) return;
  const span run = cut(n, LANES, get_num_groups(0), get_group_id(0));
#ifdef LEAST_UNCACHED_BYTES
  if (n * sizeof(input) >= LEAST_UNCACHED_BYTES && x_at.row_stride == 1 && y_at.row_stride == 1) {
    copy_past_caches(f, x + x_at.offset + run.first, y + y_at.offset + run.first, run.count);
    return;
  }
#endif
  map_run(f, x + position(x_at, 0, run.first, 0), x_at.row_stride,
          w + position(w_at, 0, run.first, 0), w_at.row_stride, y + position(y_at, 0, run.first, 0),
          y_at.row_stride, run.count);
}
