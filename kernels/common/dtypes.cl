// The dtypes, as csrc/runtime/device/dtype.h numbers them. Floats of 8 and 16 bits are held as
// integers, so that no device needs an extension for them.

#define FLOAT16 0
#define BFLOAT16 1
#define FLOAT32 2
#define FLOAT64 3
#define COMPLEX64 4
#define COMPLEX128 5
#define INT64 6
#define INT32 7
#define INT8 8
#define FLOAT8_E4M3 9
#define FLOAT8_E5M2 10
#define UINT8 11
#define BOOL 12
#define INT16 13
#define UINT16 14
#define UINT32 15
#define UINT64 16

#define IS_FLOAT8(dtype) ((dtype) == FLOAT8_E4M3 || (dtype) == FLOAT8_E5M2)
#define IS_8_BIT(dtype) ((dtype) >= INT8 && (dtype) <= BOOL)
#define IS_16_BIT(dtype) ((dtype) == FLOAT16 || (dtype) == BFLOAT16)
#define IS_DOUBLE(dtype) ((dtype) == FLOAT64 || (dtype) == COMPLEX128)
#define IS_COMPLEX(dtype) ((dtype) == COMPLEX64 || (dtype) == COMPLEX128)
#define IS_INTEGER(dtype) ((dtype) >= INT64 && !IS_FLOAT8(dtype))
#define IS_UNSIGNED(dtype) ((dtype) >= UINT8 && (dtype) != INT16)
#define IS_NARROW_INTEGER(dtype) ((dtype) >= INT8 && (dtype) <= UINT16 && !IS_FLOAT8(dtype))

#define INLINE static inline __attribute__((always_inline))
// PoCL compiles a kernel's body three times, but a function that it calls only once. A hot loop in
// a function of its own also has all the registers to itself.
#define OUTLINE static __attribute__((noinline))
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

// For each dtype: the count and the type of its real and imaginary parts, the type of an element,
// and an element's value.
#define DTYPE_0(pick) pick(1, ushort, ushort, from_float16)
#define DTYPE_1(pick) pick(1, ushort, ushort, from_bfloat16)
#define DTYPE_2(pick) pick(1, float, float, )
#define DTYPE_3(pick) pick(1, double, double, )
#define DTYPE_4(pick) pick(2, float, float2, )
#define DTYPE_5(pick) pick(2, double, double2, )
#define DTYPE_6(pick) pick(1, long, long, )
#define DTYPE_7(pick) pick(1, int, int, )
#define DTYPE_8(pick) pick(1, char, char, )
#define DTYPE_9(pick) pick(1, uchar, uchar, from_e4m3)
#define DTYPE_10(pick) pick(1, uchar, uchar, from_e5m2)
#define DTYPE_11(pick) pick(1, uchar, uchar, )
#define DTYPE_12(pick) pick(1, uchar, uchar, !!)  // as in NumPy, any byte but 0 is true
#define DTYPE_13(pick) pick(1, short, short, )
#define DTYPE_14(pick) pick(1, ushort, ushort, )
#define DTYPE_15(pick) pick(1, uint, uint, )
#define DTYPE_16(pick) pick(1, ulong, ulong, )

#define PICK_PARTS(parts, part, element, value) parts
#define PICK_PART(parts, part, element, value) part
#define PICK_ELEMENT(parts, part, element, value) element
#define PICK_VALUE(parts, part, element, value) value
#define PARTS_OF(dtype) JOIN(DTYPE_, dtype)(PICK_PARTS)
#define PART_OF(dtype) JOIN(DTYPE_, dtype)(PICK_PART)
#define ELEMENT_OF(dtype) JOIN(DTYPE_, dtype)(PICK_ELEMENT)
#define VALUE_OF(dtype, element) JOIN(DTYPE_, dtype)(PICK_VALUE)(element)

INLINE float from_float16(const ushort bits) {
  return vload_half(0, (const half *)&bits);
}

INLINE float from_bfloat16(const ushort bits) {
  return as_float((uint)bits << 16);
}

// The float16 of a 256th of the value, for one or a vector. Only NaN carries into the top bit.
#define E4M3_AS_FLOAT16(x) \
  ((x) >> 7 << 15 | (((x) & (ushort)0x7f) | (((x) & (ushort)0x7f) + (ushort)1) >> 7 << 7) << 7)

INLINE float from_e4m3(const uchar bits) {
  return 256 * from_float16(E4M3_AS_FLOAT16(bits));
}

INLINE float from_e5m2(const uchar bits) {
  return from_float16(bits << 8);
}

// A float's bits without the last `dropped`: to the nearest, and ties to even.
INLINE uint round_off(const uint bits, const int dropped) {
  return (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

INLINE ushort to_bfloat16(const float x) {
  return isnan(x) ? 0x7fc0 : round_off(as_uint(x), 16);
}

// e4m3 has no Inf, and overflows to NaN.
INLINE uchar to_float8(const int dtype, const float x) {
  const int dropped = dtype == FLOAT8_E4M3 ? 20 : 21, excess = dtype == FLOAT8_E4M3 ? 120 : 112;
  // The last bit of this number is worth the smallest subnormal, so adding it rounds those.
  const float shifter = as_float((excess + 1 + dropped) << 23);
  const uint code = fabs(x) < as_float((excess + 1) << 23)
                        ? as_uint(fabs(x) + shifter) - as_uint(shifter)
                        : round_off(as_uint(fabs(x)) - (excess << 23), dropped);
  return (as_uint(x) >> 24 & 0x80) | min(code, dtype == FLOAT8_E4M3 || isnan(x) ? 0x7fU : 0x7cU);
}
