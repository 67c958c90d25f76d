// Tiles of a and b in local memory, and the asynchronous copies that fill them. A tile's lines run
// along the operand's contiguous axis. A_CHUNK or B_CHUNK elements are copied at a time. With
// A_REALIGNS or B_REALIGNS, 16-bit lines start anywhere, and pass through registers instead.

#include "gemm/matrix/nvidia/warp.cl"
#include "gemm/matrix/nvidia/realign.cl"

#define CHUNK(form) ((form).is_b ? B_CHUNK : A_CHUNK)
#define REALIGNS(form) ((form).is_b ? B_REALIGNS : A_REALIGNS)
#define MOST_REALIGNED \
  CEIL_DIV(MAX(TILE_M, TILE_N) * DEPTH, 8 * GROUP_SIZE)  // chunks for a work-item
#define A_SIZE (PLANES * TILE_M * DEPTH * STORED_SIZE)
#define STAGE_SIZE (A_SIZE + PLANES * TILE_N / REALS * DEPTH * STORED_SIZE)

// Where an element lies in a tile, in bytes.
INLINE uint tile_offset(const tile_form form, const int plane, const uint row, const uint p) {
  return plane * form.side * DEPTH * STORED_SIZE +
         (form.along_k ? swizzled(row, p * STORED_SIZE, DEPTH * STORED_SIZE)
                       : swizzled(p, row * STORED_SIZE, form.side * STORED_SIZE));
}

// Starts to copy a chunk of `size` bytes, of which all but the first `inside` become zero.
INLINE void copy_chunk(local uchar *to, global const stored *from, const int size,
                       const int inside) {
#if STAND_IN
  for (int i = 0; i < size; i++) to[i] = i < inside ? ((global const uchar *)from)[i] : 0;
#else
  if (size == 16) {
    PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
        "r"(inside));
  } else {
    PTX("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(shared_address(to)), "l"(from),
        "r"(inside));
  }
#endif
}

INLINE void commit_copies(void) {
#if !STAND_IN
  PTX("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits for the oldest stage that is on its way.
INLINE void await_stage(void) {
#if !STAND_IN
  PTX("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The row and the k of the chunk with this index. Chunks are counted along lines.
INLINE int2 chunk_place(const tile_form form, const uint index) {
  const uint per_line = (form.along_k ? DEPTH : form.side) / CHUNK(form);
  const int2 at = (int2)(index % per_line * CHUNK(form), index / per_line);
  return form.along_k ? at.yx : at;
}

// A work-item's way along k through an operand.
typedef struct {
  global const stored *start, *next;
  long row_stride, k_stride;
  int rows_left;  // from the tile's corner to the operand's edge
} cursor;

INLINE cursor open_cursor(const tile_form form, global const stored *matrix, layout at,
                          const task mine, const int corner, const int side) {
  if (CHUNK(form) > 1 && form.along_k) at.col_stride = 1;
  if (CHUNK(form) > 1 && !form.along_k) at.row_stride = 1;
  const int2 first = chunk_place(form, get_local_id(0));
  const long own =
      position(at, mine.batch, corner + first.x, K_SCALE * (long)mine.first_k + first.y);
  const cursor opened = {matrix + at.offset, matrix + own, at.row_stride, at.col_stride,
                         side - corner};
  return opened;
}

// The bytes of a work-item's chunk that lie inside the operand, which ends `left` from its first.
INLINE int bytes_inside(const tile_form form, const int2 at, const int2 left, const bool is_whole) {
  const int2 room = form.along_k ? (left - at).yx : left - at;
  return STORED_SIZE * (is_whole ? CHUNK(form) : room.y > 0 ? MAX(0, MIN(room.x, CHUNK(form))) : 0);
}

INLINE void fetch_within(const tile_form form, local uchar *tile, const cursor *from, int2 left,
                         const bool is_whole) {
  const int chunks = form.side * DEPTH / CHUNK(form);
  if (chunks < GROUP_SIZE && get_local_id(0) >= chunks) return;
  const int2 first = chunk_place(form, get_local_id(0));
  const uint offset = tile_offset(form, 0, first.x, first.y);
  left -= first;
  straddle straddles[MOST_REALIGNED];
  UNROLL
  for (int i = 0; i < chunks; i += GROUP_SIZE) {
    const int2 at = chunk_place(form, i);
    const int inside = bytes_inside(form, at, left, is_whole);
    global const stored *chunk = from->next + at.x * from->row_stride + at.y * from->k_stride;
    if (REALIGNS(form)) straddles[i / GROUP_SIZE] = read_straddle(chunk, inside, from->start);
    UNROLL
    for (int plane = 0; plane < PLANES && !REALIGNS(form); plane++) {
      copy_chunk(tile + shifted(offset, tile_offset(form, plane, at.x, at.y)),
                 chunk + plane * DEPTH, CHUNK(form) * STORED_SIZE, inside);
    }
  }
  UNROLL
  for (int i = 0; i < chunks && REALIGNS(form); i += GROUP_SIZE) {
    const int2 at = chunk_place(form, i);
    *(local uint4 *)(tile + shifted(offset, tile_offset(form, 0, at.x, at.y))) =
        realigned(straddles[i / GROUP_SIZE], bytes_inside(form, at, left, is_whole));
  }
}

// Starts to copy the next tile, with zeros past the operand's edges.
INLINE void fetch(const tile_form form, local uchar *tile, cursor *from, const int k_left,
                  const bool is_whole) {
  const int depth = SPLIT ? DEPTH : MIN(k_left, STEP_K) * N_SCALE;
  if (is_whole || (from->rows_left >= form.side && depth == DEPTH)) {
    fetch_within(form, tile, from, 0, true);
  } else {
    fetch_within(form, tile, from, (int2)(from->rows_left, depth), false);
  }
  from->next += PLANES * DEPTH * from->k_stride;
}
