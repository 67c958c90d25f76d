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

// The least place that has the group's greatest key. All work-items get it. Barriers are dear, so
// each step takes eight values.
INLINE int place_of_greatest(real key, int place, local real *keys, local int *places) {
#if GROUP_SIZE > 1
  keys[ITEM] = key, places[ITEM] = place;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL_ON_GPU
  for (int count = GROUP_SIZE; count > 1; count = CEIL_DIV(count, 8)) {
    const int left = CEIL_DIV(count, 8);
    if (ITEM < left) {
      UNROLL_ON_GPU
      for (int turn = 1; turn < 8; turn++) {
        const int i = ITEM + turn * left < count ? ITEM + turn * left : ITEM;
        const real rival = keys[i];
        const int where = places[i];
        const bool wins = (rival > key) | ((rival == key) & (where < place));
        key = wins ? rival : key, place = wins ? where : place;
      }
      keys[ITEM] = key, places[ITEM] = place;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  place = places[0];
#endif
  return place;
}
