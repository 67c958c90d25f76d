// The way that a substitution takes through a triangular band.

#include "lines/cpu_band.cl"
#include "trsv/cpu_solve.cl"

#define BLOCK (8 / PARTS)  // a band of no more diagonals is solved without vectors

typedef struct {
  long direction;
  long along, back;  // from an element to the next row's on its diagonal, and to the last column's
  int reach;         // the diagonals beside the main one
  bool is_unit, conjugate;
} course;

INLINE number element_of_row(const course *way, const global input *diagonal, const int apart) {
  return conjugate_if(way->conjugate, widen(diagonal[apart * way->back]));
}

INLINE number unknown_of(const course *way, const global input *diagonal, const number rest) {
  return way->is_unit ? rest : quotient(rest, element_of_row(way, diagonal, 0));
}
