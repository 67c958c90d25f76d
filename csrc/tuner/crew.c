#include "tuner/crew.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/system/process.h"
#include "tuner/field.h"

enum {
  USUAL_MOST_WORKERS = 14,
  MOST_OPENING = 4,  // drivers open a device for one process at a time
  MOST_FALSE_STARTS = 3,
  MOST_WORDS = 8,
  DRIVER_BYTES = 512 << 20,  // about what a context takes
};

// Time limits are these, plus the time of a few very slow calls.
static const double base_limits[] = {[CLB_OPEN] = 120, [CLB_PREPARE] = 20, [CLB_MEASURE] = 3};
static const double slowest_ratio = 100;       // to the best call so far
static const double slowest_unit_rate = 0.02;  // without one: GFLOP/s or GB/s of a compute unit
static const double burial_seconds = 0.25;

typedef enum { ABSENT, IDLE, BUSY, AWAITS_DEVICE } phase;

typedef struct {
  phase phase;
  clb_process process;
  int setting_number;  // of the operands that it has, or is making
  clb_step step;
  clb_job job;
  bool is_abandoned;
  double started, deadline;  // of the step
  double cost;
} worker;

struct clb_crew {
  char *command[MOST_WORDS + 1];  // empty for the crew of one
  int size_asked;
  double time_limit;

  clb_setting setting;
  int setting_number;
  int size;
  int false_starts;
  worker workers[CLB_MAX_CHILDREN];
  worker *chosen;  // for the next job

  clb_queue *own_queue;
  clb_bench own_bench;
};

static clb_status make(clb_crew **crew) {
  *crew = calloc(1, sizeof **crew);
  return *crew ? CLB_OK : clb_fail(CLB_NO_MEMORY, "no memory for the tuner's workers");
}

clb_status clb_crew_of_processes(const char *const *command, int size, double time_limit,
                                 clb_crew **crew) {
  CLB_TRY(make(crew));
  (*crew)->size_asked = (int)clb_min(size, CLB_MAX_CHILDREN);
  (*crew)->time_limit = time_limit;
  for (int i = 0; i < MOST_WORDS && command[i]; i++) {
    (*crew)->command[i] = strdup(command[i]);
    if ((*crew)->command[i]) continue;
    clb_crew_free(*crew);
    return clb_fail(CLB_NO_MEMORY, "no memory for the workers' command");
  }
  return CLB_OK;
}

clb_status clb_crew_of_one(clb_queue *queue, clb_crew **crew) {
  CLB_TRY(make(crew));
  (*crew)->own_queue = queue;
  (*crew)->size_asked = 1;
  return CLB_OK;
}

static bool is_timing(const worker *each) {
  return each->phase == BUSY && each->step == CLB_MEASURE;
}

// On a CPU, the compilers would take the cores of the kernel that is being timed.
static void pause_others(clb_crew *crew, const worker *timer, bool pauses) {
  if (crew->setting.device.type != CLB_CPU) return;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    if (each == timer || each->phase != BUSY) continue;
    clb_process_pause(each->process, pauses);
    if (!pauses) each->deadline += clb_seconds() - fmax(timer->started, each->started);
  }
}

static void dismiss(worker *leaver, double patience) {
  clb_process_end(&leaver->process, patience);
  *leaver = (worker){0};
}

static void dismiss_from(clb_crew *crew, int first) {
  const double deadline = clb_seconds() + burial_seconds;
  for (int i = first; i < CLB_MAX_CHILDREN; i++) clb_process_kill(crew->workers[i].process);
  for (int i = first; i < CLB_MAX_CHILDREN; i++) {
    dismiss(&crew->workers[i], deadline - clb_seconds());
  }
}

void clb_crew_free(clb_crew *crew) {
  for (int i = 0; i < MOST_WORDS; i++) free(crew->command[i]);
  dismiss_from(crew, 0);
  clb_bench_close(&crew->own_bench);
  free(crew);
}

// Each worker has operands and a workspace of its own. Together they leave half the memory free.
static int suitable_size(const clb_device *device, const clb_problem *problem) {
  const double operands = clb_operand_bytes(problem);
  const double fitting = (double)device->global_bytes / 2 / (2 * operands + DRIVER_BYTES);
  return (int)clb_clamp((int64_t)fitting, 1, clb_min(clb_processor_count(), USUAL_MOST_WORKERS));
}

// Compiling takes most of a trial, and takes longest for the unrolled kernels of products.
double clb_crew_pace(const clb_device *device, const clb_problem *problem, int size) {
  const double compiling = problem->operation->flops ? 2 : 0.5;
  const int workers = size ? size : suitable_size(device, problem);
  return compiling / (double)clb_min(workers, clb_processor_count());
}

void clb_crew_begin(clb_crew *crew, const clb_device *device, const clb_problem *problem) {
  clb_setting_make(device, problem, &crew->setting);
  crew->setting_number++;
  crew->false_starts = 0;
  crew->size = crew->size_asked ? crew->size_asked : suitable_size(device, problem);
  dismiss_from(crew, crew->size);
}

static double time_limit(const clb_crew *crew, const worker *doer) {
  if (doer->step == CLB_OPEN) return base_limits[CLB_OPEN];
  if (crew->time_limit > 0) return crew->time_limit;
  const clb_setting *setting = &crew->setting;
  const clb_job *job = &doer->job;
  const double base = fmin(base_limits[doer->step], job->patience > 0 ? job->patience : INFINITY);
  const double known = job->estimate > 0 ? job->estimate : job->to_beat;
  if (isfinite(known)) return base + slowest_ratio * known;
  const double slowest_rate = slowest_unit_rate * setting->device.compute_units;
  return base + clb_problem_work(&setting->problem.base) / slowest_rate;
}

// If the worker has died, the next wait finds that out.
static void start_step(clb_crew *crew, worker *doer, clb_step step) {
  doer->phase = BUSY;
  doer->step = step;
  doer->started = clb_seconds();
  doer->deadline = doer->started + time_limit(crew, doer);
  if (!doer->process.id) return;
  if (step == CLB_MEASURE) pause_others(crew, doer, true);
  const clb_order order = clb_order_make(step, &crew->setting, &doer->job);
  (void)clb_process_send(doer->process, &order, sizeof order);
}

static bool is_current(const clb_crew *crew, const worker *each) {
  return each->phase != ABSENT && each->setting_number == crew->setting_number;
}

static bool is_opening(const worker *each) {
  return each->phase == BUSY && each->step == CLB_OPEN;
}

static worker *find_free(clb_crew *crew) {
  worker *found = NULL;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    if (each->phase != IDLE || !is_current(crew, each)) continue;
    if (!found || each == crew->chosen) found = each;
  }
  return found;
}

// Returns whether it found one. One that is running already is ready sooner than a new one, which
// the next wait starts.
static bool enlist(clb_crew *crew, int64_t wanted) {
  int opening = 0;
  int staff = 0;
  worker *recruit = NULL;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    opening += is_opening(each);
    if (is_current(crew, each)) {
      staff += !each->is_abandoned;
    } else if (each->phase == IDLE || (each->phase == ABSENT && !recruit)) {
      recruit = each;
    }
  }
  if (!recruit || staff >= wanted) return false;
  const bool may_start =
      opening < MOST_OPENING && (crew->false_starts < MOST_FALSE_STARTS || !staff);
  if (recruit->phase == ABSENT && !may_start) return false;
  recruit->setting_number = crew->setting_number;
  start_step(crew, recruit, CLB_OPEN);
  return true;
}

bool clb_crew_has_room(clb_crew *crew, int64_t wanted) {
  worker *found = find_free(crew);
  if (found) crew->chosen = found;
  while (!found && enlist(crew, wanted)) continue;
  return found != NULL;
}

void clb_crew_give(clb_crew *crew, const clb_job *job) {
  worker *doer = crew->chosen;
  doer->job = *job;
  doer->cost = 0;
  start_step(crew, doer, CLB_PREPARE);
}

// To the worker that has waited longest.
static void grant_device(clb_crew *crew) {
  worker *next = NULL;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    if (is_timing(each)) return;
    if (each->phase == AWAITS_DEVICE && (!next || each->started < next->started)) next = each;
  }
  if (next) start_step(crew, next, CLB_MEASURE);
}

static clb_reply fatal(clb_status status) {
  clb_reply reply = clb_reply_failure(status);
  reply.is_spent = true;
  return reply;
}

static clb_reply receive(worker *sender) {
  clb_reply reply;
  if (clb_process_receive(sender->process, &reply, sizeof reply)) return reply;
  clb_process_end(&sender->process, burial_seconds);
  return fatal(clb_fail(CL_DEVICE_NOT_AVAILABLE, "the worker crashed (%s)", clb_last_error()));
}

// Returns one that could not be started, or NULL.
static worker *start_processes(clb_crew *crew, clb_reply *reply) {
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    if (each->phase != BUSY || each->process.id) continue;
    const clb_status status = clb_process_start((const char *const *)crew->command, &each->process);
    if (status != CLB_OK) {
      *reply = fatal(status);
      return each;
    }
    start_step(crew, each, CLB_OPEN);
  }
  return NULL;
}

static worker *find_late(clb_crew *crew) {
  worker *late = NULL;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    const bool is_late = each->phase == BUSY && clb_seconds() > each->deadline;
    if (is_timing(each)) return is_late ? each : NULL;  // the others may be paused
    if (is_late) late = each;
  }
  return late;
}

// Returns the worker that has ended a step in any way, or NULL.
static worker *hear_from_processes(clb_crew *crew, double seconds, clb_reply *reply) {
  worker *sender = start_processes(crew, reply);
  if (sender) return sender;
  clb_process processes[CLB_MAX_CHILDREN];
  for (int i = 0; i < crew->size; i++) processes[i] = crew->workers[i].process;
  const int index = clb_process_await(processes, crew->size, seconds);
  sender = index >= 0 ? &crew->workers[index] : find_late(crew);
  if (!sender) return NULL;
  *reply = index >= 0 ? receive(sender)
                      : fatal(clb_fail(CL_DEVICE_NOT_AVAILABLE, "timed out after %.3g s",
                                       time_limit(crew, sender)));
  return sender;
}

static worker *work_alone(clb_crew *crew, clb_reply *reply) {
  worker *self = crew->workers;
  if (self->phase != BUSY) return NULL;
  const clb_order order = clb_order_make(self->step, &crew->setting, &self->job);
  *reply = clb_obey(&crew->own_bench, crew->own_queue, &order);
  return self;
}

// The device may have no room for another worker. Those that it has taken then do the work.
static clb_status cope_without(clb_crew *crew, const clb_reply *reply) {
  int working = 0;
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    working += is_current(crew, each) && !is_opening(each);
  }
  const bool has_crashed = reply->status == CL_DEVICE_NOT_AVAILABLE;
  crew->false_starts += has_crashed ? 1 : MOST_FALSE_STARTS;
  if (working > 0 || crew->false_starts < MOST_FALSE_STARTS) return CLB_OK;
  return clb_fail(reply->status, "%s%s", has_crashed ? "the trials could not begin: " : "",
                  reply->error);
}

static clb_status end_step(clb_crew *crew, worker *doer, const clb_reply *reply,
                           clb_outcome *outcome) {
  const bool has_failed = reply->status != CLB_OK;
  const bool had_job = doer->phase != IDLE && !is_opening(doer) && !doer->is_abandoned;
  const bool is_false_start = has_failed && is_opening(doer) && is_current(crew, doer);
  if (is_timing(doer)) pause_others(crew, doer, false);
  doer->cost += clb_seconds() - doer->started;
  doer->is_abandoned = false;
  doer->phase = had_job && !has_failed && doer->step == CLB_PREPARE ? AWAITS_DEVICE : IDLE;
  if (had_job && doer->phase == IDLE)
    *outcome = (clb_outcome){doer->job.choice, *reply, doer->cost};
  if (reply->is_spent || is_false_start) dismiss(doer, 0);
  return is_false_start ? cope_without(crew, reply) : CLB_OK;
}

clb_status clb_crew_wait(clb_crew *crew, double seconds, clb_outcome *outcome) {
  outcome->choice.family = NULL;
  clb_reply reply;
  worker *doer =
      crew->own_queue ? work_alone(crew, &reply) : hear_from_processes(crew, seconds, &reply);
  if (doer) CLB_TRY(end_step(crew, doer, &reply, outcome));
  grant_device(crew);
  return CLB_OK;
}

// A GPU's workers are slow to start, and harmless while they compile, so they may finish that.
void clb_crew_abandon(clb_crew *crew) {
  for (worker *each = crew->workers; each < crew->workers + crew->size; each++) {
    if (each->phase == AWAITS_DEVICE) each->phase = IDLE;
    if (each->phase != BUSY) continue;
    if (crew->own_queue || crew->setting.device.type == CLB_CPU || is_timing(each)) {
      dismiss(each, 0);
    } else {
      each->is_abandoned = each->step == CLB_PREPARE;
    }
  }
}
