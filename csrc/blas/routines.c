// Each basic routine is one problem. Here it is checked, rid of its trivial cases, and brought to
// the one form that families take.

#include <stdlib.h>

#include "blas/blas.h"
#include "blas/checks.h"
#include "blas/copying.h"
#include "blas/dispatch.h"

static const clb_scalar one = {1, 0};

clb_status clb_math_parse(const char *name, clb_math *math) {
  const char *text = name ? name : getenv("CLBLAST_MATH");
  if (!name && (!text || !*text)) text = clb_math_name(CLB_MATH_ACCURATE);
  for (int i = 0; i < CLB_MATH_COUNT; i++) {
    *math = (clb_math)i;
    if (clb_same_name(text, clb_math_name(*math))) return CLB_OK;
  }
  return clb_fail(CLB_BAD_VALUE, "%s must be 'accurate', 'ieee' or 'fast', not '%.100s'",
                  name ? "math" : "CLBLAST_MATH", text);
}

// conj(c) = f(a, b) is c = f(conj(a), conj(b)) with conjugate scalars.
void clb_settle_conjugation(clb_problem *problem) {
  if (problem->c.conjugate && clb_dtype_is_complex(problem->c.dtype)) {
    problem->a.conjugate = !problem->a.conjugate;
    problem->b.conjugate = !problem->b.conjugate;
    problem->alpha.im = -problem->alpha.im;
    problem->beta.im = -problem->beta.im;
  }
  problem->c.conjugate = false;
  if (!clb_dtype_is_complex(problem->a.dtype)) problem->a.conjugate = problem->b.conjugate = false;
}

// Matrices that lie one under another, times one b, are a single tall product.
static void stack_batch(clb_problem *problem) {
  clb_view *a = &problem->a;
  clb_view *c = &problem->c;
  if (c->batch == 1 || problem->b.batch_stride != 0 || !clb_view_stacks(a) || !clb_view_stacks(c)) {
    return;
  }
  *a = clb_view_stack(*a);
  *c = clb_view_stack(*c);
  problem->b.batch = 1;
}

static clb_status solve_product(clb_request *request, clb_problem *problem) {
  if (problem->a.cols == 0 || clb_scalar_is(problem->alpha, 0)) {
    if (clb_scalar_is(problem->beta, 1)) return CLB_OK;
    return clb_scaled_copy(request, problem->beta, problem->c, problem->c);
  }
  CLB_TRY(clb_protect(request, &problem->a, &problem->c));
  CLB_TRY(clb_protect(request, &problem->b, &problem->c));
  if (problem->operation == CLB_GEMM) {
    stack_batch(problem);
    // c^T = b^T a^T, so a column-major c needs no kernel of its own.
    if (clb_view_is_column_major(&problem->c)) *problem = clb_product_transpose(problem);
  }
  return clb_dispatch(request, problem);
}

static clb_status solve_elementwise(clb_request *request, clb_problem *problem) {
  const bool is_axpy = problem->operation == CLB_AXPY;
  if (is_axpy && clb_scalar_is(problem->alpha, 0)) return CLB_OK;
  CLB_TRY(clb_protect_unless_same(request, &problem->a, &problem->c));
  if (is_axpy) return clb_dispatch(request, problem);
  return clb_scaled_copy(request, problem->alpha, problem->a, problem->c);
}

clb_status clb_solve(clb_request *request, const clb_problem *given) {
  clb_stream *stream = &request->call.stream;
  request->served = (clb_choice){0};
  CLB_TRY(clb_check_problem(stream->queue->device, given));
  if (clb_view_is_empty(&given->c)) return CLB_OK;

  clb_problem problem = *given;
  clb_settle_conjugation(&problem);
  const int kept = stream->temporary_count;
  const bool is_product = problem.operation == CLB_GEMM || problem.operation == CLB_GEMV;
  const clb_status status =
      is_product ? solve_product(request, &problem) : solve_elementwise(request, &problem);
  clb_release_temporaries(stream, kept);
  return status;
}

clb_status clb_gemm(clb_request *request, clb_scalar alpha, clb_view a, clb_view b, clb_scalar beta,
                    clb_view c, clb_math math) {
  return clb_solve(request, &(clb_problem){CLB_GEMM, a, b, c, alpha, beta, .math = math});
}

clb_status clb_gemv(clb_request *request, clb_scalar alpha, clb_view a, clb_view x, clb_scalar beta,
                    clb_view y) {
  return clb_solve(request, &(clb_problem){CLB_GEMV, a, x, y, alpha, beta, .math = CLB_MATH_IEEE});
}

clb_status clb_axpy(clb_request *request, clb_scalar alpha, clb_view x, clb_view y) {
  return clb_solve(request, &(clb_problem){CLB_AXPY, .a = x, .c = y, .alpha = alpha});
}

clb_status clb_copy(clb_request *request, clb_view from, clb_view to) {
  return clb_solve(request, &(clb_problem){CLB_COPY, .a = from, .c = to, .alpha = one});
}
