// Storing strips. They pass through a box in local memory, so that a warp writes along c's rows.

#include "gemm/matrix/nvidia/epilogue_strips.cl"

#define BOX_SIZE (16 * LINE_SIZE)

#if INPUT == UINT8
#include "gemm/matrix/nvidia/residue_strips.cl"
#else

#define PART_SIZE (int)sizeof(OUTPUT_PART)
#define BOX_PAIRS MIN(PAIRS, LINE_SIZE / PART_SIZE / 4)
#define BOX_COLS (2 * BOX_PAIRS * PAIR)
#define CHUNK_SIZE 16

// What is to be stored of a strip's sums.
INLINE void finish_strip(output_pair *pairs, real *sums, const strip *of, epilogue e) {
#if !FUSED && !CONVERTS_SUMS
  if (!scales_sums(e) && !reads_output(e)) {
    UNROLL
    for (int pair = 0; pair < PAIRS; pair++) pairs[pair] = narrow_pair(sums + 2 * pair);
    return;
  }
#endif
  const int2 own = lane_place(of->lane);
  e = within(moved(e, of->place.x + own.x, of->place.y + own.y), of->room - own);
  bias_pair biases[PAIRS / 2];
  read_biases(biases, of, e);
  FOR_EACH_PIECE(run, RUN_PAIRS) {
    SCALAR_PART results[2 * RUN_PAIRS];
    UNROLL
    for (int i = 0; i < 2 * RUN_PAIRS; i++) results[i] = sums[2 * run + i];
    finish_run(results, pair_place(run).y, of, moved(e, 0, pair_place(run).y), biases + run / 2);
    UNROLL
    for (int pair = 0; pair < RUN_PAIRS; pair++)
      pairs[run + pair] = narrow_pair(results + 2 * pair);
  }
}

INLINE uint box_offset(const int2 place) {
  return swizzled(place.x, place.y * sizeof(output), LINE_SIZE);
}

INLINE void fill_box(local uchar *box, const output_pair *pairs, const uint lane) {
  sync_warp();  // the box's last readers are done
  UNROLL
  for (int pair = 0; pair < BOX_PAIRS; pair++) {
    local uchar *to = tile_place(box, box_offset(lane_place(lane)), box_offset(pair_place(pair)));
    *(local output_pair *)to = pairs[pair];
  }
}

// How far a lane's i-th vector lies from its first, where a row has `across` of them.
INLINE int2 hop(const int i, const int across, const int width) {
  return (int2)(32 * i / across, 32 * i % across * width);
}

// Whether a box from column `first` on lies wholly in c's triangle, if c is one.
INLINE bool is_box_written(const strip *to, const int first) {
  return is_written(to->place.xy +
                    (TRIANGLE > 0 ? (int2)(0, first + BOX_COLS - 1) : (int2)(15, first)));
}

// Writes a box to the strip from column `first` on, `width` elements by each lane at a time. Where
// `is_whole`, all of it is to be written.
INLINE void drain_box(local const uchar *box, const strip *to, const int first, const int width,
                      const bool is_whole) {
  const int across = BOX_COLS / width;
  const long stride = is_whole ? 1 : to->col_stride;
  const int2 own = (int2)(to->lane / across, to->lane % across * width);
  const int2 room = to->room - own - (int2)(0, first);
  const int2 own_place = to->place.xy + own + (int2)(0, first);
  global output *start = to->corner + own.x * to->row_stride + (first + own.y) * stride;
  // All is read first, or each guarded store would wait for its own read.
  uint4 chunks[BOX_SIZE / CHUNK_SIZE / 32];
  uint2 halves[BOX_SIZE / CHUNK_SIZE / 16];
  output elements[BOX_COLS / 2];
  const int size = width == 1 ? 0 : width * sizeof(output);
  UNROLL
  for (int i = 0; i < across / 2; i++) {
    local const uchar *from = tile_place(box, box_offset(own), box_offset(hop(i, across, width)));
    if (size == CHUNK_SIZE) chunks[i] = *(local const uint4 *)from;
    if (size == CHUNK_SIZE / 2) halves[i] = *(local const uint2 *)from;
    if (width == 1) elements[i] = *(local const volatile output *)from;
  }
  UNROLL
  for (int i = 0; i < across / 2; i++) {
    const int2 at = hop(i, across, width);
    global output *place =
        start + at.x * to->row_stride + at.y * stride + fold_of(&to->conv, own_place.y + at.y);
    if (!is_whole && !(at.x < room.x && at.y < room.y && is_written(own_place + at))) continue;
    if (size == CHUNK_SIZE) *(global uint4 *)place = chunks[i];
    if (size == CHUNK_SIZE / 2) *(global uint2 *)place = halves[i];
    if (width == 1) *place = elements[i];
  }
}

// Drains a box in the widest vectors that fit. Inline, PoCL would send every warp down the branch
// that the first takes.
#if STAND_IN
OUTLINE
#else
INLINE
#endif
void empty_box(local const uchar *box, const strip *to, const int first) {
  const int widest = CHUNK_SIZE / sizeof(output);
  if (to->alignment == 0 || to->room.x < 16 || to->room.y < first + BOX_COLS ||
      !is_box_written(to, first)) {
    drain_box(box, to, first, 1, false);
  } else if (to->alignment == widest) {
    drain_box(box, to, first, widest, true);
  } else if (IS_16_BIT(OUTPUT) && to->alignment == widest / 2) {
    drain_box(box, to, first, MAX(1, widest / 2), true);
  } else {
    drain_box(box, to, first, 1, true);
  }
}

INLINE void store_strip(const output_pair *pairs, const strip *to, local uchar *box) {
  FOR_EACH_PIECE(pair, BOX_PAIRS) {
    fill_box(box, pairs + pair, to->lane);
    sync_warp();
    empty_box(box, to, pair_place(pair).y);
  }
}

#endif
