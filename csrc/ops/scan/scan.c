#include "ops/scan/scan.h"

#include "ops/reduce/reduce.h"
#include "runtime/call/launch.h"
#include "runtime/system/integers.h"

enum { SEGMENT = 64 };  // rows, for one work-item

typedef struct {
  const clb_reduction_row *row;
  clb_view x, totals;  // the second has a row for each segment of the first
  bool of_totals;      // x holds those of the level below
} level;

static clb_status launch(clb_call *call, const level *of, bool is_final) {
  const clb_view *x = &of->x;
  const int group_size = clb_call_group_size(call, 64);
  clb_kernel kernel;
  clb_kernel_init(&kernel, "scan/scan.cl", "scan", x->dtype, x->dtype);
  clb_define(&kernel, "GROUP_SIZE", group_size);
  clb_define(&kernel, "SEGMENT", SEGMENT);
  clb_define_fold(&kernel, of->row, x->dtype);
  clb_pass_long(&kernel, x->batch);
  clb_pass_long(&kernel, x->rows);
  clb_pass_long(&kernel, x->cols);
  clb_pass_buffer(&kernel, x->buffer);
  clb_pass_long(&kernel, x->offset);
  clb_pass_buffer(&kernel, of->totals.buffer);
  clb_pass_int(&kernel, of->of_totals);
  clb_pass_int(&kernel, is_final);
  const int64_t groups = clb_ceil_div(clb_view_size(&of->totals), group_size);
  const clb_status status = clb_launch(call, &kernel, groups, group_size);
  return status == CLB_GROUP_TOO_LARGE ? launch(call, of, is_final) : status;
}

// The running fold of the segments' totals is what each segment starts from.
static clb_status scan(clb_call *call, const clb_reduction_row *row, clb_view x, bool of_totals) {
  const int64_t segments = clb_ceil_div(x.rows, SEGMENT);
  level of = {row, x, clb_view_dense(x.dtype, x.batch, segments, x.cols), of_totals};
  if (segments > 1) {
    const int64_t bytes = clb_view_size(&of.totals) * clb_total_bytes(row, x.dtype);
    CLB_TRY(clb_take_temporary(call, bytes, &of.totals.buffer));
    CLB_TRY(launch(call, &of, false));
    CLB_TRY(scan(call, row, of.totals, true));
  }
  return launch(call, &of, true);
}

clb_status clb_scan(clb_call *call, clb_reduction reduction, clb_view x) {
  const clb_reduction_row *row = &clb_reductions[reduction];
  CLB_TRY(clb_check_expression(call->queue->device, row->name, &row->step, x.dtype));
  if (clb_view_is_empty(&x)) return CLB_OK;
  const int kept = call->temporary_count;
  const clb_status status = scan(call, row, x, false);
  clb_release_temporaries(call, kept);
  return status == CLB_OK ? clb_flush(call) : status;
}
