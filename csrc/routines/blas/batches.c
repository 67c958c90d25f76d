// An axpy is one launch. Products that form a strided batch become one, large ones run one by one,
// and small ones are gathered into a strided batch, whose results are then scattered. So every
// product reaches the fastest family.

#include "routines/blas/batches.h"

#include <stdlib.h>

#include "dispatch/dispatch.h"
#include "ops/gemm/gemm.h"
#include "ops/map/listed.h"
#include "problem/checks.h"

enum {
  MOST_ENTRIES = 1 << 16,  // of one operand in a table
  GPU_PANEL_BYTES = 64 << 20,
  CPU_PANEL_BYTES = 4 << 20,
  // With so many multiply-adds, a product is worth launches of its own.
  GPU_LARGE_PRODUCT = 1 << 30,
  CPU_LARGE_PRODUCT = 1 << 21,
};

// A scalar for each member, or without the list, one for all.
typedef struct {
  const clb_scalar *each;
  clb_scalar all;
} scalars;

static const scalars zeros = {.all = {0, 0}};
static const scalars ones = {.all = {1, 0}};

static clb_scalar scalar_at(const scalars *list, int64_t index) {
  return list->each ? list->each[index] : list->all;
}

// c = alpha a b + beta c for each member, or c = alpha a + beta c in an update.
typedef struct {
  clb_list a, b, c;
  scalars alphas, betas;
  clb_math math;
} batch;

static batch rest_of(batch work, int64_t first) {
  work.a = clb_list_rest(work.a, first);
  work.b = clb_list_rest(work.b, first);
  work.c = clb_list_rest(work.c, first);
  if (work.alphas.each) work.alphas.each += first;
  if (work.betas.each) work.betas.each += first;
  return work;
}

static clb_gemm_problem member(const batch *work, int64_t index) {
  return clb_gemm_problem_of(scalar_at(&work->alphas, index), clb_list_member(&work->a, index),
                             clb_list_member(&work->b, index), scalar_at(&work->betas, index),
                             clb_list_member(&work->c, index), work->math);
}

static clb_status check_axpy(const clb_device *device, const clb_gemm_problem *update) {
  const clb_view *x = &update->a;
  CLB_TRY(clb_check_arithmetic(device, "axpy", x->dtype));
  CLB_TRY(clb_check_scalars("axpy", x->dtype, update->alpha, update->beta));
  CLB_TRY(clb_check_like("axpy", "y", &update->c, *x));
  return clb_check_writable("axpy", "y", &update->c);
}

static clb_status check(const clb_device *device, bool is_product, const batch *work,
                        int64_t count) {
  const char *routine = is_product ? "gemm" : "axpy";
  const char *name = is_product ? "c" : "y";
  clb_gemm_problem gemm = member(work, 0);
  if (gemm.c.batch != 1 || gemm.c.conjugate) {
    return clb_fail(CLB_BAD_VALUE, "%s: a member of %s must be one matrix, and not conjugated",
                    routine, name);
  }
  for (int64_t i = 0; i < count; i++) {  // real operands take no complex scalar
    if (scalar_at(&work->alphas, i).im != 0) gemm.alpha = scalar_at(&work->alphas, i);
    if (scalar_at(&work->betas, i).im != 0) gemm.beta = scalar_at(&work->betas, i);
  }
  CLB_TRY(is_product ? clb_gemm_operation.check(device, &gemm.base) : check_axpy(device, &gemm));
  return clb_list_check_apart(&work->c, count, routine, name);
}

// One table for several updates, since each upload has a fixed cost.
static clb_status upload(clb_call *call, const batch *updates, int update_count, int64_t count,
                         clb_listed_table *table) {
  clb_listed_entry *entries = calloc((size_t)(update_count * count), sizeof *entries);
  if (!entries) return clb_fail(CLB_NO_MEMORY, "no memory for a batch's offsets and scalars");
  for (int u = 0; u < update_count; u++) {
    const batch *each = &updates[u];
    for (int64_t i = 0; i < count; i++) {
      entries[u * count + i] =
          (clb_listed_entry){clb_list_offset(&each->a, i), clb_list_offset(&each->c, i),
                             scalar_at(&each->alphas, i), scalar_at(&each->betas, i)};
    }
  }
  const clb_status status =
      clb_listed_upload(call, updates->a.view.dtype, entries, update_count * count, table);
  free(entries);
  return status;
}

static clb_status update(clb_call *call, const batch *whole, int64_t count) {
  const int kept = call->temporary_count;
  for (int64_t first = 0; first < count; first += MOST_ENTRIES) {
    const batch part = rest_of(*whole, first);
    const int64_t entries = clb_min(count - first, MOST_ENTRIES);
    clb_listed_table table;
    CLB_TRY(upload(call, &part, 1, entries, &table));
    CLB_TRY(clb_listed_update(call, &table, 0, entries, part.a.view, part.c.view));
    clb_release_temporaries(call, kept);
  }
  return CLB_OK;
}

// A temporary for `count` matrices that lie as `like` does.
static clb_status take_list(clb_call *call, const clb_view *like, clb_dtype dtype, int64_t count,
                            clb_list *list) {
  clb_view view =
      clb_view_matrix(dtype, count, like->rows, like->cols, clb_view_is_column_major(like));
  CLB_TRY(clb_take_temporary_view(call, &view));
  *list = (clb_list){clb_view_batches(view, 0, 1), NULL};
  return CLB_OK;
}

// Redirects an input to a temporary, which *copy is to fill.
static clb_status plan_gathering(clb_call *call, clb_list *input, int64_t count, batch *copy) {
  *copy = (batch){.a = *input, .alphas = ones, .betas = zeros};
  CLB_TRY(take_list(call, &input->view, input->view.dtype, count, &copy->c));
  *input = copy->c;
  return CLB_OK;
}

static clb_status protect(clb_call *call, clb_list *input, const clb_list *output, int64_t count) {
  if (!clb_lists_may_overlap(input, output, count)) return CLB_OK;
  batch copy;
  CLB_TRY(plan_gathering(call, input, count, &copy));
  return update(call, &copy, count);
}

static bool are_equal(const scalars *list, int64_t count) {
  const clb_scalar first = scalar_at(list, 0);
  for (int64_t i = 1; i < count; i++) {
    if (scalar_at(list, i).re != first.re || scalar_at(list, i).im != first.im) return false;
  }
  return true;
}

static bool is_strided(const batch *work, int64_t count, clb_gemm_problem *problem) {
  *problem = member(work, 0);
  return are_equal(&work->alphas, count) && are_equal(&work->betas, count) &&
         clb_list_is_strided(&work->a, count, &problem->a) &&
         clb_list_is_strided(&work->b, count, &problem->b) &&
         clb_list_is_strided(&work->c, count, &problem->c) &&
         !clb_view_overlaps_itself(&problem->c);
}

// A 16-bit product stays in float32 until it has been scaled and added.
static clb_status multiply_gathered(clb_call *call, const batch *work, int64_t count) {
  batch plain = {work->a, work->b, .alphas = ones, .betas = zeros, .math = work->math};
  batch updates[3];
  int gathered = 0;
  clb_gemm_problem product;
  if (!clb_list_is_strided(&plain.a, count, &product.a)) {
    CLB_TRY(plan_gathering(call, &plain.a, count, &updates[gathered++]));
  }
  if (!clb_list_is_strided(&plain.b, count, &product.b)) {
    CLB_TRY(plan_gathering(call, &plain.b, count, &updates[gathered++]));
  }
  const clb_view *c = &work->c.view;
  CLB_TRY(take_list(call, c, clb_dtype_widened(c->dtype), count, &plain.c));
  updates[gathered] = (batch){plain.c, .c = work->c, work->alphas, work->betas};

  clb_listed_table table;
  CLB_TRY(upload(call, updates, gathered + 1, count, &table));
  for (int u = 0; u < gathered; u++) {
    CLB_TRY(
        clb_listed_update(call, &table, u * count, count, updates[u].a.view, updates[u].c.view));
  }
  (void)is_strided(&plain, count, &product);
  CLB_TRY(clb_solve(call, &product.base));
  return clb_listed_update(call, &table, gathered * count, count, plain.c.view, *c);
}

// How many products to gather at a time.
static int64_t panel_count(const clb_device *device, const batch *work) {
  const clb_view *a = &work->a.view;
  const clb_view *c = &work->c.view;
  const bool is_cpu = device->type == CLB_CPU;
  const double products = (double)clb_view_size(c) * (double)a->cols;
  if (products >= (is_cpu ? CPU_LARGE_PRODUCT : GPU_LARGE_PRODUCT)) return 1;
  const int64_t elements = clb_view_size(a) + clb_view_size(&work->b.view) + clb_view_size(c);
  const int64_t bytes = elements * (int64_t)clb_dtype_size(clb_dtype_widened(a->dtype));
  const int64_t room =
      clb_min(is_cpu ? CPU_PANEL_BYTES : GPU_PANEL_BYTES, device->global_bytes / 32);
  return clb_clamp(room / bytes, 1, MOST_ENTRIES);
}

static clb_status multiply(clb_call *call, batch *work, int64_t count) {
  clb_gemm_problem strided;
  if (is_strided(work, count, &strided)) return clb_solve(call, &strided.base);
  if (work->a.view.cols == 0) {
    return update(call, &(batch){work->c, .c = work->c, zeros, work->betas}, count);
  }
  CLB_TRY(protect(call, &work->a, &work->c, count));
  CLB_TRY(protect(call, &work->b, &work->c, count));

  const int kept = call->temporary_count;
  const int64_t step = panel_count(call->queue->device, work);
  for (int64_t first = 0; first < count; first += step) {
    const batch part = rest_of(*work, first);
    const int64_t members = clb_min(step, count - first);
    CLB_TRY(is_strided(&part, members, &strided) ? clb_solve(call, &strided.base)
                                                 : multiply_gathered(call, &part, members));
    clb_release_temporaries(call, kept);
  }
  return CLB_OK;
}

static clb_status add(clb_call *call, batch *work, int64_t count) {
  CLB_TRY(protect(call, &work->a, &work->c, count));
  return update(call, work, count);
}

static clb_status solve(clb_call *call, bool is_product, batch *work, int64_t count) {
  call->served = (clb_choice){0};
  if (count == 0) return CLB_OK;
  CLB_TRY(check(call->queue->device, is_product, work, count));
  if (clb_view_is_empty(&work->c.view)) return CLB_OK;
  const int kept = call->temporary_count;
  const clb_status status = is_product ? multiply(call, work, count) : add(call, work, count);
  clb_release_temporaries(call, kept);
  return status == CLB_OK ? clb_flush(call) : status;
}

clb_status clb_axpy_listed(clb_call *call, int64_t count, const clb_scalar *alphas, clb_list x,
                           clb_list y) {
  return solve(call, false, &(batch){.a = x, .c = y, .alphas = {.each = alphas}, .betas = ones},
               count);
}

clb_status clb_gemm_listed(clb_call *call, int64_t count, const clb_scalar *alphas, clb_list a,
                           clb_list b, const clb_scalar *betas, clb_list c, clb_math math) {
  return solve(call, true, &(batch){a, b, c, {.each = alphas}, {.each = betas}, math}, count);
}
