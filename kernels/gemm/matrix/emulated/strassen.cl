// Strassen's method (1969) multiplies two matrices of 2 x 2 blocks with seven products in place of
// eight. On integers it is exact, so it changes no result.
//
// The blocks interleave: x[i][j] has the even or odd lines, and the first or last half of each run
// along k. So four neighbouring results depend only on their own two rows and two columns.

#include "common/prelude.cl"

// A product's factor, from the blocks of a or of the transpose of b.
INLINE ulong4 strassen_factor(const int product, const bool is_b, ulong4 x[2][2]) {
  switch (product) {
    case 0:
      return x[0][0] + x[1][1];
    case 1:
      return is_b ? x[0][0] : x[1][0] + x[1][1];
    case 2:
      return is_b ? x[1][0] - x[1][1] : x[0][0];
    case 3:
      return is_b ? x[0][1] - x[0][0] : x[1][1];
    case 4:
      return is_b ? x[1][1] : x[0][0] + x[0][1];
    case 5:
      return is_b ? x[0][0] + x[1][0] : x[1][0] - x[0][0];
    default:
      return is_b ? x[0][1] + x[1][1] : x[0][1] - x[1][1];
  }
}

// A block of c, from the seven products.
INLINE int strassen_result(const int *p, const int row, const int col) {
  if (row == 0) return col == 0 ? p[0] + p[3] - p[4] + p[6] : p[2] + p[4];
  return col == 0 ? p[1] + p[3] : p[0] - p[1] + p[2] + p[5];
}
