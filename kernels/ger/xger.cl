// Xger: an update of rank one or two. WGS1 x WGS2 work-items take WPT places of WPT lines each,
// the places in vectors of WIDTH.

#include "common/vectors.cl"
#include "ger/ger.cl"

#define VECTORS (WPT / WIDTH)
#define LINES_IN_FLIGHT (WPT % 4 == 0 ? 4 : WPT % 2 == 0 ? 2 : 1)

#define FOR_EACH_ELEMENT                                  \
  UNROLL_ON_GPU                                           \
  for (int l = 0; l < LINES_IN_FLIGHT; l++) UNROLL_ON_GPU \
  for (int v = 0; v < WIDTH; v++)

// Updates one vector in each of some lines. A whole one is aligned and off the diagonal.
INLINE void update_vectors(const lines *a, const outer_product products[2], const int rank,
                           const int first_line, const int place, const bool is_whole) {
  input elements[LINES_IN_FLIGHT][WIDTH];
  bool is_stored[LINES_IN_FLIGHT][WIDTH];
  FOR_EACH_ELEMENT {
    const int line = first_line + l * WGS2, at = place + v;
    is_stored[l][v] = line < a->count && at >= first_place(a, line) && at < end_place(a, line);
    if (is_whole && v == 0) load_inputs(elements[l], line_start(a, line) + place, WIDTH);
    if (!is_whole) elements[l][v] = is_stored[l][v] ? line_start(a, line)[at * a->step] : 0;
  }
  number sums[LINES_IN_FLIGHT][WIDTH];
  FOR_EACH_ELEMENT sums[l][v] = widen(elements[l][v]);
  UNROLL
  for (int term = 0; term < 2; term++) {
    if (term == rank) break;
    FOR_EACH_ELEMENT {
      const number factor = line_factor(&products[term], min(first_line + l * WGS2, a->count - 1));
      const number other = element_of(&products[term].of_places, min(place + v, a->length - 1));
      sums[l][v] = multiply_add(factor, other, sums[l][v]);
    }
  }
  FOR_EACH_ELEMENT {
    const int line = first_line + l * WGS2, at = place + v;
    const bool is_real = !is_whole && a->diagonal == REAL_DIAGONAL && at == line;
    elements[l][v] = narrow(is_real ? real_part(sums[l][v]) : sums[l][v]);
    if (is_whole && v == WIDTH - 1) store_outputs(line_start(a, line) + place, elements[l], WIDTH);
    if (!is_whole && is_stored[l][v]) line_start(a, line)[at * a->step] = elements[l][v];
  }
}

KERNEL(WGS1 *WGS2)
ger(RANK_ARGUMENTS, const int is_aligned) {
  const lines a = GIVEN_LINES;
  const uint item = get_local_id(0), group = get_group_id(0),
             runs = CEIL_DIV(a.length, (WGS1 * WPT));
  const int top = group / runs * WGS2 * WPT, bottom = top + WGS2 * WPT - 1;
  const int left = group % runs * WGS1 * WPT, right = left + WGS1 * WPT - 1;
  if (right < first_place(&a, top) || left >= end_place(&a, min(bottom, a.count - 1))) return;
  const bool is_whole = is_aligned && bottom < a.count && left >= first_place(&a, bottom) &&
                        right < end_place(&a, top) &&
                        (a.diagonal == NO_DIAGONAL || right < top || left > bottom);

  outer_product products[2] = {{GIVEN_COLUMN(x), GIVEN_COLUMN(y), alpha}};
  products[1] = mirror_image(&a, &products[0]);
  for (int l = 0; l < WPT; l += LINES_IN_FLIGHT) {
    for (int w = 0; w < VECTORS; w++) {
      const int line = top + l * WGS2 + item / WGS1,
                place = left + (w * WGS1 + item % WGS1) * WIDTH;
      if (is_whole) {
        update_vectors(&a, products, rank, line, place, true);
      } else {
        update_vectors(&a, products, rank, line, place, false);
      }
    }
  }
}
