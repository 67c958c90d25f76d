// Substitution in a band of any strides, BLOCK unknowns at a time. The diagonals next to the main
// one go element by element. The others go as products, once the unknowns that they need are found.

#include "lines/cpu_band_diagonals.cl"
#include "trsv/cpu_band_order.cl"

#define SHORT_RUN (8 / PARTS * LANES)  // whose sums stay in registers
#define LONG_RUN 256
// The chain of a substitution leaves the memory idle, so in a wide band each row prefetches.
#define FETCHED (int)(8 * LINE_BYTES / sizeof(input))
#define WIDE_REACH (FETCHED / 2)

typedef struct {
  const global input *start;
  long step;  // zero to fetch nothing
} fetches;

// Finds an unknown, which takes the place of its right-hand side. It takes in the `depth` before
// it, which `last` holds from the nearest on.
INLINE void solve_row(const course *way, const global input *diagonal, const int depth,
                      number last[BLOCK], global number *found, const number sum) {
  number value = *found;
  UNROLL
  for (int s = BLOCK - 2; s > 0; s--) {
    if (s < depth) value = multiply_add(-element_of_row(way, diagonal, s + 1), last[s], value);
    last[s] = last[s - 1];
  }
  value -= sum;  // not sooner, for it is ready late
  if (depth > 0) value = multiply_add(-element_of_row(way, diagonal, 1), last[0], value);
  *found = last[0] = unknown_of(way, diagonal, value);
}

INLINE void recall(number last[BLOCK], const course *way, const int depth,
                   const global number *found) {
  FOR_EACH_STREAM(BLOCK) last[s] = s < depth ? found[-(s + 1) * way->direction] : 0;
}

OUTLINE void solve_rows(const course *restrict way, const global input *diagonal, int count,
                        const int depth, global number *restrict found,
                        const global number *restrict sums) {
  number last[BLOCK];
  recall(last, way, depth, found);
  UNROLL_BY(1)
  for (long i = 0; count > 0; count--, i += way->direction, diagonal += way->along)
    solve_row(way, diagonal, depth, last, found + i, sums[i]);
}

INLINE void solve_block(const course *way, const global input *diagonal,
                        global number *restrict found, const global number *restrict sums,
                        fetches next) {
  number last[BLOCK];
  recall(last, way, BLOCK - 1, found);
  FOR_EACH_STREAM(BLOCK) {
    if (next.step != 0) {
      UNROLL
      for (int i = 0; i < FETCHED; i += LINE_BYTES / sizeof(input)) PREFETCH_FAR(next.start + i);
      next.start += next.step;
    }
    solve_row(way, diagonal, BLOCK - 1, last, found, *sums);
    diagonal += way->along, found += way->direction, sums += way->direction;
  }
}

// Adds the diagonals from `run` up to twice that into `run` rows, the furthest first. A run may be
// half a vector.
INLINE void add_short_run(const course *way, const global input *diagonal, const int run,
                          const global number *found, global number *sums) {
  const int furthest = min(way->reach, 2 * run - 1);
  const global input *elements = diagonal + furthest * way->back;
  found -= furthest * way->direction;
  vector parts[SHORT_RUN / LANES][PARTS] = {{0}};
  UNROLL_BY(2)
  for (int apart = furthest; apart >= run;
       apart--, elements -= way->back, found += way->direction) {
    FOR_EACH_STREAM(CEIL_DIV(run, LANES)) {
      add_products(parts[s], load_numbers(found + s * LANES), load_vector(elements + s * LANES));
    }
  }
  FOR_EACH_STREAM(CEIL_DIV(run, LANES)) {
    const vector total =
        load_numbers(sums + s * LANES) + join_parts(parts[s], false, way->conjugate);
#if VECTOR_WIDTH == 16
    if (run < LANES) {
      vstore8(total.lo, 0, (global real *)sums);
      continue;
    }
#endif
    store_numbers(sums + s * LANES, total);
  }
}

OUTLINE void add_run(const band *a, const int top, const int run, const global number *found,
                     global number *sums) {
  const band part =
      with_rows(between(*a, run, run == LONG_RUN ? INT_MAX : 2 * run), top, top + run);
  add_diagonals(&part, found, sums);
}

// The unknowns that are found end at `edge`. The further out a diagonal lies, the more rows beyond
// it have all that they need, and so the longer the runs in which it is read.
INLINE void add_far_diagonals(const band *a, const course *way, const int edge,
                              const global number *found, global number *sums) {
  UNROLL
  for (int run = LONG_RUN; run >= BLOCK; run /= 2) {
    if (run > way->reach || (edge & (run - 1)) != 0) continue;
    const int top = way->direction < 0 ? edge - run : edge;
    const int margin = 2 * max(run, LANES);
    const bool is_inside = edge >= a->top + margin && edge + margin <= a->bottom;
    if (run <= SHORT_RUN && is_inside && runs_diagonally(a)) {
      add_short_run(way, address_in(a, top, top), run, found + top, sums + top);
    } else {
      add_run(a, top, run, found, sums);
    }
  }
}

// Each row fetches one diagonal's part of the next FETCHED rows.
INLINE fetches fetches_of(const band *a, const course *way, const int row, const int done) {
  const int apart = done % FETCHED;
  const int top = way->direction < 0 ? row + apart + 1 - 2 * FETCHED : row - apart + FETCHED;
  const bool gains = runs_diagonally(a) && way->reach >= MAX(WIDE_REACH, apart);
  const fetches next = {address_in(a, top, top) + apart * way->back, gains ? way->back : 0};
  return next;
}

OUTLINE void solve_by_diagonals(const band *restrict a, const course *restrict way,
                                global number *found, global number *sums) {
  const int size = a->bottom - a->top, depth = min(BLOCK - 1, way->reach);
  const bool is_backward = way->direction < 0, has_far = way->reach >= BLOCK;
  for (int done = 0, count = 0; done < size; done += count) {
    const int edge = is_backward ? a->bottom - done : a->top + done, row = edge - is_backward;
    const int begun = (is_backward ? -edge : edge) & (BLOCK - 1);  // rows of this block
    count = done < depth ? 1 : has_far ? min(size - done, BLOCK - begun) : size - done;
    if (has_far && begun == 0 && done > 0) add_far_diagonals(a, way, edge, found, sums);
    const global input *diagonal = address_in(a, row, row);
    if (has_far && count == BLOCK && done >= depth) {
      solve_block(way, diagonal, found + row, sums + row, fetches_of(a, way, row, done));
    } else {
      solve_rows(way, diagonal, count, min(done, depth), found + row, sums + row);
    }
  }
}
