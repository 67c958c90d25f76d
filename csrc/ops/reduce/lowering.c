// From tensors to a problem: the checks, overlap, and merging the axes.
#include "dispatch/dispatch.h"
#include "ops/map/map.h"
#include "ops/reduce/reduce.h"

typedef struct {
  const clb_reduction_row *row;
  const clb_tensor *operands[CLB_PLACES];
  uint32_t axes;  // a bit for each that is reduced
} reduction_call;

static clb_status find_axes(reduction_call *work) {
  const clb_extents *x = &work->operands[CLB_X]->shape;
  const clb_extents *z = &work->operands[CLB_Z]->shape;
  const clb_tensor *y = work->operands[CLB_Y];
  bool fits = z->ndim == x->ndim && (y ? 2 : 1) == work->row->arity &&
              (!y || clb_extents_equal(&y->shape, x));
  for (int i = 0; fits && i < x->ndim; i++) {
    work->axes |= (uint32_t)(z->sizes[i] == 1) << i;
    fits = z->sizes[i] == 1 || z->sizes[i] == x->sizes[i];
  }
  return fits ? CLB_OK : clb_fail(CLB_BAD_VALUE, "%s: the operands do not match", work->row->name);
}

// A tensor like x in C order, with the reduced axes innermost.
static clb_tensor packed(const reduction_call *work) {
  clb_tensor dense = *work->operands[CLB_X];
  for (int i = 0; i < dense.shape.ndim; i++) dense.strides[i] = work->axes >> i & 1;
  clb_tensor_pack(&dense);
  return dense;
}

// False if one launch cannot take the loops. A search's are in the order that it counts in.
static bool describe(const reduction_call *work, clb_reduce_problem *reduce) {
  const bool is_search = work->row->method == CLB_SEARCH;
  const clb_tensor counted = packed(work);
  const clb_tensor *const *of = work->operands;
  const clb_tensor *const ordered[] = {of[CLB_X], of[CLB_Y], is_search ? &counted : NULL,
                                       of[CLB_Z]};
  clb_loop reduced[CLB_MAX_AXES];
  clb_loop kept[CLB_MAX_AXES];
  const int inner = clb_merge_axes(ordered, is_search ? CLB_W : CLB_X, work->axes, reduced);
  const int outer = clb_merge_axes(of, CLB_X, ~work->axes, kept);
  *reduce = (clb_reduce_problem){{.operation = &clb_reduce_operation}, .row = work->row};
  for (int t = 0; t < CLB_PLACES; t++) {
    const int64_t size = t == CLB_Z ? 1 : reduced->size;
    if (of[t]) reduce->lines[t] = clb_tensor_column(of[t], size, reduced->strides[t]);
  }
  if (inner > (is_search ? 1 : 1 + CLB_MAX_LOOPS) || outer > CLB_MAX_LOOPS) return false;
  clb_set_loops(&reduce->reduced, reduced + 1, inner - 1);
  clb_set_loops(&reduce->kept, kept, outer);
  return true;
}

// Packing makes one line of each result's elements, and takes them out of the results' way.
static clb_status lower(clb_call *call, reduction_call work) {
  const clb_tensor *z = work.operands[CLB_Z];
  clb_reduce_problem reduce;
  const bool fits = describe(&work, &reduce);
  CLB_TRY(clb_reduce_operation.check(call->queue->device, &reduce.base));
  if (clb_extents_size(&z->shape) == 0) return CLB_OK;
  clb_tensor copies[2];
  for (int t = 0; t < work.row->arity; t++) {
    if (fits && !clb_tensors_may_overlap(work.operands[t], z)) continue;
    copies[t] = packed(&work);
    CLB_TRY(clb_copy_to_temporary(call, work.operands[t], &copies[t]));
    work.operands[t] = &copies[t];
  }
  if (describe(&work, &reduce)) return clb_dispatch(call, &reduce.base);
  return clb_fail(CLB_BAD_VALUE, "%s: the result has more than %d axes that do not merge",
                  work.row->name, CLB_MAX_LOOPS);
}

clb_status clb_reduce_axes(clb_call *call, clb_reduction reduction, const clb_tensor *x,
                           const clb_tensor *y, const clb_tensor *z) {
  reduction_call work = {&clb_reductions[reduction], .operands = {x, y, NULL, z}};
  call->served = (clb_choice){0};
  CLB_TRY(find_axes(&work));
  CLB_TRY(clb_check_distinct(work.row->name, z));
  const int kept = call->temporary_count;
  const clb_status status = lower(call, work);
  clb_release_temporaries(call, kept);
  return status;
}
