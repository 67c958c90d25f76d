#include "blas/dispatch.h"

#include "blas/proof.h"
#include "families/operation.h"
#include "families/split_k.h"
#include "runtime/rates.h"

enum {
  SPARE_WORKSPACE = 256 << 20,
  PANEL_STEP = 256,  // cuts fall on multiples of this where they can, to keep tiles whole
  LEAST_SIDE = 16,   // panels shrink no further, whatever they need
  TINY_SIDE = 256,
};

static clb_status solve(clb_request *request, const clb_problem *problem, int64_t limit);

static int64_t bytes_of(clb_view view) {
  view = clb_view_distinct(view);
  const int64_t beyond_any_device = (int64_t)1 << 56;  // a band's view may be larger still
  return clb_min(clb_view_size(&view), beyond_any_device) * (int64_t)clb_dtype_size(view.dtype);
}

int64_t clb_workspace_limit(const clb_device *device, const clb_problem *problem) {
  const int64_t operands = bytes_of(problem->a) + bytes_of(problem->b) + bytes_of(problem->c);
  return clb_min(operands + SPARE_WORKSPACE,
                 clb_min(device->global_bytes / 8, device->max_buffer_bytes));
}

static bool is_tiny(const clb_problem *problem) {
  const clb_view *c = &problem->c;
  return clb_max(clb_max(c->rows, c->cols), problem->a.cols) <= TINY_SIDE && c->batch == 1;
}

static double seconds_of(const clb_device *device, const clb_problem *problem) {
  const clb_operation_traits *traits = clb_operations[problem->operation];
  const clb_structure *is = &problem->structure;
  clb_view a = problem->a;
  if (is->storage == CLB_BAND) a.rows = clb_min(a.rows, is->below + 1 + is->above);
  const int64_t bytes =
      is_tiny(problem) ? 0 : bytes_of(a) + bytes_of(problem->b) + bytes_of(problem->c);
  const double flops = traits->counts_flops ? traits->work(problem) : 0;
  return clb_estimate_seconds(device, a.dtype, flops, (double)bytes);
}

static clb_status run(clb_call *call, const clb_problem *problem, const clb_choice *choice) {
  const int kept = call->stream.temporary_count;
  const clb_status status = choice->family->run(call, problem, choice->parameters.values);
  clb_release_temporaries(&call->stream, kept);
  return status;
}

// A family's own steps need no workspace, so they are neither planned nor cut.
static clb_status skip_step(clb_call *call, const clb_problem *problem) {
  (void)call, (void)problem;
  return CLB_OK;
}

static int64_t planned_workspace(const clb_call *call, const clb_problem *problem,
                                 const clb_choice *choice) {
  clb_call plan = {.stream = {.queue = call->stream.queue, .mode = CLB_PLAN},
                   .delegate = skip_step};
  (void)run(&plan, problem, choice);
  return plan.stream.peak_workspace_bytes;
}

static int64_t first_half(int64_t length) {
  const int64_t half = clb_ceil_div(length, 2);
  return length > PANEL_STEP ? clb_round_up(half, PANEL_STEP) : half;
}

typedef enum { CUT_NOTHING, CUT_BATCH, CUT_M, CUT_N, CUT_K } cut;

// Cutting k packs nothing twice, so it goes first among equals. But a 16-bit c must not be rounded
// between panels, and its sums get a temporary only once they are few.
static cut choose_cut(const clb_problem *problem, int64_t room) {
  const clb_view *c = &problem->c;
  if (c->batch > 1) return CUT_BATCH;
  if (problem->operation == CLB_CONVOLUTION) return c->rows > LEAST_SIDE ? CUT_M : CUT_NOTHING;
  if (problem->operation == CLB_INVERT) return c->cols > LEAST_SIDE ? CUT_N : CUT_NOTHING;
  const int64_t side = clb_max(c->rows, c->cols);
  const bool are_few =
      side <= PANEL_STEP && 2 * clb_view_size(c) * clb_number_size(problem) < room / 2;
  const bool can_cut_k =
      problem->operation == CLB_GEMM && (!clb_dtype_is_16_bit(c->dtype) || are_few);
  if (can_cut_k && problem->a.cols > LEAST_SIDE && problem->a.cols >= side) return CUT_K;
  return side <= LEAST_SIDE ? CUT_NOTHING : c->rows >= c->cols ? CUT_M : CUT_N;
}

// A copy that only writes zeros has an empty input, which stays so.
static clb_problem panel(clb_problem problem, cut axis, int64_t first, int64_t count) {
  if (axis == CUT_BATCH) {
    problem.a = clb_view_batches(problem.a, first, count);
    problem.b = clb_view_batches(problem.b, first, count);
    problem.c = clb_view_batches(problem.c, first, count);
  } else if (axis == CUT_M) {
    problem.a = clb_view_rows(problem.a, first, clb_min(count, problem.a.rows));
    problem.c = clb_view_rows(problem.c, first, count);
  } else if (axis == CUT_N) {
    clb_view *input = problem.operation == CLB_COPY ? &problem.a : &problem.b;
    *input = clb_view_cols(*input, first, clb_min(count, input->cols));
    problem.c = clb_view_cols(problem.c, first, count);
  } else {
    problem.a = clb_view_cols(problem.a, first, count);
    problem.b = clb_view_rows(problem.b, first, count);
    if (first > 0) problem.beta = (clb_scalar){1, 0};
  }
  return problem;
}

static clb_status solve_in_slices(clb_request *request, const clb_problem *whole, int64_t limit) {
  clb_stream *stream = &request->call.stream;
  const int kept = stream->temporary_count;
  clb_problem sliced;
  clb_status status = clb_slices_begin(&request->call, whole, 2, &sliced);
  const int64_t k = whole->a.cols;
  const int64_t edges[] = {0, first_half(k), k};
  for (int i = 0; i < 2 && status == CLB_OK; i++) {
    clb_problem half = panel(sliced, CUT_K, edges[i], edges[i + 1] - edges[i]);
    half.beta = sliced.beta;
    half.c = clb_view_batches(sliced.c, i, 1);
    status = solve(request, &half, limit);
  }
  if (status == CLB_OK) status = clb_slices_end(&request->call, whole, &sliced);
  clb_release_temporaries(stream, kept);
  return status;
}

static clb_status solve_halves(clb_request *request, const clb_problem *problem, cut axis,
                               int64_t limit) {
  const clb_view *c = &problem->c;
  if (axis == CUT_K && clb_dtype_is_16_bit(c->dtype)) {
    return solve_in_slices(request, problem, limit);
  }
  const int64_t lengths[] = {
      [CUT_BATCH] = c->batch, [CUT_M] = c->rows, [CUT_N] = c->cols, [CUT_K] = problem->a.cols};
  const int64_t half = first_half(lengths[axis]);
  const clb_problem first = panel(*problem, axis, 0, half);
  const clb_problem second = panel(*problem, axis, half, lengths[axis] - half);
  CLB_TRY(solve(request, &first, limit));
  return solve(request, &second, limit);
}

// Kernels count rows, columns and work-groups in 32 bits.
static bool is_too_long(const clb_problem *problem) {
  if (!clb_operation_is_basic(problem->operation)) return false;
  const clb_view *c = &problem->c;
  const int64_t k = problem->operation == CLB_GEMM ? problem->a.cols : 1;
  return clb_max(clb_max(c->rows, c->cols), clb_max(c->batch, k)) > CLB_MAX_SIDE;
}

// A tiny product's workspace stays far below the spare, so it is not worth the time of a plan.
static bool fits(const clb_call *call, const clb_problem *problem, const clb_choice *choice,
                 int64_t room) {
  if (is_tiny(problem) && room >= SPARE_WORKSPACE) return true;
  return planned_workspace(call, problem, choice) <= room;
}

static bool is_product(const clb_problem *problem) {
  return problem->operation == CLB_GEMM ||
         (problem->operation == CLB_GEMV && !clb_is_structured_gemv(problem));
}

// The other operations take one pass over their operands, and cannot be cut.
static bool is_too_slow(const clb_device *device, const clb_problem *problem, double seconds) {
  const bool can_cut = is_product(problem) || clb_operations[problem->operation]->counts_flops;
  return can_cut && seconds > clb_longest_launch(device);
}

// A cut would lose the triangle.
static bool takes_offer(const clb_call *call, const clb_problem *problem, const clb_choice *choice,
                        int64_t limit) {
  const clb_device *device = call->stream.queue->device;
  return choice->family->accepts && choice->family->accepts(problem) &&
         !is_too_slow(device, problem, seconds_of(device, problem)) &&
         fits(call, problem, choice, limit - call->stream.workspace_bytes);
}

// Where the choice needs a cut, it sets *axis and leaves c alone.
static clb_status attempt(clb_request *request, const clb_problem *problem,
                          const clb_choice *choice, int64_t limit, cut *axis) {
  clb_call *call = &request->call;
  const clb_device *device = call->stream.queue->device;
  const int64_t room = limit - call->stream.workspace_bytes;
  const double seconds = seconds_of(device, problem);
  const bool is_too_large = is_too_long(problem) || is_too_slow(device, problem, seconds) ||
                            (is_product(problem) && !fits(call, problem, choice, room));
  *axis = is_too_large ? choose_cut(problem, room) : CUT_NOTHING;
  if (*axis != CUT_NOTHING) return CLB_OK;
  if (choice->family->is_vendor && !request->forced) {
    CLB_TRY(clb_prove(&call->stream, problem, choice));
  }
  const clb_status status = run(call, problem, choice);
  // Devices with 32-bit addresses, and AMD's GPUs, refuse a launch of 2^32 work-items.
  const bool can_cut = is_product(problem) ? !clb_is_offer(problem)
                                           : problem->operation == CLB_COPY && problem->c.batch > 1;
  if (status == CL_INVALID_GLOBAL_WORK_SIZE && can_cut) *axis = choose_cut(problem, room);
  return status == CLB_OK ? clb_stream_add_seconds(&call->stream, seconds) : status;
}

// A family writes c in its last launch only, so after a fault another can start afresh. But a solve
// writes as it goes, perhaps over its input.
static bool can_start_afresh(const clb_problem *problem, bool has_launched) {
  return problem->operation != CLB_TRSV || !has_launched;
}

static clb_status solve(clb_request *request, const clb_problem *problem, int64_t limit) {
  const clb_device *device = request->call.stream.queue->device;
  const clb_choice *forced = request->forced;
  if (forced && forced->family->operation != problem->operation) forced = NULL;
  clb_status (*choose)(const clb_device *, const clb_problem *, clb_choice *) = clb_choose;
  for (;;) {
    clb_choice choice;
    if (forced) {
      choice = *forced;
    } else {
      CLB_TRY(choose(device, problem, &choice));
    }
    if (clb_is_offer(problem) && !takes_offer(&request->call, problem, &choice, limit)) {
      request->served = (clb_choice){0};
      return CLB_OK;
    }
    cut axis = CUT_NOTHING;
    const int64_t launched = request->call.stream.launched;
    const clb_status status = attempt(request, problem, &choice, limit, &axis);
    if (axis != CUT_NOTHING) return solve_halves(request, problem, axis, limit);
    request->served = choice;
    if (forced || !can_start_afresh(problem, request->call.stream.launched > launched))
      return status;
    if (status == CLB_NO_MEMORY && choice.family->is_vendor) {
      choose = clb_choose_without_vendors;  // which need no room for a proof, and less for packing
    } else if (clb_is_kernel_fault(status)) {
      const int group_limit = status == CLB_GROUP_TOO_LARGE ? request->call.stream.group_limit : 0;
      request->call.stream.group_limit = 0;
      clb_choice_reject(device, problem, &choice, group_limit);
    } else {
      return status;
    }
  }
}

static clb_status solve_step(clb_call *call, const clb_problem *problem) {
  clb_request *request = (clb_request *)call;  // the call is its first member
  return solve(request, problem, request->step_ceiling);
}

clb_status clb_dispatch(clb_request *request, const clb_problem *problem) {
  clb_stream *stream = &request->call.stream;
  request->call.delegate = solve_step;
  int64_t limit = request->workspace_ceiling;
  if (!limit) limit = stream->workspace_bytes + clb_workspace_limit(stream->queue->device, problem);
  request->step_ceiling = limit;
  const clb_status status = solve(request, problem, limit);
  // No kernel is left. The driver may only have lacked resources, so the next call tries anew.
  if (status == CL_BUILD_PROGRAM_FAILURE && !request->forced) clb_choices_forget();
  return status == CLB_OK ? clb_flush(stream) : status;
}
