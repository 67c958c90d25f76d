// From a described call to the core's routine.
#include "api/classic/classic.h"
#include "dispatch/dispatch.h"
#include "dispatch/replay.h"
#include "routines/blas/blas.h"

static const clb_scalar zero = {0, 0};
static const clb_scalar one = {1, 0};

static bool transposes(int trans) {
  return trans == CLB_TRANS || trans == CLB_CONJUGATE_TRANS;
}

static clb_view conjugated_if(bool condition, clb_view view) {
  view.conjugate = condition && clb_dtype_is_complex(view.dtype);
  return view;
}

clb_view clb_classic_apply(const clb_classic *call, const clb_operand *matrix, int trans) {
  const clb_view view = conjugated_if(trans == CLB_CONJUGATE_TRANS, matrix->view);
  return (call->layout == CLB_ROW_MAJOR) != transposes(trans) ? clb_view_transpose(view) : view;
}

static clb_status reduce(clb_call *core, const clb_classic *call) {
  static const clb_reduction reductions[] = {
      [CLB_BLAS_DOT] = CLB_DOT,    [CLB_BLAS_DOTC] = CLB_DOT, [CLB_BLAS_NRM2] = CLB_NRM2,
      [CLB_BLAS_ASUM] = CLB_ASUM,  [CLB_BLAS_SUM] = CLB_SUM,  [CLB_BLAS_AMAX] = CLB_IAMAX,
      [CLB_BLAS_AMIN] = CLB_IAMIN, [CLB_BLAS_MAX] = CLB_IMAX, [CLB_BLAS_MIN] = CLB_IMIN,
  };
  const clb_view x = conjugated_if(call->routine == CLB_BLAS_DOTC, call->x.view);
  clb_reduce_problem problem = {.has_narrow_index = call->has_narrow_index};
  clb_reduce_problem_init(&problem, reductions[call->routine], &x, &call->y.view,
                          &call->result.view);
  return clb_solve(core, &problem.base);
}

static clb_status run_level1(clb_call *core, const clb_classic *call) {
  const clb_view *x = &call->x.view;
  const clb_view *y = &call->y.view;
  switch (call->routine) {
    case CLB_BLAS_ROTG:
      return clb_rotg(core, call->a.view, call->b.view, call->c.view, *x);
    case CLB_BLAS_ROTMG:
      return clb_rotmg(core, call->a.view, call->b.view, *x, *y, call->c.view);
    case CLB_BLAS_ROT:
      return clb_rot(core, CLB_COLUMN(x), CLB_COLUMN(y), call->alpha.re, call->beta);
    case CLB_BLAS_ROTM:
      return clb_rotm(core, CLB_COLUMN(x), CLB_COLUMN(y), CLB_COLUMN(&call->a.view));
    case CLB_BLAS_SWAP:
      return clb_swap(core, CLB_COLUMN(x), CLB_COLUMN(y));
    case CLB_BLAS_SCAL:
      return clb_scal(core, call->alpha, CLB_COLUMN(x));
    case CLB_BLAS_COPY:
      return clb_copy_vector(core, CLB_COLUMN(x), CLB_COLUMN(y));
    case CLB_BLAS_AXPY:
      return clb_axpy(core, call->alpha, CLB_COLUMN(x), CLB_COLUMN(y));
    default:
      return reduce(core, call);
  }
}

// A row-major matrix is stored as its transpose would be by columns, in every kind of storage.
static clb_matrix matrix_of(const clb_classic *call) {
  const bool is_row_major = call->layout == CLB_ROW_MAJOR;
  const bool has_m_rows = call->structure.form == CLB_GENERAL && !is_row_major;
  return (clb_matrix){
      .stored = conjugated_if(call->trans_a == CLB_CONJUGATE_TRANS, call->a.view),
      .structure = is_row_major ? clb_structure_transpose(call->structure) : call->structure,
      .rows = has_m_rows ? call->m : call->n,
      .is_transposed = is_row_major != transposes(call->trans_a),
  };
}

static clb_status run_level2(clb_call *core, const clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const clb_view *x = &call->x.view;
  const clb_view *y = &call->y.view;
  if (clb_view_is_empty(x)) return CLB_OK;
  const clb_matrix a = matrix_of(call);
  if (routine <= CLB_BLAS_HPMV) {
    return clb_structured_gemv(core, call->alpha, a, *x, call->beta, *y);
  }
  if (routine <= CLB_BLAS_TPMV) return clb_structured_gemv(core, one, a, *x, zero, *x);
  if (routine <= CLB_BLAS_TPSV) return clb_trsv(core, a, *x, *x);
  if (routine <= CLB_BLAS_GERC) {
    return clb_ger(core, call->alpha, *x, conjugated_if(routine == CLB_BLAS_GERC, *y),
                   clb_classic_apply(call, &call->a, CLB_NO_TRANS));
  }
  if (routine <= CLB_BLAS_HPR) return clb_syr(core, call->alpha, *x, a);
  return clb_syr2(core, call->alpha, *x, *y, a);
}

static clb_status run_level3(clb_call *core, const clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const bool is_rank_2k = routine == CLB_BLAS_SYR2K || routine == CLB_BLAS_HER2K;
  const clb_view a = clb_classic_apply(call, &call->a, call->trans_a);
  const clb_view b = clb_classic_apply(call, &call->b, is_rank_2k ? call->trans_a : call->trans_b);
  const clb_view c = clb_classic_apply(call, &call->c, CLB_NO_TRANS);
  const clb_scalar alpha = call->alpha;
  const clb_scalar beta = call->beta;
  const clb_side side = call->side == CLB_ON_RIGHT ? CLB_RIGHT : CLB_LEFT;
  clb_structure is = call->structure;
  if (routine == CLB_BLAS_GEMM) return clb_gemm(core, alpha, a, b, beta, c, call->math);
  if (routine <= CLB_BLAS_HEMM) {
    return clb_symm(core, alpha, a, is, side, b, beta, c, call->math);
  }
  if (routine <= CLB_BLAS_HERK) return clb_syrk(core, alpha, a, beta, c, is, call->math);
  if (is_rank_2k) return clb_syr2k(core, alpha, a, b, beta, c, is, call->math);
  if (transposes(call->trans_a)) is = clb_structure_transpose(is);
  return (routine == CLB_BLAS_TRMM ? clb_trmm : clb_trsm)(core, alpha, a, is, side, b, b,
                                                          call->math);
}

static clb_status run(clb_call *core, const void *context) {
  const clb_classic *call = context;
  if (call->routine < CLB_BLAS_GEMV) return run_level1(core, call);
  return (call->routine < CLB_BLAS_GEMM ? run_level2 : run_level3)(core, call);
}

clb_status clb_classic_run(clb_call *core, const clb_classic *call) {
  clb_request request;
  clb_request_init(&request, run, call, call, offsetof(clb_classic, window));
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    const clb_view *view = &call->operands[i].view;
    if (view->batch > 0) clb_request_add_view(&request, view);
  }
  return clb_run_or_replay(core, &request);
}

static clb_list list_of(const clb_classic *call, const clb_classic_lists *lists,
                        const clb_operand *operand, int trans) {
  const bool is_vector = operand == &call->x || operand == &call->y;
  return (clb_list){is_vector ? operand->view : clb_classic_apply(call, operand, trans),
                    lists->offsets[operand - call->operands]};
}

clb_status clb_classic_run_listed(clb_call *core, const clb_classic *call,
                                  const clb_classic_lists *lists) {
  if (call->routine == CLB_BLAS_AXPY) {
    return clb_axpy_listed(core, lists->count, lists->alphas,
                           list_of(call, lists, &call->x, CLB_NO_TRANS),
                           list_of(call, lists, &call->y, CLB_NO_TRANS));
  }
  return clb_gemm_listed(core, lists->count, lists->alphas,
                         list_of(call, lists, &call->a, call->trans_a),
                         list_of(call, lists, &call->b, call->trans_b), lists->betas,
                         list_of(call, lists, &call->c, CLB_NO_TRANS), call->math);
}
