// The work that a queue has yet to finish, as a list of events.
//
// A command that a driver has ended, as a watchdog does, may show that in its event's status alone.
// Some of the events are checkpoints: the host waits from one to the next, so that it can be
// interrupted.
#pragma once

#include "runtime/queue/queue.h"

typedef struct clb_backlog clb_backlog;

clb_backlog *clb_backlog_create(void);

// A caller's queue may be waiting for the caller, so it is never throttled. Its events are kept
// only between these two, which surround a call that may wait.
void clb_backlog_watch(clb_queue *queue);
void clb_backlog_unwatch(clb_queue *queue);

// Long waits ask the handler whether to give up, with no lock held that a call needs.
void clb_set_interrupt_handler(bool (*is_interrupted)(void));
clb_status clb_check_interrupt(void);

// Whether clb_backlog_add needs the next command's event.
bool clb_backlog_wants_event(const clb_queue *queue);
// Follows each command, with its event or NULL, which it retains.
void clb_backlog_add(clb_queue *queue, cl_event event);
// Adds to the work since the last checkpoint, and returns whether that made another one due.
bool clb_backlog_add_seconds(clb_queue *queue, double seconds);

// Each queued command holds some of the driver's memory, so this waits if there are very many.
clb_status clb_backlog_throttle(clb_queue *queue);
// Waits for the checkpoints, after which little work is left. It can be interrupted.
clb_status clb_backlog_await(clb_queue *queue);
// Follows every wait. Fails, once, if a command has been ended.
clb_status clb_backlog_check(clb_queue *queue);
// The same, after a wait for all the commands up to a position.
clb_status clb_backlog_complete(clb_queue *queue, int64_t position);
// False too if others may have queued work.
bool clb_backlog_is_empty(const clb_queue *queue);

// The count of commands so far.
int64_t clb_backlog_position(const clb_queue *queue);
// The count of losses that have been found, on any queue. A call notes it first of all.
int clb_loss_count(void);
// The position of the result that such a call has just queued. If another thread has found a loss
// meanwhile, it lies within that.
int64_t clb_backlog_result_position(const clb_queue *queue, int losses_before);
// Fails for a result of a command that was ended, or of those that were queued behind it by then.
clb_status clb_backlog_check_result(const clb_queue *queue, int64_t position);

// Whether the oldest unfinished command is still being prepared by the driver.
bool clb_backlog_is_preparing(clb_queue *queue);
