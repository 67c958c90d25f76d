// PanelRows. Each work-item holds a row of up to WIDTH numbers in registers. A team of work-items
// has a matrix, and passes the pivot's row or column through local memory. A group holds several
// teams. Each method's file defines `factorise`.

#include "common/vectors.cl"
#include "factor/common.cl"

typedef struct {
  int cols, lane;
  int count;  // of the elements to store: `cols`, or 0 if the row is another's or nobody's
  stored factors;
  bool is_aligned;  // the rows of `factors`
  int row;
  global int *pivots;
  int first_row;
  local number *shared;  // WIDTH numbers, and as many again from GROUP_SIZE on
} team;

// Stores `count` numbers in a row, from a column on.
INLINE void store_row(const team t, const int row, const int first, const number *x,
                      const int count) {
  UNROLL_ON_GPU
  for (int c = 0; c < count; c += VW) {
    scatter(&STORED_AT(t.factors, row, first + c), t.factors.col_stride, x + c, t.count - first - c,
            t.is_aligned, VW);
  }
}

INLINE void factorise(const team t, number x[WIDTH]);

// `teams` is their size, and how many share a tall matrix. Each of those has its first WIDTH rows,
// and a slab of the others. `aligned` is for the rows of a, and of the factors.
KERNEL(GROUP_SIZE)
factorise_rows(const int rows, const int cols, const int batch, global number *a, const layout a_at,
               global number *factors, const layout factors_at, global int *pivots,
               const layout pivots_at, const int first_row, const int2 teams, const int2 aligned) {
  local number shared[2 * GROUP_SIZE] __attribute__((aligned(16)));
  const int team_size = teams.x, slabs = teams.y, lane = ITEM % team_size;
  const long order = get_group_id(0) * (GROUP_SIZE / team_size) + ITEM / team_size;
  const long index = order / slabs;
  const int slab = order - index * slabs;
  const int row = lane < WIDTH ? lane : lane + slab * (team_size - WIDTH);
  const int inside = index < batch && row < rows ? cols : 0;
  const stored given = member(a, a_at, index);
  number x[WIDTH];
  UNROLL_ON_GPU
  for (int c = 0; c < WIDTH; c += VW) {
    gather(x + c, &STORED_AT(given, row, c), given.col_stride, inside - c, aligned.x, VW);
  }
  const team t = {.cols = cols,
                  .lane = lane,
                  .count = lane < WIDTH && slab > 0 ? 0 : inside,
                  .factors = member(factors, factors_at, index),
                  .is_aligned = aligned.y,
                  .row = row,
                  .pivots = pivots + position(pivots_at, index, 0, 0),
                  .first_row = first_row,
                  // Rounding changes nothing, but lets the compiler read it in vectors.
                  .shared = shared + (ITEM - lane) / WIDTH * WIDTH};
  factorise(t, x);
}
