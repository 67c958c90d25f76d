// The steps of a trial as messages, so that another process can carry them out.
#pragma once

#include "database/overrides.h"
#include "tuner/bench.h"

enum { CLB_MAX_FAMILIES = 64, CLB_REPLY_ERROR_SIZE = 1200 };

// What a worker must know to run calls as this process would. Its pointers mean nothing there.
typedef struct {
  clb_any_problem problem;
  clb_device device;
  int operation_index, device_index;
  clb_override overrides[CLB_MAX_FAMILIES];  // in the registry's order; they shape a call's steps
} clb_setting;

typedef struct {
  clb_choice choice;
  double to_beat;   // a choice that is far slower gets fewer timings; may be infinite
  double estimate;  // if not zero, the choice was timed so before, and gets just one more timing
  double patience;  // if not zero, shortens the usual time limit for compiling to this
} clb_job;

typedef enum {
  CLB_OPEN,     // makes the operands
  CLB_PREPARE,  // compiles, while other workers do
  CLB_MEASURE,  // checks and times, with the device to itself
} clb_step;

typedef struct {
  clb_step step;
  clb_setting setting;
  clb_job job;
  int family_index;
} clb_order;

typedef struct {
  clb_status status;
  double seconds;  // of one call, after CLB_MEASURE; infinite after any failure
  bool is_spent;   // the failure may have damaged the process
  char error[CLB_REPLY_ERROR_SIZE];
} clb_reply;

void clb_setting_make(const clb_device *device, const clb_problem *problem, clb_setting *setting);
clb_order clb_order_make(clb_step step, const clb_setting *setting, const clb_job *job);
// A failure with this thread's error message.
clb_reply clb_reply_failure(clb_status status);

// Carries out an order in this process. The bench starts as {0}, and the caller closes it.
clb_reply clb_obey(clb_bench *bench, clb_queue *queue, const clb_order *order);
// All that a worker program does: obeys its parent until that hangs up.
void clb_serve(void);
