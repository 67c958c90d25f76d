#include "runtime/memory/pinned.h"

#include <string.h>

#include "runtime/queue/staging.h"
#include "runtime/system/events.h"
#include "runtime/system/integers.h"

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

struct clb_ring {
  const clb_device *device;
  cl_command_queue handle;
  void (*feed)(clb_ring *ring, void *context);
  void *context;
  int threads;
  carrier carriers[CLB_MAX_THREADS];  // the first is the feeding thread's
  // If two threads enqueue at once, NVIDIA's driver sets one of its own spinning, which slows
  // launches long after.
  clb_mutex sending;

  clb_mutex lock;  // for all that follows
  pthread_cond_t changed;
  parcel parcels[MAX_UNDER_WAY];    // a ring
  int64_t added, taken, delivered;  // counts of whole parcels
  cl_int code;
};

static parcel *parcel_at(clb_ring *ring, int64_t index) {
  return &ring->parcels[index % MAX_UNDER_WAY];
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
static bool has_chunk(const clb_ring *ring, int64_t count) {
  return ring->taken < clb_min(ring->added, count);
}

// Gives an empty slot the next chunk of the first `count` parcels. False if there is none.
static bool take_chunk(clb_ring *ring, slot *chunk, int64_t count) {
  clb_lock(&ring->lock);
  if (has_chunk(ring, count)) {
    parcel *whole = chunk->whole = parcel_at(ring, ring->taken);
    chunk->start = (size_t)whole->taken_bytes;
    whole->taken_bytes = clb_min(whole->taken_bytes + whole->chunk_bytes, whole->bytes);
    chunk->bytes = (size_t)whole->taken_bytes - chunk->start;
    chunk->code = ring->code;
    if (whole->taken_bytes == whole->bytes) ring->taken++;
  }
  clb_unlock(&ring->lock);
  return chunk->whole != NULL;
}

static cl_int enqueue_chunk(cl_command_queue handle, slot *chunk) {
  const clb_transfer *transfer = &chunk->whole->transfer;
  cl_mem buffer = transfer->buffer.handle;
  const size_t offset = transfer->offset + chunk->start;
  if (transfer->is_download) {
    return clEnqueueReadBuffer(handle, buffer, CL_FALSE, offset, chunk->bytes, chunk->pinned, 0,
                               NULL, &chunk->sent);
  }
  return clEnqueueWriteBuffer(handle, buffer, CL_FALSE, offset, chunk->bytes, chunk->pinned, 0,
                              NULL, &chunk->sent);
}

// Starts a chunk on its way, unless the ring has failed.
static void send_chunk(clb_ring *ring, slot *chunk) {
  if (chunk->code != CL_SUCCESS) return;
  if (!chunk->whole->transfer.is_download) copy_chunk(chunk);
  clb_lock(&ring->sending);
  chunk->code = enqueue_chunk(ring->handle, chunk);
  if (clb_needs_flushes(ring->device)) clFlush(ring->handle);
  clb_unlock(&ring->sending);
}

static void count_arrival(clb_ring *ring, const slot *chunk) {
  clb_lock(&ring->lock);
  if (ring->code == CL_SUCCESS) ring->code = chunk->code;
  chunk->whole->arrived_bytes += (int64_t)chunk->bytes;
  for (; ring->delivered < ring->added; ring->delivered++) {
    const parcel *oldest = parcel_at(ring, ring->delivered);
    if (oldest->arrived_bytes < oldest->bytes) break;
    pthread_cond_broadcast(&ring->changed);
  }
  clb_unlock(&ring->lock);
}

// Sees the chunk in a carrier's oldest slot to its end, and returns that slot.
static slot *free_slot(clb_ring *ring, carrier *mine) {
  mine->turn = (mine->turn + 1) % SLOTS_PER_THREAD;
  slot *chunk = &mine->slots[mine->turn];
  if (!chunk->whole) return chunk;
  clb_settle_event(&chunk->sent, &chunk->code);
  if (chunk->code == CL_SUCCESS && chunk->whole->transfer.is_download) copy_chunk(chunk);
  count_arrival(ring, chunk);
  chunk->whole = NULL;
  return chunk;
}

bool clb_ring_has_delivered(clb_ring *ring, int64_t count) {
  clb_lock(&ring->lock);
  const bool has_delivered = ring->delivered >= count;
  clb_unlock(&ring->lock);
  return has_delivered;
}

// Sleeps until there is a chunk to take, which gives true, or `count` parcels have arrived.
static bool wait_for_work(clb_ring *ring, int64_t count) {
  clb_lock(&ring->lock);
  while (ring->delivered < count && !has_chunk(ring, count)) {
    pthread_cond_wait(&ring->changed, &ring->lock);
  }
  const bool has_work = ring->delivered < count;
  clb_unlock(&ring->lock);
  return has_work;
}

static void carry_until(clb_ring *ring, carrier *mine, int64_t count) {
  while (wait_for_work(ring, count)) {
    slot *chunk = free_slot(ring, mine);
    while (take_chunk(ring, chunk, count)) {
      send_chunk(ring, chunk);
      chunk = free_slot(ring, mine);
    }
    for (int i = 1; i < SLOTS_PER_THREAD; i++) free_slot(ring, mine);
  }
}

cl_int clb_ring_await(clb_ring *ring, int64_t count) {
  carry_until(ring, &ring->carriers[0], count);
  clb_lock(&ring->lock);
  const cl_int code = ring->code;
  clb_unlock(&ring->lock);
  return code;
}

void clb_ring_add(clb_ring *ring, const clb_transfer *transfer) {
  (void)clb_ring_await(ring, ring->added + 1 - MAX_UNDER_WAY);
  const int64_t bytes = clb_transfer_bytes(transfer);
  const int64_t even_share = clb_ceil_div(bytes, (int64_t)ring->threads * LEAST_TURNS);
  const int64_t chunk_bytes = clb_clamp(even_share, LEAST_CHUNK_BYTES, SLOT_BYTES);
  clb_lock(&ring->lock);
  *parcel_at(ring, ring->added++) =
      (parcel){*transfer, bytes, .chunk_bytes = clb_round_up(chunk_bytes, 4096)};
  pthread_cond_broadcast(&ring->changed);
  clb_unlock(&ring->lock);
}

// The other threads carry until a count that only the end of the feeding brings.
static void serve(void *context, int thread) {
  clb_ring *ring = context;
  if (thread > 0) {
    carry_until(ring, &ring->carriers[thread], INT64_MAX);
    return;
  }
  ring->feed(ring, ring->context);
  (void)clb_ring_await(ring, ring->added);
  clb_lock(&ring->lock);
  ring->delivered = INT64_MAX;
  pthread_cond_broadcast(&ring->changed);
  clb_unlock(&ring->lock);
}

void clb_ring_run(clb_queue *queue, cl_command_queue handle, int64_t bytes,
                  void (*feed)(clb_ring *ring, void *context), void *context) {
  const bool gains = !queue->device->shares_host_memory && bytes >= LEAST_SHARE_BYTES;
  char *pinned = gains ? clb_take_pinned(queue, handle) : NULL;
  if (!pinned) {
    feed(NULL, context);
    return;
  }
  const int64_t threads =
      clb_min(clb_min(clb_processor_count(), CLB_MAX_THREADS), bytes / LEAST_SHARE_BYTES);
  clb_ring ring = {queue->device,
                   handle,
                   feed,
                   context,
                   (int)threads,
                   .sending = CLB_MUTEX_INIT,
                   .lock = CLB_MUTEX_INIT,
                   .changed = PTHREAD_COND_INITIALIZER};
  for (int i = 0; i < ring.threads; i++) {
    for (int j = 0; j < SLOTS_PER_THREAD; j++, pinned += SLOT_BYTES) {
      ring.carriers[i].slots[j].pinned = pinned;
    }
  }
  clb_in_parallel(ring.threads, serve, &ring);
  clb_give_pinned(queue, handle);
}
