// A vendor family proves itself on a small known product before it touches a user's data.
#pragma once

#include "blas/blas.h"

// A kernel fault if the choice's family fails for this problem's dtypes, math and layout. The
// verdict is kept in memory and on disk. A plan runs nothing, and so takes the family on trust.
clb_status clb_prove(const clb_stream *stream, const clb_problem *problem,
                     const clb_choice *choice);
void clb_proofs_forget(void);
