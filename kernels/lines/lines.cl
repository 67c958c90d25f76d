// A structured matrix as lines of places. See csrc/ops/lines/lines.h.

#include "common/prelude.cl"

#define NO_DIAGONAL 0
#define STORED_DIAGONAL 1
#define REAL_DIAGONAL 2
#define UNIT_DIAGONAL 3

typedef struct {
  global input *origin;
  long stride, step, curve;
  int count, length;
  int before, after;
  int diagonal;
  // In a product, element (r, p) is dotted into result r, or added into result p, or both.
  bool is_dotted, is_added;
  bool conjugate_dotted, conjugate_added;
} lines;

#define LINES_ARGUMENTS                                                             \
  global input *stored, const layout stored_at, const long curve, const int2 sizes, \
      const int2 reach, const int diagonal, const int2 uses, const int2 conjugates

#define GIVEN_LINES                                                                        \
  {                                                                                        \
    stored + stored_at.offset, stored_at.row_stride, stored_at.col_stride, curve, sizes.x, \
        sizes.y, reach.x, reach.y, diagonal, uses.x != 0, uses.y != 0, conjugates.x != 0,  \
        conjugates.y != 0                                                                  \
  }

// Where place 0 of a line would be.
INLINE global input *line_start(const lines *a, const int line) {
  return a->origin + line * a->stride + a->curve * ((long)line * (line + 1) >> 1);
}

INLINE int first_place(const lines *a, const int line) {
  return max(0, line - a->before);
}

INLINE int end_place(const lines *a, const int line) {
  return min(a->length, line + a->after + 1);
}

// Leaves out the diagonal of a triangle, which diagonal_element() then gives.
INLINE void drop_diagonal(lines *a) {
  if (a->diagonal == NO_DIAGONAL) return;
  if (a->after == 0) {
    a->after = -1;
  } else {
    a->before = -1;
  }
}

INLINE number real_part(const number x) {
#if COMPLEX
  return from_real(x.x);
#else
  return x;
#endif
}

INLINE number diagonal_at(const lines *a, const global input *address) {
  if (a->diagonal == UNIT_DIAGONAL) return from_real(1);
  const number element = widen(*address);
  return a->diagonal == REAL_DIAGONAL ? real_part(element)
                                      : conjugate_if(a->conjugate_dotted, element);
}

INLINE number diagonal_element(const lines *a, const int line) {
  return diagonal_at(a, line_start(a, line) + line * a->step);
}

// A vector as it is stored.
typedef struct {
  const global input *start;
  long stride;
  bool conjugate;
} column;

#define COLUMN_ARGUMENTS(x) \
  const global input *x##_buffer, const layout x##_at, const int x##_conjugate
#define GIVEN_COLUMN(x) \
  { x##_buffer + x##_at.offset, x##_at.row_stride, x##_conjugate != 0 }

INLINE number element_of(const column *x, const int index) {
  return conjugate_if(x->conjugate, widen(x->start[index * x->stride]));
}
