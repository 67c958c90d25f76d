// Level 2 on structured matrices. Vectors are single columns, and all operands have one dtype.
#pragma once

#include "problem/problem.h"
#include "problem/structure.h"

// A matrix as a routine is given it. A row-major band or packed matrix is the transpose of one.
typedef struct {
  clb_view stored;  // as problem/structure.h describes
  clb_structure structure;
  int64_t rows;        // of a general band, or a packed matrix; the others' follow from the view
  bool is_transposed;  // the routine is to use the transpose of all the above
} clb_matrix;

// y = alpha a x + beta y: gbmv, symv, hemv and their kin, and with a triangular matrix trmv's.
clb_status clb_structured_gemv(clb_call *call, clb_scalar alpha, clb_matrix a, clb_view x,
                               clb_scalar beta, clb_view y);
// Solves a x = b, with a triangular. x may be b.
clb_status clb_trsv(clb_call *call, clb_matrix a, clb_view b, clb_view x);

// The rest take no band. The diagonal of a Hermitian matrix comes out real.

// a += alpha x y^T, with a general. For gerc, conjugate y.
clb_status clb_ger(clb_call *call, clb_scalar alpha, clb_view x, clb_view y, clb_view a);
// a += alpha x x^T with a symmetric, or alpha x x^H with a Hermitian.
clb_status clb_syr(clb_call *call, clb_scalar alpha, clb_view x, clb_matrix a);
// a += alpha x y^T + alpha y x^T with a symmetric, or alpha x y^H + conj(alpha) y x^H.
clb_status clb_syr2(clb_call *call, clb_scalar alpha, clb_view x, clb_view y, clb_matrix a);
