// A ring of STAGES stages in local memory. The fetchers fill them with tiles of a and b, and
// the WARPS that multiply hand them back. With A_IN_BULK or B_IN_BULK, one fetcher asks
// the copy engine for that operand. Otherwise they all copy chunks of it.

#include "gemm/matrix/nvidia/async_tiles.cl"
#include "gemm/matrix/nvidia/tensor_maps.cl"

#define BLOCK_SIZE (64 * LINE_SIZE)  // 64 rows of a or columns of b, over a whole step
#define RING_SIZE (STAGES * STAGE_SIZE)
#define COPIES_CHUNKS (!A_IN_BULK || !B_IN_BULK)

// Of the fetchers' spare warps, FINISHERS work on each stage between its landing and its use.
#define SPARE_WARPS (FETCHERS / 32 - 1)
#define FINISHERS (WIDENS_TILES ? (IS_8_BIT(INPUT) ? TILE_M : TILE_N) / 64 : SHIFTS)
#define BARRIERS_SIZE ((FINISHERS ? 3 : 2) * STAGES * BARRIER_SIZE)

// A place in the ring. A stage's barriers change their phase with every round.
typedef struct {
  local uchar *stages;
  uint barriers, stage, phase;
} ring;

INLINE void advance(ring *at) {
  if (++at->stage == STAGES) at->stage = 0, at->phase ^= 1;
}

INLINE uint full_barrier(const ring at) {
  return at.barriers + at.stage * BARRIER_SIZE;
}

INLINE uint empty_barrier(const ring at) {
  return full_barrier(at) + STAGES * BARRIER_SIZE;
}

// The one that counts the bytes of bulk copies.
INLINE uint landed_barrier(const ring at) {
  return full_barrier(at) + (FINISHERS ? 2 * STAGES * BARRIER_SIZE : 0);
}

// One warp calls this, before a barrier.
INLINE void init_ring(ring at) {
  at.stage = lane_id();
  if (at.stage >= STAGES) return;
  init_barrier(landed_barrier(at), SPLITS_IN_LOOP ? 2 * FETCHERS : 1 + COPIES_CHUNKS * FETCHERS);
  if (FINISHERS) init_barrier(full_barrier(at), 32 * FINISHERS);
  init_barrier(empty_barrier(at), WARPS);
  publish_local_writes();
}

// Returns the stage's shared address.
INLINE uint await_stage(const ring at) {
  await_barrier(full_barrier(at), at.phase);
  if (COPIES_CHUNKS) publish_local_writes();
  return shared_address(at.stages) + at.stage * STAGE_SIZE;
}

INLINE void release_stage(const ring at) {
  if (lane_id() == 0) arrive(empty_barrier(at));
}

INLINE int spare_warp_id(void) {
  return fetcher_id() / 32 - 1;
}

// The bytes of an element as it lands.
INLINE int landed_size(const tile_form form) {
  return IS_8_BIT(form.dtype) ? 1 : STORED_SIZE;
}

// Along k, a tile's plane is one box with a line for each row. Otherwise it is square boxes, with a
// line for each k. They are also square where the operands swap their maps, or are yet to be
// widened.
INLINE int box_side(const tile_form form) {
  return form.along_k && !SYMMETRISES && landed_size(form) == STORED_SIZE ? form.side : DEPTH;
}

INLINE tensor operand_tensor(const tile_form form, global const uchar *matrix, const layout at,
                             const int side, const int k, const int batches) {
  const int size = landed_size(form);
  const tensor described = {matrix + size * at.offset,
                            size,
                            size == 4,
                            form.along_k ? stored_depth(k) : side,
                            form.along_k ? side : k,
                            size * (form.along_k ? at.row_stride : at.col_stride),
                            DEPTH * size,
                            box_side(form),
                            batch_sizes(at, batches),
                            batch_strides(at, size)};
  return described;
}

// How a task reads an operand: by the first three in bulk, else by the last.
typedef struct {
  global const uchar *map;
  int row;
  uint3 batch;
  cursor chunks;
} source;

// A line past the edge takes several times as long to copy as a real one. So boxes that lie wholly
// there are left out. The results that they would give are never stored.
INLINE int fetched_bytes(const tile_form form, const source *from) {
  const int row_size = PLANES * DEPTH * landed_size(form);
  if (box_side(form) == form.side) return form.side * row_size;
  return MIN(form.side, CEIL_DIV(from->chunks.rows_left, (uint)DEPTH) * DEPTH) * row_size;
}

// The row and the k at which the next tile starts.
INLINE int2 next_corner(const tile_form form, source *from, const int first_k) {
  if (!IS_GATHERED(form)) return (int2)(from->row, first_k);
  cursor *images = &from->chunks;
  const int2 reach = reach_of(images->conv.window, images->term.tap);
  const int channel = images->term.channel;
  advance_term(&images->conv, &images->term, 0, STEP_K);
  return (int2)(from->row + reach.y * images->conv.window.image.x + reach.x, channel);
}

INLINE void fetch_in_bulk(const tile_form form, local uchar *tile, source *from, const int first_k,
                          const uint barrier) {
  const int2 corner = next_corner(form, from, first_k);
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    UNROLL
    for (int row = 0; row < form.side; row += box_side(form)) {
      if (row > 0 && row >= from->chunks.rows_left) continue;
      const int2 at = corner + (int2)(row, plane * DEPTH);
      load_box(tile + (plane * form.side + row) * LINE_SIZE, from->map, form.along_k ? at.yx : at,
               from->batch, barrier);
    }
  }
}

INLINE void fetch_task(const task mine, ring *at, source a, source b) {
  const int bytes = A_IN_BULK * fetched_bytes(A_FORM, &a) + B_IN_BULK * fetched_bytes(B_FORM, &b);
  int first_k = K_SCALE * mine.first_k;
  UNROLL_BY(1)
  for (int left = mine.depth; left > 0; left -= STEP_K, first_k += PLANES * DEPTH, advance(at)) {
    if (SYMMETRISES && 2 * left == mine.depth) {
      global const uchar *map = a.map;
      a.map = b.map, b.map = map, first_k = 0;
    }
    local uchar *stage = at->stages + at->stage * STAGE_SIZE;
    const uint full = landed_barrier(*at);
    await_barrier(empty_barrier(*at), at->phase ^ 1);
    if (fetcher_id() == 0) {
      expect_bytes(full, bytes);
      if (A_IN_BULK) fetch_in_bulk(A_FORM, stage, &a, first_k, full);
      if (B_IN_BULK) fetch_in_bulk(B_FORM, stage + A_SIZE, &b, first_k, full);
    }
    if (!A_IN_BULK) fetch(A_FORM, stage, &a.chunks, left, false);
    if (!B_IN_BULK) fetch(B_FORM, stage + A_SIZE, &b.chunks, left, false);
    if (COPIES_CHUNKS) arrive_after_copies(full);
  }
}
