// What both kernels of rank updates share. Element (r, p) gains alpha x[r] y[p]. In an update of
// rank two it also gains alpha y[r] x[p], with all three conjugated if the matrix is Hermitian.

#include "lines/lines.cl"

#define RANK_ARGUMENTS \
  LINES_ARGUMENTS, COLUMN_ARGUMENTS(x), COLUMN_ARGUMENTS(y), const number alpha, const int rank

typedef struct {
  column of_lines, of_places;
  number alpha;
} outer_product;

INLINE outer_product mirror_image(const lines *a, const outer_product *first) {
  const bool flips = a->diagonal == REAL_DIAGONAL;
  outer_product second = {first->of_places, first->of_lines, conjugate_if(flips, first->alpha)};
  second.of_lines.conjugate ^= flips;
  second.of_places.conjugate ^= flips;
  return second;
}

INLINE number line_factor(const outer_product *product, const int line) {
  return scale(product->alpha, element_of(&product->of_lines, line));
}
