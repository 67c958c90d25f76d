#include "dispatch/replay.h"

#include <stdatomic.h>
#include <string.h>

#include "database/memo.h"
#include "runtime/call/launch.h"

enum { SLOT_BITS = 9 };

// Where a launch's buffer comes from.
enum {
  NO_BUFFER,
  COUNTERS,
  TEMPORARIES,
  OPERANDS = TEMPORARIES + CLB_MAX_TEMPORARIES,
  ELSEWHERE = OPERANDS + CLB_REQUEST_BUFFERS,
};

// A call's launch, and what it needs besides the operands.
typedef struct {
  clb_choice served;
  double seconds;
  int temporary_count;
  int64_t temporary_bytes[CLB_MAX_TEMPORARIES];
  uint8_t sources[CLB_MAX_ARGUMENTS];
  clb_kernel kernel;
} capture;

typedef struct {
  atomic_flag is_taken;  // by one call, which then owns all the rest
  bool is_replayable;
  int64_t replays;
  uint64_t last_hash;  // of the latest request that came here
  // What was captured, and for what.
  const clb_device *device;  // NULL while nothing is
  uint64_t era;
  clb_request request;
  capture captured;
} slot;

static slot slots[1 << SLOT_BITS];

static inline void add_words(clb_request *request, const void *words, size_t count) {
  request->is_incomplete |= request->word_count + count > CLB_REQUEST_WORDS;
  if (request->is_incomplete) return;
  memcpy(request->words + request->word_count, words, count * sizeof request->words[0]);
  request->word_count += (int)count;
}

void clb_request_init(clb_request *request, clb_work *work, const void *context,
                      const void *options, size_t size) {
  request->work = work;
  request->context = context;
  request->word_count = request->buffer_count = 0;
  request->is_incomplete = false;
  add_words(request, options, size / sizeof request->words[0]);
}

// Alignment and overlap depend on the address of any host memory that a buffer shares.
static void add_buffer(clb_request *request, const clb_buffer *buffer) {
  assert(request->buffer_count < CLB_REQUEST_BUFFERS);
  request->buffers[request->buffer_count++] = buffer->handle;
  int64_t first_holder = 0;
  while (request->buffers[first_holder] != buffer->handle) first_holder++;
  request->is_incomplete |= buffer->host != NULL;
  add_words(request, (const int64_t[]){buffer->handle ? first_holder : -1, (int64_t)buffer->bytes},
            2);
}

void clb_request_add_view(clb_request *request, const clb_view *view) {
  const int64_t kind = (2L * view->dtype + view->conjugate) * 4 + view->triangle;
  const int64_t words[] = {kind,        view->offset,     view->rows,       view->cols,
                           view->batch, view->row_stride, view->col_stride, view->batch_stride};
  request->is_incomplete |= clb_view_is_nested(view);
  add_buffer(request, &view->buffer);
  add_words(request, words, sizeof words / sizeof words[0]);
}

void clb_request_add_tensor(clb_request *request, const clb_tensor *tensor) {
  const int ndim = tensor->shape.ndim;
  const int64_t kind = (2L * tensor->dtype + tensor->conjugate) * (CLB_MAX_AXES + 1) + ndim;
  add_buffer(request, &tensor->buffer);
  add_words(request, (const int64_t[]){kind, tensor->offset}, 2);
  for (int i = 0; i < ndim; i++) {
    add_words(request, (const int64_t[]){tensor->shape.sizes[i], tensor->strides[i]}, 2);
  }
}

// Each word has a factor of its own, so that no multiplication waits for another.
static uint64_t hash_of(const clb_device *device, const clb_request *request) {
  const uint64_t golden = 0x9e3779b97f4a7c15U;
  uint64_t hash = (uintptr_t)device + (uintptr_t)request->work;
  uint64_t factor = golden;
  for (int i = 0; i < request->word_count; i++) {
    hash += request->words[i] * factor;
    factor += 2 * (factor >> 7);
  }
  return (hash ^ hash >> 32) * golden;
}

static bool holds(const slot *place, const clb_device *device, const clb_request *request) {
  return place->device == device && place->era == clb_memo_era() &&
         place->request.work == request->work && place->request.word_count == request->word_count &&
         memcmp(place->request.words, request->words, request->word_count * sizeof(uint64_t)) == 0;
}

static cl_mem handle_of(int source, const clb_call *call, const clb_request *request) {
  if (source >= OPERANDS) return request->buffers[source - OPERANDS];
  if (source >= TEMPORARIES) return call->temporaries[source - TEMPORARIES].buffer.handle;
  return source == COUNTERS ? call->queue->counters : NULL;
}

// An operand that the call does not touch may have a stale handle, so temporaries come first.
static int source_of(cl_mem handle, const clb_call *call, const clb_request *request) {
  for (int source = 0; source < OPERANDS + request->buffer_count; source++) {
    const bool is_unused = source >= TEMPORARIES + call->temporary_count && source < OPERANDS;
    if (!is_unused && handle_of(source, call, request) == handle) return source;
  }
  return ELSEWHERE;
}

static bool uses(const capture *captured, int source) {
  return memchr(captured->sources, source, (size_t)captured->kernel.buffer_count) != NULL;
}

static clb_status run(clb_call *call, const clb_request *request) {
  return request->work(call, request->context);
}

typedef struct {
  slot *place;
  const clb_call *call;
  int launches;
} observation;

static void capture_launch(void *observer, const clb_kernel *kernel) {
  observation *seen = observer;
  if (seen->launches++ > 0) return;
  const clb_call *call = seen->call;
  capture *captured = &seen->place->captured;
  captured->kernel = *kernel;
  captured->temporary_count = call->temporary_count;
  for (int i = 0; i < call->temporary_count; i++) {
    captured->temporary_bytes[i] = call->temporaries[i].counted_bytes;
  }
  for (int i = 0; i < kernel->buffer_count; i++) {
    captured->sources[i] =
        (uint8_t)source_of(kernel->buffers[i].handle, call, &seen->place->request);
  }
}

static clb_status run_and_capture(clb_call *call, slot *place, const clb_request *request) {
  place->era = clb_memo_era();
  place->request = *request;
  observation seen = {place, call, 0};
  call->observe = capture_launch;
  call->observer = &seen;
  const clb_status status = run(call, request);
  call->observe = NULL;
  call->observer = NULL;
  place->captured.served = call->served;
  place->captured.seconds = call->seconds;
  place->is_replayable = seen.launches == 1 && !uses(&place->captured, ELSEWHERE);
  // Work that lacked memory may have taken a slower way, which the next call need not.
  place->device = status == CLB_OK && !call->lacked_memory ? call->queue->device : NULL;
  return status;
}

static clb_status replay(clb_call *call, capture *captured, const clb_request *request) {
  clb_buffer taken;
  for (int i = 0; i < captured->temporary_count; i++) {
    CLB_TRY(clb_take_temporary(call, captured->temporary_bytes[i], &taken));
  }
  if (uses(captured, COUNTERS)) CLB_TRY(clb_take_counters(call, &taken));
  clb_kernel *kernel = &captured->kernel;
  for (int i = 0; i < kernel->buffer_count; i++) {
    kernel->buffers[i].handle = handle_of(captured->sources[i], call, request);
  }
  call->served = captured->served;
  CLB_TRY(clb_launch(call, kernel, kernel->groups, kernel->group_size));
  CLB_TRY(clb_call_add_seconds(call, captured->seconds));
  return clb_flush(call);
}

// A request is captured when it comes for the second time, as most others never come again.
static clb_status serve(clb_call *call, slot *place, uint64_t hash, const clb_request *request) {
  const bool has_come_before = place->last_hash == hash;
  place->last_hash = hash;
  if (!holds(place, call->queue->device, request)) {
    return has_come_before ? run_and_capture(call, place, request) : run(call, request);
  }
  if (!place->is_replayable) return run(call, request);
  const clb_status status = replay(call, &place->captured, request);
  clb_release_temporaries(call, 0);
  place->replays += call->launched;
  if (call->launched > 0 || (status != CLB_NO_MEMORY && !clb_is_kernel_fault(status))) {
    return status;
  }
  return run_and_capture(call, place, request);  // which knows what to fall back on
}

// One that has done nothing yet, and was set up in no special way.
static bool is_ordinary(const clb_call *call) {
  return call->mode == CLB_RUN && !call->forced && !call->avoids_vendors && !call->observe &&
         !call->given_workspace.handle && !call->workspace_ceiling && !call->temporary_count &&
         !call->launched;
}

clb_status clb_run_or_replay(clb_call *call, const clb_request *request) {
  if (request->is_incomplete || !is_ordinary(call)) return run(call, request);
  const uint64_t hash = hash_of(call->queue->device, request);
  slot *place = &slots[hash >> (64 - SLOT_BITS)];
  if (atomic_flag_test_and_set(&place->is_taken)) return run(call, request);
  const clb_status status = serve(call, place, hash, request);
  atomic_flag_clear_explicit(&place->is_taken, memory_order_release);
  return status;
}

int64_t clb_replay_count(void) {
  int64_t count = 0;
  for (int i = 0; i < 1 << SLOT_BITS; i++) count += slots[i].replays;
  return count;
}
