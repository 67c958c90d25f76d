// The operation factorise, on a batch of narrow matrices. Larger ones are in routines/lapack.
#pragma once

#include "problem/example.h"
#include "problem/family.h"

enum { CLB_WIDEST_PANEL = 128 };

typedef enum {
  CLB_LU,        // l and u share `factors`. Row i was swapped with row pivots[i] - first_row
  CLB_CHOLESKY,  // of a's lower triangle, to `factors` with its zeros. A failure gives NaNs
  CLB_QR,        // a = (1 - v t v^H) factors. All three have their zeros, and v its ones
  CLB_JACOBI,    // `factors` nears a Hermitian a's eigenvectors. Each sweep reverses their order
} clb_factorisation;

// a has at least as many rows as columns. `factors` is like a, and is that view or apart from it.
// A tall a's Cholesky factor is apart. No view is conjugated, and those that the method lacks are
// empty.
typedef struct {
  clb_problem base;
  clb_factorisation method;
  clb_view a, factors;
  clb_view pivots;  // columns of int32, with no gaps
  clb_view v, t;
  int first_row;
  int sweeps;  // at most
} clb_factor_problem;

extern const clb_operation clb_factor_operation;

static inline const clb_factor_problem *clb_as_factor(const clb_problem *problem) {
  return (const clb_factor_problem *)problem;
}

static inline clb_factor_problem clb_factor_in_place(clb_factorisation method, clb_view a) {
  return (clb_factor_problem){{.operation = &clb_factor_operation}, method, .a = a, .factors = a};
}

// The most columns of a matrix like `a` that the device factorises well at once.
int64_t clb_panel_width(const clb_device *device, clb_factorisation method, const clb_view *a);

// The most rows of a matrix like `a` that the device rotates well at once.
int64_t clb_jacobi_width(const clb_device *device, const clb_view *a);

// The columns that PanelRows, PanelStrips and PanelTall take by default, or 0 if the family does
// not serve.
int64_t clb_rows_width(const clb_device *device, clb_dtype dtype);
int64_t clb_rows_jacobi_width(const clb_device *device, clb_dtype dtype);
int64_t clb_strip_width(const clb_device *device, const clb_view *a);
int64_t clb_tall_width(const clb_device *device, const clb_view *a);

// Of the columns in a workspace's copy of a, which have room for tau.
static inline int64_t clb_strip_pitch(const clb_view *a) {
  return clb_round_up(a->rows + 1, 32);
}

// Passes int rows, cols and batch, and then a, factors, v, t and pivots.
void clb_pass_factor(clb_kernel *kernel, const clb_factor_problem *factor);

void clb_factor_example(const clb_problem *problem, clb_example *example);
