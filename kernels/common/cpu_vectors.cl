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

#define VECTOR_OF(type) JOIN(type, VECTOR_WIDTH)
typedef VECTOR_OF(REAL) vector;
typedef VECTOR_OF(SCALAR_PART) scalars;
typedef JOIN(REAL, 4) real4;

// Through these, an unaligned access is one instruction, which vloadn() does not promise.
typedef vector loose_vector __attribute__((aligned(sizeof(real))));
typedef scalars loose_scalars __attribute__((aligned(sizeof(SCALAR_PART))));
typedef real4 loose_real4 __attribute__((aligned(sizeof(real))));
typedef VECTOR_OF(ushort) loose_ushorts __attribute__((aligned(sizeof(ushort))));
typedef VECTOR_OF(INPUT_PART) loose_inputs __attribute__((aligned(sizeof(INPUT_PART))));

INLINE void prefetch_bytes(const global void *start, const int count) {
  for (int i = 0; i < count; i += LINE_BYTES) PREFETCH((const global char *)start + i);
}

// A long stream from memory arrives sooner if it is also asked for a page ahead: the processor's
// own prefetcher keeps fewer lines in flight.
#define STREAM_AHEAD (int)(4096 / sizeof(input))

// A vector of elements of 8 or 16 bits, as floats. PoCL's vload_halfn() and vstore_halfn() can
// fault on an address that is not a vector's, so they work on private copies.
#define WIDEN_FLOATS(width, dtype, elements)                                                  \
  JOIN(ushort, width) bits = JOIN(convert_ushort, width)(elements);                           \
  if (dtype == BFLOAT16) return JOIN(as_float, width)(JOIN(convert_uint, width)(bits) << 16); \
  if (dtype == FLOAT8_E4M3) bits = E4M3_AS_FLOAT16(bits);                                     \
  if (dtype == FLOAT8_E5M2) bits <<= 8;                                                       \
  return JOIN(vload_half, width)(0, (const half *)&bits) * (dtype == FLOAT8_E4M3 ? 256.0f : 1.0f)

INLINE vector load_vector(const global input *from) {
#if IS_16_BIT(INPUT) || IS_FLOAT8(INPUT)
  WIDEN_FLOATS(VECTOR_WIDTH, INPUT, *(const global loose_inputs *)from);
#elif INPUT == BOOL
  return JOIN(convert_, VECTOR_OF(REAL))(-(*(const global loose_inputs *)from != (uchar)0));
#else
  return JOIN(convert_, VECTOR_OF(REAL))(*(const global loose_inputs *)from);
#endif
}

INLINE vector load_streaming(const global input *from) {
  PREFETCH(from + STREAM_AHEAD);
  return load_vector(from);
}

INLINE real4 load_real4(const global input *from) {
#if IS_16_BIT(INPUT) || IS_FLOAT8(INPUT)
  WIDEN_FLOATS(4, INPUT, vload4(0, from));
#elif IS_INTEGER(INPUT)
  return JOIN(convert_, JOIN(REAL, 4))(vload4(0, from));
#else
  return *(const global loose_real4 *)from;
#endif
}

INLINE VECTOR_OF(float) load_16_bit(const int dtype, const global void *from) {
  WIDEN_FLOATS(VECTOR_WIDTH, dtype, *(const global loose_ushorts *)from);
}

// From a scalar's own dtype, or one of 16 bits.
INLINE scalars load_scalars(const int dtype, const global void *from) {
  if (!IS_16_BIT(dtype)) return *(const global loose_scalars *)from;
  return JOIN(convert_, VECTOR_OF(SCALAR_PART))(load_16_bit(dtype, from));
}

INLINE scalars load_output(const global output *from) {
  return load_scalars(OUTPUT, from);
}

INLINE void store_output(global output *to, const scalars x) {
#if OUTPUT == FLOAT16
  VECTOR_OF(ushort) bits;
  JOIN(VECTOR_OF(vstore_half), _rte)(x, 0, (half *)&bits);
  *(global loose_ushorts *)to = bits;
#elif OUTPUT == BFLOAT16
  const VECTOR_OF(uint) bits = VECTOR_OF(as_uint)(x);
  const VECTOR_OF(uint) rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  *(global loose_ushorts *)to = VECTOR_OF(convert_ushort)(x != x ? 0x7fc0 : rounded);
#elif IS_NARROW_INTEGER(OUTPUT) && OUTPUT == INPUT
  typedef VECTOR_OF(OUTPUT_PART) loose_outputs __attribute__((aligned(sizeof(output))));
  *(global loose_outputs *)to =
      JOIN(convert_, VECTOR_OF(OUTPUT_PART))(OUTPUT == BOOL ? -(x != 0) : x);
#else
  *(global loose_scalars *)to = x;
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

INLINE vector repeated(const number x) {
#if COMPLEX
  return from_parts(x.x, x.y);
#else
  return x;
#endif
}

INLINE vector conjugate_vector_if(const bool wanted, const vector x) {
#if COMPLEX
  return x * from_parts(1, wanted ? -1 : 1);
#else
  return x;
#endif
}

// As scale(), on each number of x.
INLINE scalars scale_vector(const scalar alpha, const scalars x) {
#if COMPLEX
  return alpha.y == 0 ? alpha.x * x : alpha.x * x + alpha.y * times_i(x);
#else
  return alpha * x;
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
