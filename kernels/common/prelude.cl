// Types and arithmetic that every kernel shares.
//
// The host defines INPUT and OUTPUT as dtypes. `input` and `output` are elements as they are
// stored, `number` is what they are computed in, and `real` is one part of a number. A product
// also defines that type, as ACCUMULATOR; elsewhere it is the input's, widened to 32 bits.
// Conjugation comes as an argument, not a define, so that it needs no program of its own.

#include "common/dtypes.cl"

#define COMPLEX IS_COMPLEX(INPUT)
#define PARTS (COMPLEX ? 2 : 1)

// The dtype of a product's b may differ from a's.
#ifndef INPUT_B
#define INPUT_B INPUT
#endif
#define SUMS_INTEGERS (IS_INTEGER(INPUT) && IS_INTEGER(INPUT_B))

#if IS_DOUBLE(INPUT) || IS_DOUBLE(OUTPUT)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Intel's CPU driver vectorises across work-items even where a group has only one, and can take
// minutes to compile the result. The hint of a vector type stops that; int is the default.
#ifdef cl_intel_vec_len_hint
#define VENDOR_HINT(group_size) \
  __attribute__((vec_type_hint(__typeof__(__builtin_choose_expr((group_size) == 1, (int4)0, 0)))))
#else
#define VENDOR_HINT(group_size)
#endif

// NVIDIA's assembler heeds no count of registers in a kernel that states its groups' size.
#if defined(MAX_REGISTERS) && defined(__NVPTX__)
#define KERNEL(group_size) kernel void
#else
#define KERNEL(group_size) \
  kernel __attribute__((reqd_work_group_size(group_size, 1, 1))) VENDOR_HINT(group_size) void
#endif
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
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// a b + c, on reals or vectors of them. Without the hardware, fma() is a slow routine, so it is
// called directly only where a result needs its single rounding. mad() may be inexact.
#if HAS_FMA && !SUMS_INTEGERS
#define MULTIPLY_ADD(a, b, c) fma(a, b, c)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

#define INPUT_PART PART_OF(INPUT)
#define OUTPUT_PART PART_OF(OUTPUT)

#ifdef ACCUMULATOR
#define REAL PART_OF(ACCUMULATOR)
#elif IS_16_BIT(INPUT) || IS_FLOAT8(INPUT)
#define REAL float
#elif IS_NARROW_INTEGER(INPUT)
#define REAL int
#else
#define REAL INPUT_PART
#endif

// A `scalar` is what alpha is, and what is narrowed to an output. It is a number, unless a product
// turns integer sums into floats.
#if ACCUMULATOR == INT32 && !IS_INTEGER(OUTPUT)
#define CONVERTS_SUMS 1
#if OUTPUT == FLOAT64
#define SCALAR_PART double
#else
#define SCALAR_PART float
#endif
#else
#define CONVERTS_SUMS 0
#define SCALAR_PART REAL
#endif

typedef REAL real;
typedef ELEMENT_OF(INPUT) input;
typedef ELEMENT_OF(INPUT_B) input_b;
typedef ELEMENT_OF(OUTPUT) output;
#if COMPLEX
typedef JOIN(REAL, 2) number;
typedef number scalar;
#else
typedef REAL number;
typedef SCALAR_PART scalar;
#endif

// Where a view's elements lie in its buffer, counted in elements: see view.h. The host defines
// NESTED_BATCHES if any view has outer axes.
typedef struct {
  long offset, row_stride, col_stride, batch_stride;
  long outer_strides[2];
  uint periods[2], first;
  uint padding;  // unless it is named, NVIDIA's compiler keeps what holds a layout in memory
} layout;

// A matrix's place along the axes of its batch, from the innermost out.
INLINE uint3 batch_place(const layout at, const uint batch) {
#ifdef NESTED_BATCHES
  const uint index = at.first + batch, outermost = index / at.periods[1];
  const uint rest = index - outermost * at.periods[1], middle = rest / at.periods[0];
  return (uint3)(rest - middle * at.periods[0], middle, outermost);
#else
  return (uint3)(batch, 0, 0);
#endif
}

INLINE long position(const layout at, const long batch, const long row, const long col) {
#ifdef NESTED_BATCHES
  const uint3 place = batch_place(at, batch);
  const long matrix =
      place.x * at.batch_stride + place.y * at.outer_strides[0] + place.z * at.outer_strides[1];
#else
  const long matrix = batch * at.batch_stride;
#endif
  return at.offset + matrix + row * at.row_stride + col * at.col_stride;
}

// A choice between whole structures would make NVIDIA's compiler copy both to memory.
INLINE layout either(const bool is_first, const layout x, const layout y) {
#define EITHER(field) (is_first ? x.field : y.field)
  const layout chosen = {EITHER(offset),
                         EITHER(row_stride),
                         EITHER(col_stride),
                         EITHER(batch_stride),
                         {EITHER(outer_strides[0]), EITHER(outer_strides[1])},
                         {EITHER(periods[0]), EITHER(periods[1])},
                         EITHER(first)};
  return chosen;
}

INLINE layout transposed(layout at) {
  const long row_stride = at.row_stride;
  at.row_stride = at.col_stride;
  at.col_stride = row_stride;
  return at;
}

INLINE number widen(const input x) {
  return VALUE_OF(INPUT, x);
}

INLINE real part_of(const number x, const int part) {
#if COMPLEX
  return part ? x.y : x.x;
#else
  return x;
#endif
}

// Complex vectors of two precisions would not convert.
#if OUTPUT == INPUT || !IS_COMPLEX(OUTPUT)
INLINE scalar widen_output(const output x) {
  return VALUE_OF(OUTPUT, x);
}
#endif

INLINE OUTPUT_PART narrow_part(const SCALAR_PART x) {
#if OUTPUT == FLOAT16
  ushort bits;
#if SUMS_INTEGERS
  vstore_half_rte((float)x, 0, (half *)&bits);
#else
  vstore_half_rte(x, 0, (half *)&bits);
#endif
  return bits;
#elif OUTPUT == BFLOAT16
  return to_bfloat16(x);
#elif IS_FLOAT8(OUTPUT)
  return to_float8(OUTPUT, x);
#elif OUTPUT == BOOL
  return x != 0;
#elif IS_UNSIGNED(OUTPUT) && OUTPUT != UINT64 && !IS_INTEGER(INPUT)
  return (long)x;  // so that a negative number wraps around, as in NumPy
#else
  return x;
#endif
}

INLINE output narrow(const scalar x) {
#if COMPLEX && IS_COMPLEX(OUTPUT)
  return (output)(narrow_part(x.x), narrow_part(x.y));
#elif COMPLEX && OUTPUT == BOOL
  return x.x != 0 || x.y != 0;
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

INLINE bool equals(const scalar x, const real value) {
#if COMPLEX
  return x.x == value && x.y == 0;
#else
  return x == value;
#endif
}

// alpha x. A real alpha scales each part alone, or 1 (Inf + 0i) would hold a NaN.
INLINE scalar scale(const scalar alpha, const scalar x) {
#if COMPLEX
  return alpha.y == 0 ? alpha.x * x : alpha.x * x + alpha.y * (number)(-x.y, x.x);
#else
  return alpha * x;
#endif
}

INLINE number multiply_add(const number a, const number b, const number c) {
#if COMPLEX
  return (number)(MULTIPLY_ADD(-a.y, b.y, MULTIPLY_ADD(a.x, b.x, c.x)),
                  MULTIPLY_ADD(a.y, b.x, MULTIPLY_ADD(a.x, b.y, c.y)));
#else
  return MULTIPLY_ADD(a, b, c);
#endif
}
