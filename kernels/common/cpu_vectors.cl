// SIMD vectors of VECTOR_WIDTH reals. Complex numbers lie in them as they do in memory.

#include "common/prelude.cl"

#define LANES (VECTOR_WIDTH / PARTS)  // the numbers in a vector
#define LINE_BYTES 64

// Some drivers' prefetch() does nothing, and the builtin needs a compiler that targets the CPU.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(address) __builtin_prefetch((const global char *)(address), 0, 3)
#define PREFETCH_FAR(address) \
  __builtin_prefetch((const global char *)(address), 0, 2)  // to level 2
#else
#define PREFETCH(address) prefetch((const global char *)(address), 1)
#define PREFETCH_FAR PREFETCH
#endif

// PoCL compiles a kernel's body three times, but a function that it calls only once. A hot loop in
// a function of its own also has all the registers to itself.
#define OUTLINE static __attribute__((noinline))

#define VECTOR_OF(type) JOIN(type, VECTOR_WIDTH)
typedef VECTOR_OF(REAL) vector;
typedef JOIN(REAL, 4) real4;

// Through these, an unaligned access is one instruction, which vloadn() does not promise.
typedef vector loose_vector __attribute__((aligned(sizeof(real))));
typedef real4 loose_real4 __attribute__((aligned(sizeof(real))));
typedef VECTOR_OF(ushort) loose_ushorts __attribute__((aligned(sizeof(ushort))));

INLINE void prefetch_bytes(const global void *start, const int count) {
  for (int i = 0; i < count; i += LINE_BYTES) PREFETCH((const global char *)start + i);
}

// A long stream from memory arrives sooner if it is also asked for a page ahead: the processor's
// own prefetcher keeps fewer lines in flight.
#define STREAM_AHEAD (int)(4096 / sizeof(input))

// PoCL's vload_halfn() and vstore_halfn() can fault on an address that is not a vector's, so they
// work on private copies.
INLINE vector load_vector(const global input *from) {
#if INPUT == FLOAT16
  const VECTOR_OF(ushort) bits = *(const global loose_ushorts *)from;
  return VECTOR_OF(vload_half)(0, (const half *)&bits);
#elif INPUT == BFLOAT16
  return VECTOR_OF(as_float)(VECTOR_OF(convert_uint)(*(const global loose_ushorts *)from) << 16);
#else
  return *(const global loose_vector *)from;
#endif
}

INLINE vector load_streaming(const global input *from) {
  PREFETCH(from + STREAM_AHEAD);
  return load_vector(from);
}

INLINE real4 load_real4(const global input *from) {
#if INPUT == FLOAT16
  const ushort4 bits = vload4(0, from);
  return vload_half4(0, (const half *)&bits);
#elif INPUT == BFLOAT16
  return as_float4(convert_uint4(vload4(0, from)) << 16);
#else
  return *(const global loose_real4 *)from;
#endif
}

INLINE vector load_output(const global output *from) {
#if OUTPUT == INPUT
  return load_vector(from);
#else
  return *(const global loose_vector *)from;
#endif
}

INLINE void store_output(global output *to, const vector x) {
#if OUTPUT == FLOAT16
  VECTOR_OF(ushort) bits;
  JOIN(VECTOR_OF(vstore_half), _rte)(x, 0, (half *)&bits);
  *(global loose_ushorts *)to = bits;
#elif OUTPUT == BFLOAT16
  const VECTOR_OF(uint) bits = VECTOR_OF(as_uint)(x);
  const VECTOR_OF(uint) rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  *(global loose_ushorts *)to = VECTOR_OF(convert_ushort)(x != x ? 0x7fc0 : rounded);
#else
  *(global loose_vector *)to = x;
#endif
}

#if COMPLEX
INLINE vector from_parts(const real re, const real im) {
  vector x = re;
  x.odd = im;
  return x;
}

INLINE vector swap_parts(const vector x) {
  vector swapped = x;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}

INLINE vector times_i(const vector x) {
  return swap_parts(x) * from_parts(-1, 1);
}
#endif

INLINE vector conjugate_vector_if(const bool wanted, const vector x) {
#if COMPLEX
  return x * from_parts(1, wanted ? -1 : 1);
#else
  return x;
#endif
}

// As scale(), on each number of x.
INLINE vector scale_vector(const number alpha, const vector x) {
#if COMPLEX
  return alpha.y == 0 ? alpha.x * x : alpha.x * x + alpha.y * times_i(x);
#else
  return alpha * x;
#endif
}

INLINE real part_of(const number x, const int part) {
#if COMPLEX
  return part ? x.y : x.x;
#else
  return x;
#endif
}

// A complex sum of products s v is kept as two real ones, of Re(s) v and of Im(s) v, so that the
// inner loops neither shuffle nor conjugate. This joins them; a real sum is its only part.
INLINE vector join_parts(const vector parts[PARTS], const bool conjugate_s,
                         const bool conjugate_v) {
#if COMPLEX
  const vector turned = times_i(conjugate_vector_if(conjugate_v, parts[1]));
  return conjugate_vector_if(conjugate_v, parts[0]) + turned * (real)(conjugate_s ? -1 : 1);
#else
  return parts[0];
#endif
}

// A part of one input matrix.
typedef struct {
  const global input *start;
  long row_stride, col_stride;
  int rows, cols;
} block;

typedef struct {
  long first, count;
} span;

// Run number `index`, when `size` is cut into `parts` nearly equal runs of whole `unit`s.
INLINE span cut(const long size, const long unit, const long parts, const long index) {
  const long units = CEIL_DIV(size, unit);
  const long first = units * index / parts * unit;
  const span run = {first, MIN(size, units * (index + 1) / parts * unit) - first};
  return run;
}
