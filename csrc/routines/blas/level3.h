// Level 3 on structured matrices, lowered onto clb_gemm. As in blas.h, each routine checks its
// arguments, changes nothing if it refuses them, and lets outputs overlap inputs.
//
// Operands are single matrices of one dtype in full storage. To transpose a structured one, use
// clb_view_transpose and clb_structure_transpose.
#pragma once

#include "problem/problem.h"
#include "problem/structure.h"

// Where the structured matrix stands in a product.
typedef enum { CLB_LEFT, CLB_RIGHT } clb_side;

// c = alpha a b + beta c, or alpha b a + beta c, with a symmetric or Hermitian.
clb_status clb_symm(clb_call *call, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_scalar beta, clb_view c, clb_math math);

// These two update one triangle of a symmetric c. For a Hermitian one, ' conjugates as well as
// transposes, beta is real, and so is clb_syrk's alpha.

// c = alpha a a' + beta c.
clb_status clb_syrk(clb_call *call, clb_scalar alpha, clb_view a, clb_scalar beta, clb_view c,
                    clb_structure structure, clb_math math);
// c = alpha a b' + alpha' b a' + beta c.
clb_status clb_syr2k(clb_call *call, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                     clb_view c, clb_structure structure, clb_math math);

// In these two, a is triangular, and c may be b itself.

// c = alpha a b, or alpha b a.
clb_status clb_trmm(clb_call *call, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_view c, clb_math math);
// Solves a c = alpha b, or c a = alpha b.
clb_status clb_trsm(clb_call *call, clb_scalar alpha, clb_view a, clb_structure structure,
                    clb_side side, clb_view b, clb_view c, clb_math math);
