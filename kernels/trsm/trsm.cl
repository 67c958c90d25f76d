// The lower triangle of invert.cl and trsm/invert_cpu.cl. It is stored as the dtype STORED,
// which is INPUT or has 16 bits.

#include "common/divide.cl"

#if IS_16_BIT(STORED)
typedef ushort stored;
#else
typedef number stored;
#endif

typedef struct {
  const global stored *start;
  long row_stride, col_stride;
  int side;
  bool conjugate, unit_diagonal;
} triangle;

INLINE number stored_at(const triangle t, const int row, const int col) {
  const stored x = t.start[row * t.row_stride + col * t.col_stride];
#if STORED == FLOAT16
  return from_float16(x);
#elif STORED == BFLOAT16
  return from_bfloat16(x);
#else
  return conjugate_if(t.conjugate, x);
#endif
}

// Past its last row the triangle goes on as the identity.
INLINE number element_at(const triangle t, const int row, const int col) {
  if (row < t.side && col + t.unit_diagonal <= row) return stored_at(t, row, col);
  return from_real(row == col);
}
