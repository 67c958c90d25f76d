// A CPU works on the caller's memory as it lies. Other devices get a copy without the gaps, and
// only the output's own elements are written back: another thread may be using what lies between.
#include "cblas/host.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/pool.h"
#include "runtime/transfer.h"

typedef enum { WHOLE, UPPER, LOWER } region;

static size_t bytes_of(const clb_view *view, int64_t count) {
  return (size_t)count * clb_dtype_size(view->dtype);
}

static bool has_gaps(const clb_operand *operand) {
  return operand->extent > clb_view_size(&operand->view);
}

// The part of its stored output that a call writes.
static region written_region(const clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const bool updates_triangle = (CLB_BLAS_SYR <= routine && routine <= CLB_BLAS_HPR2) ||
                                (CLB_BLAS_SYRK <= routine && routine <= CLB_BLAS_HER2K);
  if (!updates_triangle || call->structure.storage != CLB_FULL) return WHOLE;
  return call->structure.lower != (call->layout == CLB_ROW_MAJOR) ? LOWER : UPPER;
}

// Copies between the caller's elements and `packed`, which has them column after column.
static void exchange(const clb_view *view, char *packed, region part, bool unpacks) {
  const int64_t size = (int64_t)clb_dtype_size(view->dtype);
  for (int64_t col = 0; col < view->cols; col++) {
    const int64_t first = part == LOWER ? col : 0;
    const int64_t end = part == UPPER ? col + 1 : view->rows;
    const int64_t run = view->row_stride == 1 ? end - first : 1;
    for (int64_t row = first; row < end; row += run) {
      char *theirs = (char *)view->buffer.host +
                     (view->offset + row * view->row_stride + col * view->col_stride) * size;
      char *ours = packed + (col * view->rows + row) * size;
      memcpy(unpacks ? theirs : ours, unpacks ? ours : theirs, (size_t)(run * size));
    }
  }
}

static clb_status make_packed(const clb_view *view, char **packed) {
  *packed = malloc(bytes_of(view, clb_view_size(view)));
  return *packed ? CLB_OK : clb_fail(CLB_NO_MEMORY, "the host is out of memory");
}

static clb_status upload(clb_queue *queue, const clb_operand *from, clb_buffer to) {
  const clb_view *view = &from->view;
  if (!has_gaps(from)) {
    return clb_upload(queue, to, 0, view->buffer.host, bytes_of(view, from->extent));
  }
  char *packed = NULL;
  CLB_TRY(make_packed(view, &packed));
  exchange(view, packed, WHOLE, false);
  const clb_status status = clb_upload(queue, to, 0, packed, bytes_of(view, clb_view_size(view)));
  free(packed);
  return status;
}

static clb_status download(clb_queue *queue, clb_buffer from, const clb_operand *to, region part) {
  const clb_view *view = &to->view;
  if (!has_gaps(to) && part == WHOLE) {
    return clb_download(queue, view->buffer.host, from, 0, bytes_of(view, to->extent));
  }
  char *packed = NULL;
  CLB_TRY(make_packed(view, &packed));
  const clb_status status =
      clb_download(queue, packed, from, 0, bytes_of(view, clb_view_size(view)));
  if (status == CLB_OK) exchange(view, packed, part, true);
  free(packed);
  return status;
}

// Kernels take a complex number to be aligned as a whole, and C only as its parts are.
static bool share(clb_queue *queue, const clb_operand *given, clb_buffer *buffer) {
  void *host = given->buffer.host;
  return (uintptr_t)host % bytes_of(&given->view, 1) == 0 &&
         clb_buffer_share(queue, host, bytes_of(&given->view, given->extent), buffer) == CLB_OK;
}

static clb_status stage(clb_queue *queue, const clb_operand *given, clb_view *staged) {
  if (!given->access || share(queue, given, &staged->buffer)) return CLB_OK;
  const int64_t count = has_gaps(given) ? clb_view_size(staged) : given->extent;
  if (has_gaps(given)) {
    staged->offset = 0;
    staged->row_stride = 1;
    staged->col_stride = staged->rows;
  }
  CLB_TRY(clb_pool_take(queue, bytes_of(staged, count), &staged->buffer));
  return given->access & CLB_READS ? upload(queue, given, staged->buffer) : CLB_OK;
}

static clb_status stage_and_run(clb_queue *queue, const clb_classic *given, clb_classic *staged,
                                clb_classic_runner run) {
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    CLB_TRY(stage(queue, &given->operands[i], &staged->operands[i].view));
  }
  CLB_TRY(run(&(clb_request){.call.stream.queue = queue}, staged));
  bool needs_wait = false;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    const clb_buffer buffer = staged->operands[i].view.buffer;
    needs_wait |= buffer.host != NULL;
    if (buffer.host || !(given->operands[i].access & CLB_WRITES)) continue;
    CLB_TRY(download(queue, buffer, &given->operands[i], written_region(given)));
  }
  return needs_wait ? clb_queue_finish(queue) : CLB_OK;
}

clb_status clb_run_on_host_memory(clb_classic *call, clb_classic_runner run) {
  int access = 0;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) access |= call->operands[i].access;
  if (!(access & CLB_WRITES)) return CLB_OK;

  clb_device *device = NULL;
  clb_queue *queue = NULL;
  CLB_TRY(clb_math_parse(NULL, &call->math));
  CLB_TRY(clb_default_device(&device));
  CLB_TRY(clb_device_queue(device, &queue));

  clb_classic staged = *call;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) staged.operands[i].view.buffer = (clb_buffer){0};
  const clb_status status = stage_and_run(queue, call, &staged, run);
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    const clb_buffer buffer = staged.operands[i].view.buffer;
    (buffer.host ? clb_buffer_unshare : clb_pool_give)(queue, buffer);
  }
  return status;
}
