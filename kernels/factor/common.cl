// What the kernels of the factorisations share.

#include "common/divide.cl"

// On a CPU a group is one work-item, and the compiler makes vectors of the shared loops.
#if GROUP_SIZE > 1
#define ITEM (int)get_local_id(0)
#define GROUP_BARRIER(fence) barrier(fence)
#else
#define ITEM 0
#define GROUP_BARRIER(fence)
#endif
#define VW (16 / (int)sizeof(number))
#define SHARED_FOR(i, first, end) for (int i = (first) + ITEM; i < (end); i += GROUP_SIZE)

#if IS_DOUBLE(INPUT)
#define LIMIT(name) DBL_##name
#else
#define LIMIT(name) FLT_##name
#endif

#if COMPLEX
#define real_part(z) (z).x
#define imaginary_part(z) (z).y
#define times(a, b) multiply_add(a, b, 0)
#else
#define real_part(z) (z)
#define imaginary_part(z) (real)0
#define times(a, b) ((a) * (b))
#endif
#define conjugate(z) conjugate_if(true, z)

INLINE real modulus(const number z) {
  return COMPLEX ? hypot(real_part(z), imaginary_part(z)) : fabs(real_part(z));
}

// What LAPACK chooses pivots by.
INLINE real magnitude(const number z) {
  return fabs(real_part(z)) + fabs(imaginary_part(z));
}

// The product is rounded first, or the pivot of [[3, 3], [1, 1]] would not be zero.
INLINE number add_product(const number sum, const number x, const number y) {
  const number product = multiply_add(x, y, 0);
  return sum + product;
}

// Of ?: on two elements, a compiler may make a choice of addresses, and so put them in memory.
INLINE number choose(const bool is_first, const number first, const number second) {
  return is_first ? first : second;
}

// Where a row is after these two have been swapped, and so also where it was before.
INLINE int swapped(const int row, const int one, const int other) {
  return row == one ? other : row == other ? one : row;
}

// One matrix of a view.
typedef struct {
  global number *start;
  long row_stride, col_stride;
} stored;

#define STORED_AT(m, row, col) (m).start[(row) * (m).row_stride + (col) * (m).col_stride]

INLINE stored member(global number *start, const layout at, const long index) {
  const stored one = {start + position(at, index, 0, 0), at.row_stride, at.col_stride};
  return one;
}
