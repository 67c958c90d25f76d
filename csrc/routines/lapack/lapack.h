// Factorisations and solves on batches, mostly in place, and with LAPACK's names. Each halves its
// matrix until a panel is left, so nearly all of the work is in products. None waits for the
// device.
//
// The caller sees that shapes and dtypes match, and that outputs are apart and not conjugated.
#pragma once

#include "problem/problem.h"
#include "problem/structure.h"

// a = l l^H, from a's lower triangle. l is apart from a, and gets its zeros. Its diagonal is NaN
// from the first pivot that is not positive.
clb_status clb_potrf(clb_call *call, clb_view a, clb_view l, clb_math math);

// p a = l u, with partial pivoting. l and u share `factors`, which is apart from a. `pivots` has an
// int32 for each element of the diagonal.
clb_status clb_getrf(clb_call *call, clb_view a, clb_view factors, clb_view pivots, clb_math math);

// q, as a product of blocks 1 - v t v^H. Each has as many of v's columns as t has rows, and the
// blocks' t stand side by side.
typedef struct {
  clb_view v, t;
} clb_reflectors;

// a becomes r. The reflectors have a column for each element of its diagonal, and start as zeros.
clb_status clb_geqrt(clb_call *call, clb_view a, clb_reflectors q, clb_math math);
// c = q c. It is less work if c is zero below its diagonal.
clb_status clb_gemqrt(clb_call *call, clb_reflectors q, clb_view c, bool is_upper, clb_math math);

// x = a^-1 x, for triangles, which may be conjugated.
clb_status clb_trtrs(clb_call *call, clb_view a, clb_structure structure, clb_view x,
                     clb_math math);
