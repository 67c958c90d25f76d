// The context of one call of a routine, from the interface down to its launches.
#pragma once

#include "runtime/device/view.h"
#include "runtime/queue/queue.h"

enum { CLB_MAX_PARAMETERS = 16, CLB_MAX_TEMPORARIES = 16 };

// In the order of a family's table; the rest are zero.
typedef struct {
  int values[CLB_MAX_PARAMETERS];
} clb_parameters;

// Where parameters come from, in order of precedence.
typedef enum {
  CLB_FROM_OVERRIDE,
  CLB_FROM_SAVED,
  CLB_FROM_DEVICE,
  CLB_FROM_ARCHITECTURE,
  CLB_FROM_VENDOR,
  CLB_FROM_TYPE,  // a shipped row for every device of a type, or for every device
  CLB_FROM_LIMITS,
} clb_source;

typedef struct {
  const struct clb_family *family;
  clb_parameters parameters;
  clb_source source;
  bool is_asked_for;  // the user chose the family too: by a pin, or by a saved row that chooses
} clb_choice;

typedef enum {
  CLB_RUN,
  CLB_COMPILE,  // builds the kernels; allocates and runs nothing
  CLB_PLAN,     // touches no driver
} clb_mode;

typedef struct {
  clb_buffer buffer;
  int64_t counted_bytes;  // as asked for, so that how work is cut never depends on the pool
} clb_temporary;

struct clb_kernel;

// An ordinary call sets the queue, and leaves the rest zero.
typedef struct {
  clb_queue *queue;
  clb_mode mode;
  const clb_choice *forced;  // serves its operation, or the call fails
  bool avoids_vendors;       // leaves out the families that need a self-test
  bool is_trial;             // its programs are not worth keeping
  bool is_rehearsal;  // a plan that real work will follow, and that so runs a family's trials
  // The caller is going to wait, so the host keeps pace with the device. An interruption then
  // leaves little to wait for.
  bool is_paced;
  // If set, sees each launch, in every mode.
  void (*observe)(void *observer, const struct clb_kernel *kernel);
  void *observer;
  // If set, the latest launch's event is kept for clb_call_end, which then needs no marker. The
  // work must end with a launch, if it has any.
  bool keeps_event;
  // If set, serves one temporary of just its size. It is not divided among several, since new
  // sub-buffers cost NVIDIA's driver a millisecond for each megabyte.
  clb_buffer given_workspace;
  int64_t workspace_ceiling;  // if not zero, problems are cut so that the call holds no more

  // What the call has done.
  clb_choice served;   // for the routine's main problem; no family if there was none
  int64_t launched;    // kernels that the driver has taken
  double seconds;      // that they are estimated to take
  bool has_written;    // part of the output, so that no other family can start afresh
  bool lacked_memory;  // and so may have taken a slower way, which is not to be replayed
  cl_event last_launch;
  int group_limit;  // see clb_launch
  int temporary_count;
  clb_temporary temporaries[CLB_MAX_TEMPORARIES];
  int64_t workspace_bytes, peak_workspace_bytes, largest_temporary;
} clb_call;
