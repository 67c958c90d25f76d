#include "dispatch/dispatch.h"

#include <math.h>

#include "database/choice.h"
#include "runtime/device/rates.h"
#include "runtime/device/units.h"

enum { SPARE_WORKSPACE = 256 << 20, TINY_SIDE = 256, WIDEST_PADDING = 128 };

// A problem on its way, and how it turned out.
typedef struct {
  const clb_problem *problem;
  bool must_be_accepted;  // see clb_try_dispatch
  bool is_declined;
  bool is_cut;
} task;

// The residues of an emulated float64 product take several times their operands' room.
int64_t clb_workspace_limit(const clb_device *device, const clb_problem *problem) {
  const bool may_emulate = clb_dtype_real(clb_dtype_of(problem)) == CLB_FLOAT64 &&
                           problem->math != CLB_MATH_IEEE && clb_units_of(device) != CLB_NO_UNITS;
  const int64_t most = clb_min(device->global_bytes / 8, device->max_buffer_bytes);
  const double wanted = (may_emulate ? 4 : 1) * clb_operand_bytes(problem) + SPARE_WORKSPACE;
  return wanted < (double)most ? (int64_t)wanted : most;
}

static int64_t room_of(const clb_call *call) {
  return call->workspace_ceiling - call->workspace_bytes;
}

// Its bytes and its workspace are too few to be worth counting.
static bool is_tiny(const clb_shape *shape) {
  return clb_max(clb_max(shape->m, shape->n), shape->k) <= TINY_SIDE && shape->batch == 1;
}

static double seconds_of(const clb_device *device, const clb_problem *problem,
                         const clb_shape *shape) {
  const clb_operation *operation = problem->operation;
  return clb_estimate_seconds(device, clb_dtype_of(problem),
                              operation->flops ? operation->flops(problem) : 0,
                              is_tiny(shape) ? 0 : operation->bytes(problem));
}

static clb_status run(clb_call *call, const clb_problem *problem, const clb_choice *choice) {
  const int kept = call->temporary_count;
  const clb_status status = choice->family->run(call, problem, choice->parameters.values);
  clb_release_temporaries(call, kept);
  return status;
}

// Of the operands, if each were padded to whole tiles or written out for every member of its batch.
static double bytes_at_most(const clb_problem *problem, const clb_shape *shape) {
  const double m = (double)(shape->m + WIDEST_PADDING);
  const double n = (double)(shape->n + WIDEST_PADDING);
  const double k = (double)(shape->k + WIDEST_PADDING);
  const double size = fmax((double)clb_dtype_size(clb_dtype_of(problem)),
                           (double)clb_dtype_size(clb_output_of(problem)->dtype));
  double given = 0;  // a window's stride can leave most of the images out of n and k
  const clb_view *input = NULL;
  for (int i = 0; (input = clb_input_of(problem, i)); i++) given += clb_view_bytes(input);
  return fmax(given, (m * k + k * n + m * n) * (double)shape->batch * size);
}

// Planning is a third of the host's work, which sets the pace of a small product. Shipped
// parameters need at most four times its operands.
static bool surely_fits(const clb_problem *problem, const clb_shape *shape,
                        const clb_choice *choice) {
  return is_tiny(shape) ||
         (choice->source > CLB_FROM_SAVED && 4 * bytes_at_most(problem, shape) <= SPARE_WORKSPACE);
}

static bool fits(const clb_call *call, const clb_problem *problem, const clb_shape *shape,
                 const clb_choice *choice) {
  if (room_of(call) >= SPARE_WORKSPACE && surely_fits(problem, shape, choice)) return true;
  clb_call plan = {.queue = call->queue, .mode = CLB_PLAN, .workspace_ceiling = INT64_MAX};
  (void)run(&plan, problem, choice);
  return plan.peak_workspace_bytes <= room_of(call);
}

static bool is_too_large(const clb_call *call, const task *work, const clb_choice *choice,
                         double *seconds) {
  const clb_device *device = call->queue->device;
  const clb_problem *problem = work->problem;
  const clb_shape shape = clb_shape_of(problem);
  *seconds = seconds_of(device, problem, &shape);
  const bool is_planned =
      work->must_be_accepted || (problem->operation->has_large_workspace && !shape.is_structured);
  return clb_max(clb_max(shape.m, shape.n), clb_max(shape.k, shape.batch)) > CLB_MAX_SIDE ||
         *seconds > clb_longest_launch(device) ||
         (is_planned && !fits(call, problem, &shape, choice));
}

static clb_status solve_halves(clb_call *call, task *work) {
  const clb_operation *operation = work->problem->operation;
  if (!operation->cut) return CLB_OK;
  const int kept = call->temporary_count;
  clb_any_problem halves[2] = {0};
  clb_status status = operation->cut(call, work->problem, room_of(call), halves);
  work->is_cut = status != CLB_OK || halves[0].base.operation;
  for (int i = 0; i < 2 && work->is_cut && status == CLB_OK; i++) {
    status = clb_dispatch_step(call, &halves[i].base);
  }
  if (status == CLB_OK && call->temporary_count > kept) {
    status = operation->join(call, work->problem, halves);
  }
  clb_release_temporaries(call, kept);
  return status;
}

static clb_status attempt(clb_call *call, task *work, const clb_choice *choice) {
  const clb_family *family = choice->family;
  // First of all, so that a family that fails it leaves no mark on how the problem is cut.
  if (family->trials && !call->forced) CLB_TRY(family->trials(call, work->problem, choice));
  double seconds = 0;
  if (work->must_be_accepted) {
    work->is_declined = !family->accepts || !family->accepts(work->problem) ||
                        is_too_large(call, work, choice, &seconds);
    if (work->is_declined) return CLB_OK;
  } else if (is_too_large(call, work, choice, &seconds)) {
    const clb_status status = solve_halves(call, work);
    if (work->is_cut) return status;
  }
  const clb_status status = run(call, work->problem, choice);
  if (status == CLB_OK) return clb_call_add_seconds(call, seconds);
  // Devices with 32-bit addresses, and AMD's GPUs, refuse a launch of 2^32 work-items.
  if (status != CL_INVALID_GLOBAL_WORK_SIZE || work->must_be_accepted) return status;
  const clb_status in_halves = solve_halves(call, work);
  return work->is_cut ? in_halves : status;
}

// After a fault, another family starts afresh unless the output has been written.
static clb_status choose_and_run(clb_call *call, task *work) {
  const clb_device *device = call->queue->device;
  const clb_problem *problem = work->problem;
  const bool is_forced = call->forced && call->forced->family->operation == problem->operation;
  bool avoids_vendors = call->avoids_vendors;
  for (;;) {
    clb_choice choice;
    if (is_forced) {
      choice = *call->forced;
    } else {
      CLB_TRY((avoids_vendors ? clb_choose_without_vendors : clb_choose)(device, problem, &choice));
    }
    const int64_t launched = call->launched;
    call->has_written = false;
    const clb_status status = attempt(call, work, &choice);
    if (work->is_cut || work->is_declined) return status;
    call->served = choice;
    call->has_written |= problem->operation->writes_as_it_goes && call->launched > launched;
    if (is_forced || call->has_written) return status;
    if (status == CLB_NO_MEMORY && choice.family->is_vendor) {
      avoids_vendors = true;  // the others need no self-test, and less room for packing
      call->lacked_memory = true;
    } else if (status == CLB_NO_GAIN && !choice.is_asked_for) {
      clb_choice_pass_over(device, problem, choice.family);
    } else if (clb_is_kernel_fault(status)) {
      const int group_limit = status == CLB_GROUP_TOO_LARGE ? call->group_limit : 0;
      call->group_limit = 0;
      clb_choice_reject(device, problem, &choice, group_limit);
    } else {
      return status;
    }
  }
}

clb_status clb_dispatch_step(clb_call *call, const clb_problem *problem) {
  return choose_and_run(call, &(task){.problem = problem});
}

static clb_status dispatch(clb_call *call, task *work) {
  const int64_t ceiling = call->workspace_ceiling;
  if (!ceiling) {
    call->workspace_ceiling =
        call->workspace_bytes + clb_workspace_limit(call->queue->device, work->problem);
  }
  const clb_status status = choose_and_run(call, work);
  call->workspace_ceiling = ceiling;
  // No kernel is left. The driver may only have lacked resources, so the next call tries anew.
  if (status == CL_BUILD_PROGRAM_FAILURE && !call->forced) clb_choices_forget(true);
  return status == CLB_OK ? clb_flush(call) : status;
}

clb_status clb_dispatch(clb_call *call, const clb_problem *problem) {
  return dispatch(call, &(task){.problem = problem});
}

clb_status clb_try_dispatch(clb_call *call, const clb_problem *problem, bool *is_done) {
  task work = {problem, .must_be_accepted = true};
  const clb_status status = dispatch(call, &work);
  *is_done = !work.is_declined;
  return status;
}

clb_status clb_solve(clb_call *call, clb_problem *problem) {
  call->served = (clb_choice){0};
  CLB_TRY(problem->operation->check(call->queue->device, problem));
  if (clb_view_is_empty(clb_output_of(problem))) return CLB_OK;
  const int kept = call->temporary_count;
  const clb_status status = problem->operation->lower(call, problem);
  clb_release_temporaries(call, kept);
  return status;
}
