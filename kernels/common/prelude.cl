// Types and arithmetic that every kernel shares.
//
// The host defines INPUT and OUTPUT as dtypes. `input` and `output` are elements as they are
// stored, `number` is what they are computed in, and `real` is one part of a number. A product
// also defines that type, as ACCUMULATOR; elsewhere it is the input's, or float32 for 16 bits.
// Conjugation comes as an argument, not a define, so that it needs no program of its own.

#define FLOAT16 0
#define BFLOAT16 1
#define FLOAT32 2
#define FLOAT64 3
#define COMPLEX64 4
#define COMPLEX128 5
#define INT64 6
#define UINT8 7
#define INT32 8

#define IS_16_BIT(dtype) ((dtype) == FLOAT16 || (dtype) == BFLOAT16)
#define IS_DOUBLE(dtype) ((dtype) == FLOAT64 || (dtype) == COMPLEX128)
#define IS_COMPLEX(dtype) ((dtype) == COMPLEX64 || (dtype) == COMPLEX128)
#define COMPLEX IS_COMPLEX(INPUT)
#define PARTS (COMPLEX ? 2 : 1)

#if IS_DOUBLE(INPUT) || IS_DOUBLE(OUTPUT)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Intel's CPU driver vectorises across work-items even where a group has only one, and can take
// minutes to compile the result. The hint of a vector type stops that; int is the default.
#ifdef cl_intel_vec_len_hint
#define VECTOR_HINT(group_size) \
  __attribute__((vec_type_hint(__typeof__(__builtin_choose_expr((group_size) == 1, (int4)0, 0)))))
#else
#define VECTOR_HINT(group_size)
#endif

#define INLINE static inline __attribute__((always_inline))
#define KERNEL(group_size) \
  kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) VECTOR_HINT(group_size) void
#define PRAGMA(text) _Pragma(#text)
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
// For loops that are unrolled only to keep arrays in registers. A CPU's driver keeps them in memory
// across barriers anyway, and takes many times as long to compile the unrolled code.
#if !NVIDIA_SM && (defined(__x86_64__) || defined(__aarch64__))
#define UNROLL_ON_GPU PRAGMA(unroll 1)
#else
#define UNROLL_ON_GPU UNROLL
#endif
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// a b + c, on reals or vectors of them. Without the hardware, fma() is a slow routine, so it is
// called directly only where a result needs its single rounding. mad() may be inexact.
#if HAS_FMA
#define MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

// The OpenCL names of one part of each dtype. 16-bit floats are held as bits, so that no device
// needs cl_khr_fp16.
#define PART_0 ushort
#define PART_1 ushort
#define PART_2 float
#define PART_3 double
#define PART_4 float
#define PART_5 double
#define PART_6 long
#define PART_7 uchar
#define PART_8 int
#define INPUT_PART JOIN(PART_, INPUT)
#define OUTPUT_PART JOIN(PART_, OUTPUT)

#ifdef ACCUMULATOR
#define REAL JOIN(PART_, ACCUMULATOR)
#elif IS_16_BIT(INPUT)
#define REAL float
#else
#define REAL INPUT_PART
#endif
typedef REAL real;

#if COMPLEX
typedef JOIN(REAL, 2) input;
typedef JOIN(REAL, 2) number;
#else
typedef INPUT_PART input;
typedef REAL number;
#endif

#if IS_COMPLEX(OUTPUT)
typedef JOIN(OUTPUT_PART, 2) output;
#else
typedef OUTPUT_PART output;
#endif

// Where a view's elements lie in its buffer, counted in elements.
typedef struct {
  long offset, row_stride, col_stride, batch_stride;
} layout;

INLINE long position(const layout at, const long batch, const long row, const long col) {
  return at.offset + batch * at.batch_stride + row * at.row_stride + col * at.col_stride;
}

INLINE layout transposed(const layout at) {
  const layout swapped = {at.offset, at.col_stride, at.row_stride, at.batch_stride};
  return swapped;
}

INLINE float from_float16(const ushort bits) {
  return vload_half(0, (const half *)&bits);
}

INLINE float from_bfloat16(const ushort bits) {
  return as_float((uint)bits << 16);
}

// Rounds to the nearest, and ties to even.
INLINE ushort to_bfloat16(const float x) {
  const uint bits = as_uint(x);
  return isnan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE number widen(const input x) {
#if INPUT == FLOAT16
  return from_float16(x);
#elif INPUT == BFLOAT16
  return from_bfloat16(x);
#else
  return x;
#endif
}

// Complex vectors of two precisions would not convert.
#if OUTPUT == INPUT || !IS_COMPLEX(OUTPUT)
INLINE number widen_output(const output x) {
#if OUTPUT == FLOAT16
  return from_float16(x);
#elif OUTPUT == BFLOAT16
  return from_bfloat16(x);
#else
  return x;
#endif
}
#endif

INLINE OUTPUT_PART narrow_part(const real x) {
#if OUTPUT == FLOAT16
  ushort bits;
#if INPUT == INT64
  vstore_half_rte((float)x, 0, (half *)&bits);
#else
  vstore_half_rte(x, 0, (half *)&bits);
#endif
  return bits;
#elif OUTPUT == BFLOAT16
  return to_bfloat16(x);
#else
  return x;
#endif
}

INLINE output narrow(const number x) {
#if COMPLEX && IS_COMPLEX(OUTPUT)
  return (output)(narrow_part(x.x), narrow_part(x.y));
#elif COMPLEX
  return narrow_part(x.x);
#elif IS_COMPLEX(OUTPUT)
  return (output)(narrow_part(x), 0);
#else
  return narrow_part(x);
#endif
}

INLINE number from_real(const real x) {
#if COMPLEX
  return (number)(x, 0);
#else
  return x;
#endif
}

INLINE number conjugate_if(const bool wanted, const number x) {
#if COMPLEX
  return (number)(x.x, wanted ? -x.y : x.y);
#else
  return x;
#endif
}

INLINE bool equals(const number x, const real value) {
#if COMPLEX
  return x.x == value && x.y == 0;
#else
  return x == value;
#endif
}

// alpha x. A real alpha scales each part alone, or 1 (Inf + 0i) would hold a NaN.
INLINE number scale(const number alpha, const number x) {
#if COMPLEX
  return alpha.y == 0 ? alpha.x * x : alpha.x * x + alpha.y * (number)(-x.y, x.x);
#else
  return alpha * x;
#endif
}

// The rest is for arithmetic, where the output is the input's dtype or its widened one.
#define ARITHMETIC (INPUT < INT64 && (OUTPUT == INPUT || (IS_16_BIT(INPUT) && OUTPUT == FLOAT32)))
#if ARITHMETIC

INLINE number multiply_add(const number a, const number b, const number c) {
#if COMPLEX
  return (number)(MULTIPLY_ADD(-a.y, b.y, MULTIPLY_ADD(a.x, b.x, c.x)),
                  MULTIPLY_ADD(a.y, b.x, MULTIPLY_ADD(a.x, b.y, c.y)));
#else
  return MULTIPLY_ADD(a, b, c);
#endif
}
#endif
