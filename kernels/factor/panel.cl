// Panel. A work-group copies a narrow matrix to a workspace, where its columns lie along memory,
// factorises it there, and takes the next of the batch. Each method's file defines `factorise`.

#include "factor/pivot_search.cl"

#if LOCAL_NUMBERS
#define SPACE local
typedef int stride;
#else
#define SPACE global
typedef long stride;
#endif
#define SYNC GROUP_BARRIER(CLK_LOCAL_MEM_FENCE | (LOCAL_NUMBERS ? 0 : CLK_GLOBAL_MEM_FENCE))

// Column-major.
typedef struct {
  SPACE number *start;
  stride pitch;
} matrix;

#define AT(m, row, col) (m).start[(row) + (col) * (m).pitch]

typedef struct {
  int rows, cols;
  matrix a, square;     // the second has `cols` rows too
  SPACE number *spare;  // a number for each work-item, and four for each pair of columns
  local real *keys;     // one for each work-item
  local int *places;    // the same
  stored factors, v, t;
  global int *pivots;
  int first_row, sweeps;
} panel;

// The first row from `first` on whose element in a column is the largest. All work-items get it.
INLINE int find_largest(const panel p, const int col, const int first) {
  candidate best = {0, first};
  SHARED_FOR(i, first, p.rows) consider(&best, AT(p.a, i, col), i);
  if (!LOCAL_NUMBERS) SYNC;  // the search's own barriers fence local memory alone
  return best_of_group(best, p.keys, p.places).row;
}

// From row j down, column j loses the columns before it, each times a factor that lies in a row or
// a column of the panel. Four at a time keep the loads ahead of the stores.
INLINE void subtract_earlier(const panel p, const int j, const SPACE number *factors,
                             const stride step, const bool conjugates) {
  SPACE number *y = &AT(p.a, 0, j);
  for (int c = 0; c < j; c += 4) {
    const SPACE number *x[4];
    number by[4];
    UNROLL
    for (int k = 0; k < 4; k++) {
      x[k] = &AT(p.a, 0, min(c + k, j - 1));
      by[k] = c + k < j ? -conjugate_if(conjugates, factors[(c + k) * step]) : 0;
    }
    SHARED_FOR(i, j, p.rows) {
      number sum = y[i];
      UNROLL
      for (int k = 0; k < 4; k++) sum = add_product(sum, x[k][i], by[k]);
      y[i] = sum;
    }
  }
}

INLINE void store_matrix(const panel p, const matrix from) {
  SHARED_FOR(i, 0, p.rows) {
    for (int j = 0; j < p.cols; j++) STORED_AT(p.factors, i, j) = AT(from, i, j);
  }
}

static void factorise(const panel p);

// `pitch` is that of the panel's copy, and `share` the numbers in one group's workspace.
KERNEL(GROUP_SIZE)
factorise_panels(const int rows, const int cols, const int batch, global number *a,
                 const layout a_at, global number *factors, const layout factors_at,
                 global number *v, const layout v_at, global number *t, const layout t_at,
                 global int *pivots, const layout pivots_at, const int2 options,
                 global number *workspace, const long pitch, const long share) {
  local real keys[GROUP_SIZE];
  local int places[GROUP_SIZE];
#if LOCAL_NUMBERS
  local number room[LOCAL_NUMBERS];
#else
  global number *room = workspace + get_group_id(0) * share;
#endif
  SPACE number *square = room + pitch * cols;
  long index = get_group_id(0);
  do {
    const stored given = member(a, a_at, index);
    // The bounds leave no way around a loop with barriers. PoCL miscompiles what follows one.
    const panel p = {rows,
                     max(cols, 1),
                     {room, pitch},
                     {square, cols | 1},
                     square + (cols | 1) * cols,
                     keys,
                     places,
                     member(factors, factors_at, index),
                     member(v, v_at, index),
                     member(t, t_at, index),
                     pivots + position(pivots_at, index, 0, 0),
                     options.x,
                     max(options.y, 1)};
    SHARED_FOR(i, 0, rows) {
      for (int j = 0; j < cols; j++) AT(p.a, i, j) = STORED_AT(given, i, j);
    }
    SYNC;
    factorise(p);
    SYNC;
  } while ((index += get_num_groups(0)) < batch);
}
