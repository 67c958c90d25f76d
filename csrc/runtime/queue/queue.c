#include "runtime/queue/queue.h"

#include "runtime/queue/backlog.h"

clb_status clb_queue_finish(clb_queue *queue) {
  CLB_TRY(clb_backlog_await(queue));
  const int64_t position = clb_backlog_position(queue);
  const cl_int code = clFinish(queue->handle);
  CLB_TRY(clb_backlog_complete(queue, position));
  return clb_check(code, "finish the queued work");
}
