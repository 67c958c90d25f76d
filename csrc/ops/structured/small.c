#include "ops/structured/small.h"

#include "database/overrides.h"

enum { LONGEST_SIDE = 128 };
// For each compute unit. A column takes a whole work-group, however short it is.
enum { MOST_TERMS = 1 << 14, MOST_COLUMNS = 32 };

static bool is_small(const clb_device *device, const clb_gemm_problem *product, int updates) {
  const clb_view *a = &product->a;
  if (clb_max(a->rows, a->cols) > LONGEST_SIDE) return false;
  const int64_t columns = clb_ceil_div(product->c.cols, device->compute_units);
  if (columns > MOST_COLUMNS) return false;
  // One update is one launch of gemm too, and gains only while the host sets the pace.
  const int weight = updates == 1 ? 4 : updates == 2 ? 2 : 1;
  return weight * clb_view_size(a) * columns <= MOST_TERMS;
}

// A buffer costs NVIDIA's driver time even if it is passed already, and the kernel knows where else
// to find this one.
static void pass_b(clb_kernel *kernel, clb_view b, const clb_view *other) {
  if (b.buffer.handle == other->buffer.handle) b.buffer.handle = NULL;
  clb_pass_view(kernel, &b);
}

clb_status clb_try_small_product(clb_call *call, const clb_gemm_problem *product,
                                 const clb_structure *structure, int updates, bool *is_done) {
  const clb_device *device = call->queue->device;
  const int64_t room = clb_usable_local_bytes(device) / clb_accumulator_size(product);
  const int group_size = clb_call_group_size(call, (int)clb_min(2L * LONGEST_SIDE, room));
  *is_done = device->type != CLB_CPU && is_small(device, product, updates) &&
             product->a.rows <= group_size &&
             !clb_is_overridden(device, &clb_gemm_operation, product->a.dtype);
  if (!*is_done) return CLB_OK;

  clb_kernel kernel;
  clb_product_kernel_init(&kernel, "structured/small.cl", "multiply_small", product);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "FORM", (int)structure->form);
  clb_define(&kernel, "UPDATES", updates);
  clb_pass_int(&kernel, product->a.rows);
  clb_pass_int(&kernel, product->a.cols);
  clb_pass_epilogue(&kernel, product);
  clb_pass_view(&kernel, &product->a);
  pass_b(&kernel, product->b, updates ? &product->a : &product->c);
  clb_pass_view(&kernel, &product->c);
  clb_pass_int_pair(&kernel, product->a.conjugate, product->b.conjugate);
  clb_pass_int(&kernel, structure->lower);
  clb_pass_int(&kernel, structure->unit_diagonal);
  const clb_status status = clb_launch(call, &kernel, product->c.cols, group_size);
  if (status != CLB_GROUP_TOO_LARGE) return status;
  return clb_try_small_product(call, product, structure, updates, is_done);
}
