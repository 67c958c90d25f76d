#include "blas/level1.h"

#include "blas/checks.h"
#include "blas/copying.h"
#include "blas/dispatch.h"
#include "families/map.h"

static const clb_scalar one = {1, 0};

// The names of a routine and of its problem's views. It has no name for one that it lacks.
typedef struct {
  const char *routine, *a, *b, *c;
} names;

static bool writes_both(const clb_problem *problem) {
  return problem->variant == CLB_MAP_SWAP || problem->variant == CLB_MAP_ROTATE;
}

static clb_status check_map(const clb_request *request, names of, const clb_problem *problem) {
  const clb_view *a = &problem->a;
  CLB_TRY(clb_check_arithmetic(request->call.stream.queue->device, of.routine, a->dtype));
  CLB_TRY(clb_check_vector(of.routine, of.a, a, a->rows, a->dtype));
  if (of.b) CLB_TRY(clb_check_vector(of.routine, of.b, &problem->b, a->rows, a->dtype));
  CLB_TRY(clb_check_vector(of.routine, of.c, &problem->c, a->rows, a->dtype));
  if (!clb_dtype_is_complex(a->dtype) && (problem->alpha.im != 0 || problem->beta.im != 0)) {
    return clb_fail(CLB_BAD_TYPE, "%s: a factor is complex, but the operands are %s", of.routine,
                    clb_dtype_name(a->dtype));
  }
  if (writes_both(problem)) CLB_TRY(clb_check_writable(of.routine, of.a, a));
  return clb_check_writable(of.routine, of.c, &problem->c);
}

// In parts that clb_dispatch need not cut, for it knows nothing of b.
static clb_status dispatch_map(clb_request *request, const clb_problem *problem) {
  const int64_t n = problem->c.rows;
  for (int64_t first = 0; first < n; first += CLB_MAX_SIDE) {
    const int64_t count = clb_min(n - first, CLB_MAX_SIDE);
    clb_problem part = *problem;
    part.a = clb_view_rows(part.a, first, count);
    part.c = clb_view_rows(part.c, first, count);
    if (part.variant == CLB_MAP_MULTIPLY) part.b = clb_view_rows(part.b, first, count);
    CLB_TRY(clb_dispatch(request, &part));
  }
  return CLB_OK;
}

// Brings an alpha in b to the type that the kernel reads, and to where it stays as it is.
static clb_status settle_factor(clb_request *request, clb_problem *problem) {
  const clb_dtype dtype = clb_dtype_widened(problem->a.dtype);
  const clb_view given = problem->b;
  if (given.dtype == dtype) return clb_protect(request, &problem->b, &problem->c);
  problem->b = clb_view_dense(dtype, 1, 1, 1);
  CLB_TRY(clb_take_temporary_view(&request->call.stream, &problem->b));
  return clb_copy(request, given, problem->b);
}

static clb_status map_one(clb_request *request, clb_problem problem) {
  if (clb_scalar_is(problem.alpha, 0) && problem.variant == CLB_MAP_MULTIPLY) {
    if (clb_scalar_is(problem.beta, 1)) return CLB_OK;
    if (problem.c.conjugate) problem.beta.im = -problem.beta.im;
    problem.c.conjugate = false;
    return clb_scaled_copy(request, problem.beta, problem.c, problem.c);
  }
  CLB_TRY(clb_protect_unless_same(request, &problem.a, &problem.c));
  if (problem.variant == CLB_MAP_MULTIPLY) {
    CLB_TRY(clb_protect_unless_same(request, &problem.b, &problem.c));
  } else if (!clb_view_is_empty(&problem.b)) {
    CLB_TRY(settle_factor(request, &problem));
  }
  return dispatch_map(request, &problem);
}

static clb_status map_both(clb_request *request, clb_problem problem) {
  const clb_view y = problem.c;
  CLB_TRY(clb_protect(request, &problem.b, &problem.a));
  CLB_TRY(clb_protect(request, &problem.b, &problem.c));
  if (!clb_views_may_overlap(&problem.a, &y)) return dispatch_map(request, &problem);
  CLB_TRY(clb_protect(request, &problem.c, &problem.a));
  CLB_TRY(dispatch_map(request, &problem));
  return clb_copy_vector(request, problem.c, y);
}

static clb_status map(clb_request *request, names of, clb_formula formula, clb_problem problem) {
  clb_stream *stream = &request->call.stream;
  request->served = (clb_choice){0};
  problem.operation = CLB_AXPY;
  problem.variant = (int)formula;
  CLB_TRY(check_map(request, of, &problem));
  if (clb_view_is_empty(&problem.c)) return CLB_OK;
  const int kept = stream->temporary_count;
  const clb_status status = (writes_both(&problem) ? map_both : map_one)(request, problem);
  clb_release_temporaries(stream, kept);
  return status;
}

clb_status clb_scal(clb_request *request, clb_scalar alpha, clb_view x) {
  return map(request, (names){"scal", "x", NULL, "x"}, CLB_MAP_SCALE,
             (clb_problem){.a = x, .c = x, .alpha = alpha});
}

clb_status clb_axpy_by(clb_request *request, clb_view alpha, clb_view x, clb_view y) {
  return map(request, (names){"axpy", "x", NULL, "y"}, CLB_MAP_ADD,
             (clb_problem){.a = x, .b = alpha, .c = y, .alpha = one});
}

clb_status clb_scal_by(clb_request *request, clb_view alpha, clb_view x) {
  return map(request, (names){"scal", "x", NULL, "x"}, CLB_MAP_SCALE,
             (clb_problem){.a = x, .b = alpha, .c = x, .alpha = one});
}

clb_status clb_copy_vector(clb_request *request, clb_view x, clb_view y) {
  return map(request, (names){"copy", "x", NULL, "y"}, CLB_MAP_COPY,
             (clb_problem){.a = x, .c = y, .alpha = one});
}

clb_status clb_had(clb_request *request, clb_scalar alpha, clb_view x, clb_view y, clb_scalar beta,
                   clb_view z) {
  return map(request, (names){"had", "x", "y", "z"}, CLB_MAP_MULTIPLY,
             (clb_problem){.a = x, .b = y, .c = z, .alpha = alpha, .beta = beta});
}

clb_status clb_swap(clb_request *request, clb_view x, clb_view y) {
  return map(request, (names){"swap", "x", NULL, "y"}, CLB_MAP_SWAP,
             (clb_problem){.a = x, .c = y, .alpha = one});
}

clb_status clb_rot(clb_request *request, clb_view x, clb_view y, double c, clb_scalar s) {
  return map(request, (names){"rot", "x", NULL, "y"}, CLB_MAP_ROTATE,
             (clb_problem){.a = x, .c = y, .alpha = {c, 0}, .beta = s});
}

clb_status clb_rotm(clb_request *request, clb_view x, clb_view y, clb_view param) {
  CLB_TRY(clb_check_vector("rotm", "param", &param, 5, clb_dtype_real(clb_dtype_widened(x.dtype))));
  return map(request, (names){"rotm", "x", NULL, "y"}, CLB_MAP_ROTATE,
             (clb_problem){.a = x, .b = param, .c = y, .alpha = one});
}

static clb_dtype result_dtype(clb_reduction reduction, clb_dtype dtype) {
  if (reduction == CLB_DOT || reduction == CLB_SUM) return dtype;
  return reduction == CLB_ASUM || reduction == CLB_NRM2 ? clb_dtype_real(dtype) : CLB_INT64;
}

clb_status clb_reduce(clb_request *request, clb_reduction reduction, clb_view x, clb_view y,
                      clb_view result) {
  static const char *const routines[] = {"dot",  "sum",  "asum",  "nrm2",
                                         "imax", "imin", "iamax", "iamin"};
  const char *routine = routines[reduction];
  request->served = (clb_choice){0};
  CLB_TRY(clb_check_arithmetic(request->call.stream.queue->device, routine, x.dtype));
  CLB_TRY(clb_check_vector(routine, "x", &x, x.rows, x.dtype));
  if (reduction == CLB_DOT) CLB_TRY(clb_check_vector(routine, "y", &y, x.rows, x.dtype));
  CLB_TRY(clb_check_vector(routine, "the result", &result, 1, result_dtype(reduction, x.dtype)));

  // conj(result) = f(x, y) is result = f(conj(x), conj(y)).
  x.conjugate = x.conjugate != result.conjugate;
  y.conjugate = y.conjugate != result.conjugate;
  result.conjugate = false;
  clb_problem problem = {CLB_REDUCE, .a = x, .c = result, .alpha = one, .variant = (int)reduction};
  if (reduction == CLB_DOT) problem.b = y;
  problem.facts[CLB_FACT_NARROW_INDEX] = request->has_narrow_index;
  return clb_dispatch(request, &problem);
}
