// Capturing a call that comes to one launch, and replaying that launch for an equal call. The host
// sets the pace of small calls, and most of its work only leads to the same launch as last time.
#pragma once

#include "runtime/call/call.h"
#include "runtime/device/tensor.h"

enum { CLB_REQUEST_WORDS = 96, CLB_REQUEST_BUFFERS = 8 };

// What a call does. It may read only what its request states, and may queue only launches.
typedef clb_status clb_work(clb_call *call, const void *context);

// A request states a call's options and operands as words. Two requests with the same work and the
// same words come to the same launch, on one device and database. Of a buffer, the words hold only
// its size and which operands share it.
typedef struct {
  clb_work *work;
  const void *context;  // for the work alone, and never compared
  int word_count, buffer_count;
  bool is_incomplete;  // the words leave something out, so the call cannot be replayed
  cl_mem buffers[CLB_REQUEST_BUFFERS];
  uint64_t words[CLB_REQUEST_WORDS];
} clb_request;

// `options` are compared as bytes, so they point to nothing but constants. Their size is a
// multiple of 8.
void clb_request_init(clb_request *request, clb_work *work, const void *context,
                      const void *options, size_t size);
void clb_request_add_view(clb_request *request, const clb_view *view);
void clb_request_add_tensor(clb_request *request, const clb_tensor *tensor);

// Does the work, or else the one launch that it came to for an equal request.
clb_status clb_run_or_replay(clb_call *call, const clb_request *request);

// How many calls have been replayed.
int64_t clb_replay_count(void);
