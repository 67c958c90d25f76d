// GerCpu: an update of rank one or two. A task takes a run of lines, and goes through all of them
// for one piece of the vectors along them, which stays in the cache.

#include "ger/ger.cl"
#include "lines/cpu_lines.cl"

#define PIECE_SIZE (int)(32768 / sizeof(number))

INLINE vector updated(const global input *elements, const number factors[2], const number *pieces,
                      const int rank) {
  vector parts[PARTS] = {0};
  parts[0] = load_vector(elements);
  UNROLL
  for (int term = 0; term < rank; term++)
    add_multiple(parts, factors[term], *(const loose_vector *)(pieces + term * PIECE_SIZE));
  return join_parts(parts, false, false);
}

// The last vector overlaps the one before it, so it is worked out first and stored last.
// Prefetching runs on into the next line, which begins `gap` beyond this one's end.
INLINE void update_vectors(global input *elements, const int count, const long gap,
                           const number factors[2], const number *pieces, const int rank) {
  const vector last = updated(elements + count - LANES, factors, pieces + count - LANES, rank);
  const int ahead = min(count, STREAM_AHEAD);
  UNROLL_BY(STREAMS)
  for (int i = 0; i + LANES < count; i += LANES) {
    PREFETCH(elements + i + ahead + (i + ahead < count ? 0 : gap));
    store_output(elements + i, updated(elements + i, factors, pieces + i, rank));
  }
  store_output(elements + count - LANES, last);
}

OUTLINE void update_lines(const lines *restrict a, const outer_product *restrict products,
                          const int rank, const int first, const int end, const int left,
                          const number *restrict pieces) {
  for (int line = first; line < end; line++) {
    const int low = max(left, first_place(a, line)),
              count = min(left + PIECE_SIZE, end_place(a, line)) - low;
    if (count <= 0) continue;
    global input *elements = line_start(a, line) + low * a->step;
    const long gap = line_start(a, line + 1) - line_start(a, line) - count;
    const number *along = pieces + (low - left);
    const number factors[2] = {line_factor(&products[0], line),
                               rank == 2 ? line_factor(&products[1], line) : 0};
    if (a->step != 1 || count < LANES) {
      UNROLL_BY(1) for (int i = 0; i < count; i++) {
        number sum = multiply_add(factors[0], along[i], widen(elements[i * a->step]));
        if (rank == 2) sum = multiply_add(factors[1], along[PIECE_SIZE + i], sum);
        elements[i * a->step] = narrow(sum);
      }
    } else if (rank == 1) {
      update_vectors(elements, count, gap, factors, along, 1);
    } else {
      update_vectors(elements, count, gap, factors, along, 2);
    }
#if COMPLEX
    if (a->diagonal == REAL_DIAGONAL && line >= low && line < low + count)
      elements[(line - low) * a->step].y = 0;
#endif
  }
}

OUTLINE void read_piece(number *restrict piece, const column *restrict x, const int left,
                        const int count) {
  int i = 0;
  for (; x->stride == 1 && i + LANES <= count; i += LANES) {
    *(loose_vector *)(piece + i) =
        conjugate_vector_if(x->conjugate, load_vector(x->start + left + i));
  }
  UNROLL_BY(1) for (; i < count; i++) piece[i] = element_of(x, left + i);
}

KERNEL(1)
ger(RANK_ARGUMENTS) {
  const lines a = GIVEN_LINES;
  outer_product products[2] = {{GIVEN_COLUMN(x), GIVEN_COLUMN(y), alpha}};
  products[1] = mirror_image(&a, &products[0]);
  const int index = get_group_id(0), tasks = get_num_groups(0);
  const int first = first_line_of(&a, index, tasks), end = first_line_of(&a, index + 1, tasks);
  const int right = end_place(&a, end - 1);
  number pieces[2 * PIECE_SIZE] __attribute__((aligned(LINE_BYTES)));
  for (int left = first_place(&a, first); left < right; left += PIECE_SIZE) {
    for (int term = 0; term < rank; term++) {
      read_piece(pieces + term * PIECE_SIZE, &products[term].of_places, left,
                 min(PIECE_SIZE, right - left));
    }
    update_lines(&a, products, rank, first, end, left, pieces);
  }
}
