#include "tuner/worker.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

#include "database/memo.h"
#include "runtime/call/queues.h"
#include "runtime/system/process.h"

static int index_of(const clb_device *device) {
  clb_device *const *devices = NULL;
  int count = 0;
  if (clb_devices(&devices, &count) != CLB_OK) return -1;
  while (count > 0 && devices[count - 1]->id != device->id) count--;
  return count - 1;
}

void clb_setting_make(const clb_device *device, const clb_problem *problem, clb_setting *setting) {
  *setting = (clb_setting){.device = *device, .device_index = index_of(device)};
  clb_problem_copy(problem, &setting->problem);
  while (clb_operations[setting->operation_index] != problem->operation) setting->operation_index++;
  clb_lock(&clb_database_lock);
  for (int i = 0; clb_families[i]; i++) {
    assert(i < CLB_MAX_FAMILIES);
    const clb_override *override =
        clb_override_find(device, clb_families[i], clb_dtype_of(problem));
    if (override) setting->overrides[i] = *override;
  }
  clb_unlock(&clb_database_lock);
}

clb_order clb_order_make(clb_step step, const clb_setting *setting, const clb_job *job) {
  clb_order order = {.step = step, .setting = *setting, .job = *job};
  for (int i = 0; clb_families[i]; i++) {
    if (clb_families[i] == job->choice.family) order.family_index = i;
  }
  return order;
}

clb_reply clb_reply_failure(clb_status status) {
  clb_reply reply = {.status = status, .seconds = INFINITY};
  (void)snprintf(reply.error, sizeof reply.error, "%s", clb_last_error());
  return reply;
}

static clb_status take_step(clb_bench *bench, clb_queue *queue, const clb_order *order,
                            double *seconds) {
  if (order->step == CLB_OPEN) {
    clb_bench_close(bench);
    clb_any_problem problem = order->setting.problem;
    problem.base.operation = clb_operations[order->setting.operation_index];
    return clb_bench_open(bench, queue, &problem.base);
  }
  clb_job job = order->job;
  job.choice.family = clb_families[order->family_index];
  if (order->step == CLB_PREPARE) return clb_bench_prepare(bench, &job.choice);
  *seconds = job.estimate;
  return job.estimate > 0 ? clb_bench_time_again(bench, &job.choice, seconds)
                          : clb_bench_try(bench, &job.choice, job.to_beat, seconds);
}

clb_reply clb_obey(clb_bench *bench, clb_queue *queue, const clb_order *order) {
  clb_reply reply = {0};
  const clb_status status = take_step(bench, queue, order, &reply.seconds);
  if (status == CLB_OK) return reply;
  reply = clb_reply_failure(status);
  // A wrong kernel may have written anywhere, and a fault can leave a driver refusing all work.
  reply.is_spent =
      order->step == CLB_OPEN || clb_bench_restore(bench) != CLB_OK || status == CLB_WRONG_RESULT;
  return reply;
}

// The parent's device may be a twin, with facts of its own.
static clb_status open_queue(const clb_setting *setting, clb_queue **queue) {
  clb_device *const *devices = NULL;
  int count = 0;
  CLB_TRY(clb_devices(&devices, &count));
  if (setting->device_index < 0 || setting->device_index >= count) {
    return clb_fail(CL_DEVICE_NOT_FOUND, "a worker process cannot find %s", setting->device.name);
  }
  clb_device *twin = NULL;
  CLB_TRY(clb_device_twin(devices[setting->device_index], &twin));
  *twin = setting->device;
  twin->id = devices[setting->device_index]->id;
  twin->queue = NULL;
  return clb_device_queue(twin, queue);
}

static clb_status adopt(const clb_setting *setting, clb_queue **queue) {
  if (!*queue) CLB_TRY(open_queue(setting, queue));
  clb_overrides_clear();
  for (int i = 0; clb_families[i]; i++) {
    clb_override override = setting->overrides[i];
    if (override.serial == 0) continue;
    override.device = (*queue)->device;
    override.family = clb_families[i];
    CLB_TRY(clb_override_set(override));
  }
  return CLB_OK;
}

void clb_serve(void) {
  const clb_process parent = clb_process_parent();
  clb_queue *queue = NULL;
  clb_bench bench = {0};
  for (clb_order order; clb_process_receive(parent, &order, sizeof order);) {
    const clb_status status = order.step == CLB_OPEN ? adopt(&order.setting, &queue) : CLB_OK;
    const clb_reply reply =
        status == CLB_OK ? clb_obey(&bench, queue, &order) : clb_reply_failure(status);
    if (!clb_process_send(parent, &reply, sizeof reply)) break;
  }
  clb_bench_close(&bench);
}
