#include "blas/streamed.h"

#include "runtime/pool.h"
#include "runtime/transfer.h"

// An operand's block: the latest that was asked for.
typedef struct {
  clb_buffer buffers[2];
  int turn;
  clb_view part;   // of the operand
  clb_view block;  // on the device
} holder;

typedef struct {
  clb_request *request;
  const clb_streamed *product;
  clb_blocks plan;
  holder held[CLB_OPERANDS];
  clb_buffer sums;
} pipeline;

// A step that has been enqueued.
typedef struct {
  cl_event done;
  double flops;
  bool has_result;  // which has yet to come down
  clb_view part, block;
} step;

static clb_view part_of(clb_view view, const int64_t first[3], const int64_t most[3]) {
  view = clb_view_batches(view, first[0], clb_min(most[0], view.batch - first[0]));
  view = clb_view_rows(view, first[1], clb_min(most[1], view.rows - first[1]));
  return clb_view_cols(view, first[2], clb_min(most[2], view.cols - first[2]));
}

// A dense view in the part's order, so that the host copies whole rows or columns.
static clb_view block_like(const clb_view *part, clb_dtype dtype, clb_buffer buffer) {
  clb_view block = clb_view_dense(dtype, part->batch, part->rows, part->cols);
  if (part->rows > 1 && part->cols > 1 && clb_view_is_column_major(part)) {
    block = clb_view_transpose(clb_view_dense(dtype, part->batch, part->cols, part->rows));
  }
  if (part->batch_stride == 0) block.batch_stride = 0;
  block.buffer = buffer;
  block.conjugate = part->conjugate;
  return block;
}

static bool is_same_part(const clb_view *x, const clb_view *y) {
  return x->offset == y->offset && x->batch == y->batch && x->rows == y->rows && x->cols == y->cols;
}

static clb_status move(const pipeline *job, int operand, const clb_view *part,
                       const clb_view *block, bool is_download) {
  const clb_view distinct[] = {clb_view_distinct(*part), clb_view_distinct(*block)};
  const clb_streamed *product = job->product;
  return product->move(product->context, operand, &distinct[0], &distinct[1], is_download);
}

// Gives a part its block: in the buffer that the step in flight does not use, if there are two.
static clb_status hold(pipeline *job, int operand, clb_view part) {
  holder *held = &job->held[operand];
  const clb_view latest = held->part;
  held->part = part;
  if (!clb_is_on_host(job->product, operand)) {
    held->block = part;
    return CLB_OK;
  }
  const clb_view distinct[] = {clb_view_distinct(latest), clb_view_distinct(part)};
  const bool is_there = is_same_part(&distinct[0], &distinct[1]);
  if (!is_there) held->turn = (held->turn + 1) % job->plan.copies[operand];
  held->block = block_like(&part, part.dtype, held->buffers[held->turn]);
  const clb_scalar factor = operand == CLB_C ? job->product->beta : job->product->alpha;
  if (is_there || clb_scalar_is(factor, 0)) return CLB_OK;
  return move(job, operand, &part, &held->block, false);
}

static clb_status multiply(pipeline *job, bool is_first, bool is_last) {
  const clb_streamed *product = job->product;
  const clb_view c = job->held[CLB_C].block;
  const bool has_sums = job->sums.handle != NULL;
  const clb_view sums = has_sums ? block_like(&c, CLB_FLOAT32, job->sums) : c;
  const clb_scalar beta = is_first ? product->beta : (clb_scalar){1, 0};
  if (has_sums && is_first && !clb_scalar_is(beta, 0)) CLB_TRY(clb_copy(job->request, c, sums));
  CLB_TRY(clb_gemm(job->request, product->alpha, job->held[CLB_A].block, job->held[CLB_B].block,
                   beta, sums, product->math));
  return has_sums && is_last ? clb_copy(job->request, sums, c) : CLB_OK;
}

static clb_status mark(const pipeline *job, cl_event *done) {
  cl_command_queue handle = job->request->call.stream.queue->handle;
  CLB_TRY(clb_check(clEnqueueMarkerWithWaitList(handle, 0, NULL, done), "mark a step"));
  return clb_check(clFlush(handle), "submit the queued work");
}

// Waits for a step, fetches its result and reports it. A second call does nothing.
static clb_status finish(pipeline *job, step *earlier) {
  if (!earlier->done) return CLB_OK;
  cl_int code = CL_SUCCESS;
  clb_settle_event(&earlier->done, &code);
  CLB_TRY(clb_check(code, "multiply a block"));
  if (earlier->has_result) CLB_TRY(move(job, CLB_C, &earlier->part, &earlier->block, true));
  return job->product->report(job->product->context, earlier->flops);
}

// Enqueues the step that starts at `at`, and finishes the one in flight, whose place it takes.
static clb_status take_step(pipeline *job, const clb_blocks *at, step *in_flight) {
  const clb_view *views = job->product->views;
  const clb_blocks *size = &job->plan;
  const bool is_first = at->k == 0;
  const bool is_last = at->k + size->k >= views[CLB_A].cols;
  const int64_t firsts[][3] = {
      {at->batch, at->m, at->k}, {at->batch, at->k, at->n}, {at->batch, at->m, at->n}};
  const int64_t sizes[][3] = {{size->batch, size->m, size->k},
                              {size->batch, size->k, size->n},
                              {size->batch, size->m, size->n}};
  for (int i = 0; i < CLB_OPERANDS; i++) {
    if (i == CLB_C && is_first && size->copies[i] == 1) CLB_TRY(finish(job, in_flight));
    CLB_TRY(hold(job, i, part_of(views[i], firsts[i], sizes[i])));
  }
  CLB_TRY(multiply(job, is_first, is_last));
  const holder *c = &job->held[CLB_C];
  step earlier = *in_flight;
  *in_flight = (step){
      .flops = clb_product_flops(c->part.dtype, &c->part, job->held[CLB_A].part.cols),
      .has_result = is_last && clb_is_on_host(job->product, CLB_C),
      .part = c->part,
      .block = c->block,
  };
  const clb_status status = mark(job, &in_flight->done);
  const clb_status finished = finish(job, &earlier);
  return status != CLB_OK ? status : finished;
}

// k runs fastest, then n, m and the batch. False after the last step.
static bool advance(const pipeline *job, clb_blocks *at) {
  const clb_view *c = &job->product->views[CLB_C];
  if ((at->k += job->plan.k) < job->product->views[CLB_A].cols) return true;
  at->k = 0;
  if ((at->n += job->plan.n) < c->cols) return true;
  at->n = 0;
  if ((at->m += job->plan.m) < c->rows) return true;
  at->m = 0;
  return (at->batch += job->plan.batch) < c->batch;
}

static clb_status take_steps(pipeline *job) {
  // Transfers pass the queued work, which may still use the buffers that the pool gave.
  clb_status status = clb_queue_finish(job->request->call.stream.queue);
  step in_flight = {0};
  clb_blocks at = {0};
  for (bool has_more = true; has_more && status == CLB_OK; has_more = advance(job, &at)) {
    status = take_step(job, &at, &in_flight);
  }
  if (status == CLB_OK) return finish(job, &in_flight);
  if (in_flight.done) clReleaseEvent(in_flight.done);
  return status;
}

static clb_status take_buffers(pipeline *job) {
  clb_queue *queue = job->request->call.stream.queue;
  for (int i = 0; i < CLB_OPERANDS; i++) {
    for (int copy = 0; copy < job->plan.copies[i]; copy++) {
      CLB_TRY(clb_pool_take(queue, (size_t)job->plan.bytes[i], &job->held[i].buffers[copy]));
    }
  }
  return clb_pool_take(queue, (size_t)job->plan.sum_bytes, &job->sums);
}

static clb_status run(clb_request *request, const clb_streamed *product) {
  clb_queue *queue = request->call.stream.queue;
  clb_request limited = *request;
  pipeline job = {.request = &limited, .product = product};
  const int64_t room = clb_room_for_operands(queue, &limited.workspace_ceiling);
  CLB_TRY(clb_plan_blocks(queue->device, product, room, &job.plan));
  clb_status status = take_buffers(&job);
  if (status == CLB_OK) status = take_steps(&job);
  request->served = limited.served;
  for (int i = 0; i < CLB_OPERANDS; i++) {
    for (int copy = 0; copy < 2; copy++) clb_pool_give(queue, job.held[i].buffers[copy]);
  }
  clb_pool_give(queue, job.sums);
  return status;
}

clb_status clb_gemm_streamed(clb_request *request, const clb_streamed *product) {
  clb_mutex *turn = clb_pool_turn(request->call.stream.queue);
  clb_lock(turn);
  const clb_status status = run(request, product);
  clb_unlock(turn);
  return status;
}
