// A triangular system, with its unknowns counted in the order in which they are found: from the
// end, for an upper triangle.

#include "lines/lines.cl"

typedef struct {
  lines a;
  column b;
  global number *rest;
  int ring_mask;  // `rest` is a ring, which holds a block and the rows that it reaches
  int begun;      // the count of unknowns whose right-hand side has moved from b to `rest`
  bool is_backward;
} equations;

// Also turns an index back into a count.
INLINE int index_of(const equations *given, const int unknown) {
  return given->is_backward ? given->a.count - 1 - unknown : unknown;
}

INLINE number right_side(const equations *given, const int unknown) {
  const int index = index_of(given, unknown);
  return unknown < given->begun ? given->rest[index & given->ring_mask]
                                : element_of(&given->b, index);
}

INLINE int reach_of(const lines *a) {
  return max(a->before, a->after);
}
