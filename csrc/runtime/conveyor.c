#include "runtime/conveyor.h"

#include <string.h>

#include "runtime/events.h"
#include "runtime/integers.h"
#include "runtime/staging.h"

enum {
  SLOTS_PER_THREAD = 2,
  SLOT_BYTES = CLB_PINNED_BYTES / CLB_MAX_THREADS / SLOTS_PER_THREAD,
  LEAST_CHUNK_BYTES = 1 << 20,  // with less, the driver's calls would set the pace
  LEAST_SHARE_BYTES = 2 << 20,  // for one thread; less is not worth starting it
  LEAST_TURNS = 4,              // so that a thread and the device work at the same time
  MAX_UNDER_WAY = 8,
};

typedef struct {
  clb_transfer transfer;
  int64_t bytes, chunk_bytes;
  int64_t taken_bytes, arrived_bytes;
} parcel;

// A slot, and the chunk of a parcel that is on its way through it.
typedef struct {
  char *pinned;
  parcel *whole;  // NULL if the slot is empty
  size_t start, bytes;
  cl_event sent;
  cl_int code;
} slot;

typedef struct {
  slot slots[SLOTS_PER_THREAD];
  int turn;
} carrier;

struct clb_conveyor {
  cl_command_queue handle;
  void (*feed)(clb_conveyor *conveyor, void *context);
  void *context;
  int threads;
  carrier carriers[CLB_MAX_THREADS];  // the first is the feeding thread's

  clb_mutex lock;  // for all that follows
  clb_condition changed;
  parcel parcels[MAX_UNDER_WAY];    // a ring
  int64_t added, taken, delivered;  // counts of whole parcels
  cl_int code;
};

static parcel *parcel_at(clb_conveyor *conveyor, int64_t index) {
  return &conveyor->parcels[index % MAX_UNDER_WAY];
}

// Between a slot and its chunk's place in the host's rows.
static void copy_chunk(const slot *chunk) {
  const clb_transfer *transfer = &chunk->whole->transfer;
  for (size_t done = 0, bytes = 0; done < chunk->bytes; done += bytes) {
    const size_t row = (chunk->start + done) / transfer->row_bytes;
    const size_t within = (chunk->start + done) % transfer->row_bytes;
    char *host = (char *)transfer->host + row * transfer->pitch + within;
    char *pinned = chunk->pinned + done;
    bytes =
        (size_t)clb_min((int64_t)(chunk->bytes - done), (int64_t)(transfer->row_bytes - within));
    memcpy(transfer->is_download ? host : pinned, transfer->is_download ? pinned : host, bytes);
  }
}

// The feeding thread takes no chunk beyond those that it awaits, which would hold it up.
static bool has_chunk(const clb_conveyor *conveyor, int64_t count) {
  return conveyor->taken < clb_min(conveyor->added, count);
}

// Gives an empty slot the next chunk of the first `count` parcels. False if there is none.
static bool take_chunk(clb_conveyor *conveyor, slot *chunk, int64_t count) {
  clb_lock(&conveyor->lock);
  if (has_chunk(conveyor, count)) {
    parcel *whole = chunk->whole = parcel_at(conveyor, conveyor->taken);
    chunk->start = (size_t)whole->taken_bytes;
    whole->taken_bytes = clb_min(whole->taken_bytes + whole->chunk_bytes, whole->bytes);
    chunk->bytes = (size_t)whole->taken_bytes - chunk->start;
    chunk->code = conveyor->code;
    if (whole->taken_bytes == whole->bytes) conveyor->taken++;
  }
  clb_unlock(&conveyor->lock);
  return chunk->whole != NULL;
}

// Starts a chunk on its way, unless the conveyor has failed.
static void send_chunk(const clb_conveyor *conveyor, slot *chunk) {
  if (chunk->code != CL_SUCCESS) return;
  const clb_transfer *transfer = &chunk->whole->transfer;
  cl_mem buffer = transfer->buffer.handle;
  const size_t offset = transfer->offset + chunk->start;
  if (transfer->is_download) {
    chunk->code = clEnqueueReadBuffer(conveyor->handle, buffer, CL_FALSE, offset, chunk->bytes,
                                      chunk->pinned, 0, NULL, &chunk->sent);
  } else {
    copy_chunk(chunk);
    chunk->code = clEnqueueWriteBuffer(conveyor->handle, buffer, CL_FALSE, offset, chunk->bytes,
                                       chunk->pinned, 0, NULL, &chunk->sent);
  }
  clFlush(conveyor->handle);
}

static void count_arrival(clb_conveyor *conveyor, const slot *chunk) {
  clb_lock(&conveyor->lock);
  if (conveyor->code == CL_SUCCESS) conveyor->code = chunk->code;
  chunk->whole->arrived_bytes += (int64_t)chunk->bytes;
  for (; conveyor->delivered < conveyor->added; conveyor->delivered++) {
    const parcel *oldest = parcel_at(conveyor, conveyor->delivered);
    if (oldest->arrived_bytes < oldest->bytes) break;
    clb_wake_all(&conveyor->changed);
  }
  clb_unlock(&conveyor->lock);
}

// Sees the chunk in a carrier's oldest slot to its end, and returns that slot.
static slot *free_slot(clb_conveyor *conveyor, carrier *mine) {
  mine->turn = (mine->turn + 1) % SLOTS_PER_THREAD;
  slot *chunk = &mine->slots[mine->turn];
  if (!chunk->whole) return chunk;
  clb_settle_event(&chunk->sent, &chunk->code);
  if (chunk->code == CL_SUCCESS && chunk->whole->transfer.is_download) copy_chunk(chunk);
  count_arrival(conveyor, chunk);
  chunk->whole = NULL;
  return chunk;
}

bool clb_conveyor_has_delivered(clb_conveyor *conveyor, int64_t count) {
  clb_lock(&conveyor->lock);
  const bool has_delivered = conveyor->delivered >= count;
  clb_unlock(&conveyor->lock);
  return has_delivered;
}

// Sleeps until there is a chunk to take, which gives true, or `count` parcels have arrived.
static bool wait_for_work(clb_conveyor *conveyor, int64_t count) {
  clb_lock(&conveyor->lock);
  while (conveyor->delivered < count && !has_chunk(conveyor, count)) {
    clb_wait(&conveyor->changed, &conveyor->lock);
  }
  const bool has_work = conveyor->delivered < count;
  clb_unlock(&conveyor->lock);
  return has_work;
}

static void carry_until(clb_conveyor *conveyor, carrier *mine, int64_t count) {
  while (wait_for_work(conveyor, count)) {
    slot *chunk = free_slot(conveyor, mine);
    while (take_chunk(conveyor, chunk, count)) {
      send_chunk(conveyor, chunk);
      chunk = free_slot(conveyor, mine);
    }
    for (int i = 1; i < SLOTS_PER_THREAD; i++) free_slot(conveyor, mine);
  }
}

cl_int clb_conveyor_await(clb_conveyor *conveyor, int64_t count) {
  carry_until(conveyor, &conveyor->carriers[0], count);
  clb_lock(&conveyor->lock);
  const cl_int code = conveyor->code;
  clb_unlock(&conveyor->lock);
  return code;
}

void clb_conveyor_add(clb_conveyor *conveyor, const clb_transfer *transfer) {
  (void)clb_conveyor_await(conveyor, conveyor->added + 1 - MAX_UNDER_WAY);
  const int64_t bytes = clb_transfer_bytes(transfer);
  const int64_t even_share = clb_ceil_div(bytes, (int64_t)conveyor->threads * LEAST_TURNS);
  const int64_t chunk_bytes = clb_clamp(even_share, LEAST_CHUNK_BYTES, SLOT_BYTES);
  clb_lock(&conveyor->lock);
  *parcel_at(conveyor, conveyor->added++) =
      (parcel){*transfer, bytes, .chunk_bytes = clb_round_up(chunk_bytes, 4096)};
  clb_wake_all(&conveyor->changed);
  clb_unlock(&conveyor->lock);
}

// The other threads carry until a count that only the end of the feeding brings.
static void serve(void *context, int thread) {
  clb_conveyor *conveyor = context;
  if (thread > 0) {
    carry_until(conveyor, &conveyor->carriers[thread], INT64_MAX);
    return;
  }
  conveyor->feed(conveyor, conveyor->context);
  (void)clb_conveyor_await(conveyor, conveyor->added);
  clb_lock(&conveyor->lock);
  conveyor->delivered = INT64_MAX;
  clb_wake_all(&conveyor->changed);
  clb_unlock(&conveyor->lock);
}

void clb_conveyor_run(clb_queue *queue, cl_command_queue handle, int64_t bytes,
                      void (*feed)(clb_conveyor *conveyor, void *context), void *context) {
  const bool gains = !queue->device->shares_host_memory && bytes >= LEAST_SHARE_BYTES;
  char *pinned = gains ? clb_take_pinned(queue, handle) : NULL;
  if (!pinned) {
    feed(NULL, context);
    return;
  }
  const int64_t threads =
      clb_min(clb_min(clb_processor_count(), CLB_MAX_THREADS), bytes / LEAST_SHARE_BYTES);
  clb_conveyor conveyor = {
      handle, feed, context, (int)threads, .lock = CLB_MUTEX_INIT, .changed = CLB_CONDITION_INIT};
  for (int i = 0; i < conveyor.threads; i++) {
    for (int j = 0; j < SLOTS_PER_THREAD; j++, pinned += SLOT_BYTES) {
      conveyor.carriers[i].slots[j].pinned = pinned;
    }
  }
  clb_in_parallel(conveyor.threads, serve, &conveyor);
  clb_give_pinned(queue, handle);
}
