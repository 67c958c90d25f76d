#include "runtime/queue/backlog.h"

#include <stdlib.h>

#include "runtime/system/events.h"
#include "runtime/system/integers.h"
#include "runtime/system/system.h"

enum {
  SPAN = 512,  // the host stays within two such spans of commands of the device
  CAPACITY = 4 * SPAN,
  MAX_LOSSES = 16,  // later ones join the last
};

static const double checkpoint_seconds = 0.1;

typedef struct {
  cl_event event;
  int64_t position;
  bool is_checkpoint;
} entry;

typedef struct {
  int64_t first, last;  // positions
  int serial;           // the process's count of losses, with this one
  cl_int code;
} loss;

struct clb_backlog {
  clb_mutex lock;
  _Atomic int watchers;  // of a caller's queue
  _Atomic int64_t position;
  _Atomic int64_t throttled;     // the position at the last throttling
  _Atomic int64_t latest_event;  // the position of that
  _Atomic int64_t completed;     // the position up to which all has been waited for
  double seconds;                // since the last checkpoint
  int64_t oldest, end;           // of the entries, which form a ring
  entry entries[CAPACITY];
  _Atomic int loss_count;
  loss losses[MAX_LOSSES];
  cl_int unreported;
};

static bool (*interrupt_handler)(void);
static _Atomic int losses_in_process;

clb_backlog *clb_backlog_create(void) {
  clb_backlog *backlog = calloc(1, sizeof *backlog);
  if (backlog) clb_mutex_init(&backlog->lock);
  return backlog;
}

void clb_set_interrupt_handler(bool (*is_interrupted)(void)) {
  interrupt_handler = is_interrupted;
}

clb_status clb_check_interrupt(void) {
  if (!interrupt_handler || !interrupt_handler()) return CLB_OK;
  return clb_fail(CLB_INTERRUPTED, "the call was interrupted");
}

static bool is_kept(const clb_queue *queue) {
  return !queue->borrowed || queue->backlog->watchers > 0;
}

static entry *entry_at(clb_backlog *backlog, int64_t index) {
  return &backlog->entries[index % CAPACITY];
}

// The functions from here to `push` need the lock.

// A kernel that was cut short leaves the counters at any value, so they are cleared.
static void record_loss(clb_queue *queue, int64_t position, cl_int code) {
  clb_backlog *backlog = queue->backlog;
  const int count = backlog->loss_count;
  if (count > 0 && position <= backlog->losses[count - 1].last) return;
  if (count < MAX_LOSSES) backlog->losses[backlog->loss_count++] = (loss){position, .code = code};
  loss *latest = &backlog->losses[backlog->loss_count - 1];
  latest->serial = ++losses_in_process;  // first, for clb_backlog_result_position
  latest->last = backlog->position++;    // later results lie beyond it
  backlog->unreported = code;
  queue->has_stale_counters = true;
}

static void forget_oldest(clb_backlog *backlog) {
  clReleaseEvent(entry_at(backlog, backlog->oldest++)->event);
}

// Returns false if the oldest entry's command has not ended.
static bool retire_oldest(clb_queue *queue) {
  clb_backlog *backlog = queue->backlog;
  const entry *oldest = entry_at(backlog, backlog->oldest);
  const cl_int state = clb_event_state(oldest->event);
  if (state > CL_COMPLETE) return false;
  if (state < 0) record_loss(queue, oldest->position, state);
  forget_oldest(backlog);
  return true;
}

static void retire_ended(clb_queue *queue) {
  while (queue->backlog->oldest < queue->backlog->end && retire_oldest(queue)) continue;
}

// Takes over the event. The ring fills up only where nothing has throttled the queue.
static void push(clb_queue *queue, cl_event event, bool is_checkpoint) {
  clb_backlog *backlog = queue->backlog;
  while (backlog->end - backlog->oldest == CAPACITY && !retire_oldest(queue)) {
    if (queue->borrowed) {
      forget_oldest(backlog);
    } else {
      clWaitForEvents(1, &entry_at(backlog, backlog->oldest)->event);
    }
  }
  backlog->latest_event = backlog->position;
  *entry_at(backlog, backlog->end++) = (entry){event, backlog->position, is_checkpoint};
}

void clb_backlog_watch(clb_queue *queue) {
  if (queue->borrowed) queue->backlog->watchers++;
}

// A kept event would keep the caller's queue alive.
void clb_backlog_unwatch(clb_queue *queue) {
  clb_backlog *backlog = queue->backlog;
  if (!queue->borrowed) return;
  clb_lock(&backlog->lock);
  if (--backlog->watchers == 0) {
    while (backlog->oldest < backlog->end) forget_oldest(backlog);
  }
  clb_unlock(&backlog->lock);
}

// An event costs NVIDIA's driver a microsecond, and there a failure shows in every later wait.
bool clb_backlog_wants_event(const clb_queue *queue) {
  return is_kept(queue) && (!queue->device->nvidia_sm ||
                            queue->backlog->position - queue->backlog->latest_event >= SPAN / 2);
}

void clb_backlog_add(clb_queue *queue, cl_event event) {
  clb_backlog *backlog = queue->backlog;
  if (!event) {
    backlog->position++;
    return;
  }
  clb_lock(&backlog->lock);
  backlog->position++;
  if (is_kept(queue)) {
    clRetainEvent(event);
    push(queue, event, false);
  }
  clb_unlock(&backlog->lock);
}

// Without a marker, a wait is merely heard later.
bool clb_backlog_add_seconds(clb_queue *queue, double seconds) {
  clb_backlog *backlog = queue->backlog;
  if (seconds < checkpoint_seconds / CAPACITY) return false;  // the throttle bounds so small ones
  clb_lock(&backlog->lock);
  const bool is_due = is_kept(queue) && (backlog->seconds += seconds) >= checkpoint_seconds;
  cl_event marker = NULL;
  if (is_due && clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &marker) == CL_SUCCESS) {
    backlog->seconds = 0;
    push(queue, marker, true);
  }
  clb_unlock(&backlog->lock);
  return is_due;
}

// Retains the first checkpoint among the entries from *next on, up to a position; else, if
// `takes_any`, the last of them. Moves *next past it.
static entry find_wait(clb_backlog *backlog, int64_t *next, int64_t position, bool takes_any) {
  entry found = {0};
  clb_lock(&backlog->lock);
  *next = clb_max(*next, backlog->oldest);
  for (; *next < backlog->end && !found.is_checkpoint; ++*next) {
    const entry *each = entry_at(backlog, *next);
    if (each->position > position) break;
    if (each->is_checkpoint || takes_any) found = *each;
  }
  if (found.event) clRetainEvent(found.event);
  clb_unlock(&backlog->lock);
  return found;
}

// How the commands have ended is left to clb_backlog_check.
static clb_status await(clb_queue *queue, int64_t position, bool takes_any) {
  int64_t next = 0;
  for (entry due; (due = find_wait(queue->backlog, &next, position, takes_any)).event;) {
    const clb_status status = due.is_checkpoint ? clb_check_interrupt() : CLB_OK;
    if (status == CLB_OK) clWaitForEvents(1, &due.event);
    clReleaseEvent(due.event);
    CLB_TRY(status);
  }
  return CLB_OK;
}

clb_status clb_backlog_await(clb_queue *queue) {
  return await(queue, queue->backlog->position, false);
}

// An interruption ends the wait but not the call, which is then queued whole.
clb_status clb_backlog_throttle(clb_queue *queue) {
  clb_backlog *backlog = queue->backlog;
  if (queue->borrowed || backlog->position - backlog->throttled < SPAN) return CLB_OK;
  backlog->throttled = backlog->position;
  (void)await(queue, backlog->position - SPAN + 1, true);
  return clb_backlog_check(queue);
}

static clb_status refuse_lost(const clb_queue *queue, const char *what, cl_int code) {
  return clb_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                  "%s: the driver of '%s' ended a kernel with error %d, as it does after a fault "
                  "or when a watchdog finds the kernel too slow",
                  what, queue->device->name, code);
}

clb_status clb_backlog_check(clb_queue *queue) {
  clb_backlog *backlog = queue->backlog;
  clb_lock(&backlog->lock);
  retire_ended(queue);
  const cl_int code = backlog->unreported;
  backlog->unreported = CL_SUCCESS;
  clb_unlock(&backlog->lock);
  return code == CL_SUCCESS ? CLB_OK : refuse_lost(queue, "queued work was lost", code);
}

clb_status clb_backlog_complete(clb_queue *queue, int64_t position) {
  queue->backlog->completed = position;
  return clb_backlog_check(queue);
}

bool clb_backlog_is_empty(const clb_queue *queue) {
  return !queue->borrowed && !queue->is_shared &&
         queue->backlog->completed == queue->backlog->position;
}

int64_t clb_backlog_position(const clb_queue *queue) {
  return queue->backlog->position;
}

int clb_loss_count(void) {
  return losses_in_process;
}

int64_t clb_backlog_result_position(const clb_queue *queue, int losses_before) {
  clb_backlog *backlog = queue->backlog;
  int64_t position = backlog->position;
  if (losses_in_process == losses_before) return position;
  clb_lock(&backlog->lock);
  const loss *latest = &backlog->losses[clb_max(backlog->loss_count - 1, 0)];
  if (latest->serial > losses_before) position = latest->last;
  clb_unlock(&backlog->lock);
  return position;
}

clb_status clb_backlog_check_result(const clb_queue *queue, int64_t position) {
  clb_backlog *backlog = queue->backlog;
  if (backlog->loss_count == 0) return CLB_OK;
  cl_int code = CL_SUCCESS;
  clb_lock(&backlog->lock);
  for (const loss *each = backlog->losses; each < backlog->losses + backlog->loss_count; each++) {
    if (each->first <= position && position <= each->last) code = each->code;
  }
  clb_unlock(&backlog->lock);
  if (code == CL_SUCCESS) return CLB_OK;
  return refuse_lost(queue, "an array was lost, and must be made again", code);
}

bool clb_backlog_is_preparing(clb_queue *queue) {
  clb_backlog *backlog = queue->backlog;
  clb_lock(&backlog->lock);
  retire_ended(queue);
  const bool is_preparing = backlog->oldest < backlog->end &&
                            clb_event_state(entry_at(backlog, backlog->oldest)->event) > CL_RUNNING;
  clb_unlock(&backlog->lock);
  return is_preparing;
}
