// Tiles of a and b in local memory, and the asynchronous copies by which FETCHERS work-items fill
// them. A tile's lines run along the operand's contiguous axis. A_CHUNK or B_CHUNK elements are
// copied at a time. With A_REALIGNS or B_REALIGNS, 16-bit lines start anywhere: see realign.cl.

#include "gemm/matrix/nvidia/realign.cl"

#ifndef SHIFTS
#define SHIFTS 0  // see shifted_tiles.cl
#endif

// The slow products of doubles leave time to mask the rows past an edge in every step. Then a tile
// at the edge takes the loop without branches too.
#define MASKS_ROWS IS_DOUBLE(INPUT)

#define CHUNK(form) ((form).is_b ? B_CHUNK : A_CHUNK)
#define IS_GATHERED(form) (GATHERS && (form).is_b == IMAGES_ARE_B)
#define A_SIZE \
  (PLANES * TILE_M * DEPTH * STORED_SIZE_OF(INPUT) + A_REALIGNS * 16 * (A_ALONG_K ? TILE_M : DEPTH))
#define B_SIZE                                                 \
  (PLANES * B_SIDE / REALS * DEPTH * STORED_SIZE_OF(INPUT_B) + \
   B_REALIGNS * 16 * (B_ALONG_K ? TILE_N : DEPTH))
#define STAGE_SIZE (A_SIZE + B_SIZE)
#define PLACES_SIZE \
  (GATHERS && !SHIFTS ? (IMAGES_ARE_B ? TILE_N : TILE_M) * (int)sizeof(window_place) : 0)

INLINE int fetcher_id(void) {
  return get_local_id(0) % FETCHERS;
}

// Where an element lies in a tile, in bytes. Lines across k are cut into blocks of LINE_SIZE.
INLINE uint tile_offset(const tile_form form, const int plane, const uint row, const uint p) {
  if (REALIGNS(form)) return skewed_offset(form, row, p);
  const uint start = plane * form.side * DEPTH * form.size;
  if (form.along_k) return start + swizzled(row, p * form.size, DEPTH * form.size);
  const uint line_size = MIN(form.side * form.size, LINE_SIZE), byte = row * form.size;
  return start + byte / line_size * line_size * DEPTH + swizzled(p, byte % line_size, line_size);
}

#define COPY_ASYNC(cache, size)                                                               \
  PTX("cp.async." cache ".shared.global [%0], [%1], " size ", %2;" ::"r"(shared_address(to)), \
      "l"(from), "r"(inside))

// Starts to copy a chunk, of which all but the first `inside` bytes become zero. Only whole 16
// bytes can pass the level-1 cache by.
INLINE void copy_chunk(const tile_form form, local uchar *to, global const uchar *from,
                       const int inside) {
  const int size = CHUNK(form) * form.size;
#if STAND_IN
  for (int i = 0; i < size; i++) to[i] = i < inside ? from[i] : 0;
#else
  if (size == 16) COPY_ASYNC("cg", "16");
  if (size == 8) COPY_ASYNC("ca", "8");
  if (size == 4) COPY_ASYNC("ca", "4");
#endif
}

// The row and the k of the chunk with this index. Chunks are counted along lines.
INLINE int2 chunk_place(const tile_form form, const uint index) {
  const uint per_line = line_length(form) / CHUNK(form);
  const int2 at = (int2)(index % per_line * CHUNK(form), index / per_line);
  return form.along_k ? at.yx : at;
}

INLINE int count_chunks(const tile_form form) {
  return form.side * DEPTH / CHUNK(form);
}

// A work-item's way along k through an operand.
typedef struct {
  global const uchar *next;
  long row_stride, k_stride;  // in bytes
  int rows_left;              // from the tile's corner to the operand's edge
  uint2 skew;

  // For images.
  global const uchar *start;
  layout at;
  convolution conv;
  local const window_place *places;  // of the tile's rows
  window_term term, step;
} cursor;

// All fetchers call this, and pass a barrier before they fetch. Rows past the last repeat it.
INLINE cursor open_images(const tile_form form, global const uchar *images, const layout at,
                          const task mine, const int corner, const int side, const convolution conv,
                          local window_place *places) {
  for (int row = fetcher_id(); row < form.side && !SHIFTS; row += FETCHERS) {
    places[row] = find_place(conv.window, at, min(corner + row, side - 1));
  }
  const int2 first = chunk_place(form, fetcher_id());
  const cursor opened = {.rows_left = form.side,
                         .start = images,
                         at,
                         conv,
                         places + first.x,
                         find_term(&conv, mine.first_k + first.y),
                         find_term(&conv, DEPTH)};
  return opened;
}

INLINE cursor open_matrix(const tile_form form, global const uchar *matrix, layout at,
                          const task mine, const int corner, const int side) {
  if (CHUNK(form) > 1 && form.along_k) at.col_stride = 1;
  if (CHUNK(form) > 1 && !form.along_k) at.row_stride = 1;
  const int2 first = chunk_place(form, fetcher_id());
  const long own =
      position(at, mine.batch, corner + first.x, K_SCALE * (long)mine.first_k + first.y);
  const uint2 skew =
      (uint2)((size_t)(matrix + form.size * position(at, mine.batch, corner, mine.first_k)),
              form.size * (form.along_k ? at.row_stride : at.col_stride));
  const cursor opened = {matrix + form.size * own, form.size * at.row_stride,
                         form.size * at.col_stride, side - corner, skew};
  return opened;
}

INLINE tile_form skewed(tile_form form, const cursor *from) {
  if (REALIGNS(form)) form.skew = from->skew;
  return form;
}

// For a kernel that takes GEMM_ARGUMENTS, and has PLACES_SIZE of room.
#define OPEN_CURSOR(form, name, mine, corner, side, room)                                        \
  (IS_GATHERED(form) ? open_images(form, name, name##_at, mine, corner, side, GIVEN_CONVOLUTION, \
                                   (local window_place *)(room))                                 \
                     : open_matrix(form, name, name##_at, mine, corner, side))
#define OPEN_A(mine, room) OPEN_CURSOR(A_FORM, a, mine, (mine).row, m, room)
#define OPEN_B(mine, room) OPEN_CURSOR(B_FORM, b, mine, N_SCALE *(mine).col, N_SCALE *n, room)

// `offset` is that of the work-item's first chunk in the tile, and `at` how far this one lies from
// it.
INLINE void copy_planes(const tile_form form, local uchar *tile, const uint offset, const int2 at,
                        global const uchar *chunk, const int inside) {
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    copy_chunk(form, tile_place(tile, offset, tile_offset(form, plane, at.x, at.y)),
               chunk + plane * DEPTH * form.size, inside);
  }
}

// No read of local memory can pass a copy, so several places are read before their copies.
#define PLACES_AT_ONCE 4

// Split images are one long line, in which the planes take turns as in any other.
INLINE void gather_tile(const tile_form form, local uchar *tile, cursor *from) {
  const window w = from->conv.window;
  const int2 first = chunk_place(form, fetcher_id()), reach = from->term.tap * w.step;
  const uint offset = tile_offset(form, 0, first.x, first.y);
  const long distance = pixel_offset(w, from->at, reach) + from->term.channel;
  const int2 bounds = from->term.tap.y < w.taps.y ? w.image : 0;
  // A pixel past the window must not be read, as zero times NaN is NaN.
  const int count =
      JOINS && from->term.tap.x == w.taps.x - 1 ? from->conv.last_channels : CHUNK(form);
  const int turns = CEIL_DIV(count_chunks(form), FETCHERS);
  window_place places[PLACES_AT_ONCE];
  UNROLL
  for (int i = 0; i < turns; i++) {
    UNROLL
    for (int j = 0; j < MIN(turns, PLACES_AT_ONCE) && i % PLACES_AT_ONCE == 0; j++) {
      places[j] = from->places[chunk_place(form, (i + j) * FETCHERS).x];
    }
    const window_place place = places[i % PLACES_AT_ONCE];
    const long element = place.offset + distance;
    const long stored_at = element + (PLANES - 1) * (element & -DEPTH);
    copy_planes(form, tile, offset, chunk_place(form, i * FETCHERS),
                from->start + stored_at * form.size,
                is_inside(place.pixel + reach, bounds) ? count * form.size : 0);
  }
  advance_term(&from->conv, &from->term, from->step.tap, from->step.channel);
}

// The bytes of a chunk that lie inside the operand. `room` counts along its line, and lines.
INLINE int bytes_inside(const tile_form form, const int2 room, const bool is_whole) {
  return form.size * (is_whole ? CHUNK(form) : room.y > 0 ? MAX(0, MIN(room.x, CHUNK(form))) : 0);
}

// Copies the aligned block in which a chunk starts, and after a line's last chunk the next one too.
INLINE void copy_skewed(const tile_form form, local uchar *tile, const int2 place,
                        global const uchar *chunk, const int2 room, const bool is_whole) {
  const int shift = (size_t)chunk % 16;
  const int end = is_whole ? shift + 16 : room.y > 0 ? shift + 2 * MIN(room.x, 8) : 0;
  local uchar *to = tile + skewed_offset(form, place.x, place.y);
  copy_chunk(form, to, chunk - shift, is_whole ? 16 : clamp(end, 0, 16));
  if ((form.along_k ? place.y : place.x) + 8 == line_length(form))
    copy_chunk(form, to + 16, chunk - shift + 16, MAX(0, end - 16));
}

INLINE void fetch_within(const tile_form form, local uchar *tile, const cursor *from, int2 left,
                         const bool is_whole) {
  const int2 first = chunk_place(form, fetcher_id());
  const uint offset = tile_offset(form, 0, first.x, first.y);
  left -= first;
  global const uchar *chunk = from->next;
  UNROLL
  for (int i = 0; i < count_chunks(form); i += FETCHERS) {
    const int2 at = chunk_place(form, i), hop = chunk_place(form, i + FETCHERS) - at;
    const int2 room = form.along_k ? (left - at).yx : left - at;
    if (REALIGNS(form)) {
      copy_skewed(form, tile, first + at, chunk, room, is_whole);
    } else {
      copy_planes(form, tile, offset, at, chunk, bytes_inside(form, room, is_whole));
    }
    chunk += hop.x * from->row_stride + hop.y * from->k_stride;
#if !STAND_IN
    __asm__("" : "+l"(chunk));  // or the compiler keeps every chunk's offset in registers
#endif
  }
}

// Starts to copy the next tile, with zeros past the operand's edges.
INLINE void fetch(const tile_form form, local uchar *tile, cursor *from, const int k_left,
                  const bool is_whole) {
  const int depth = SPLIT ? DEPTH : MIN(k_left, STEP_K) * N_SCALE;
  if (count_chunks(form) < FETCHERS && fetcher_id() >= count_chunks(form)) return;
  if (IS_GATHERED(form)) {
    gather_tile(form, tile, from);
  } else if (is_whole && MASKS_ROWS) {
    fetch_within(form, tile, from, (int2)(from->rows_left, INT_MAX / 2), false);
  } else if (is_whole || (from->rows_left >= form.side && depth == DEPTH)) {
    fetch_within(form, tile, from, 0, true);
  } else {
    fetch_within(form, tile, from, (int2)(from->rows_left, depth), false);
  }
  from->next += PLANES * DEPTH * from->k_stride;
}
