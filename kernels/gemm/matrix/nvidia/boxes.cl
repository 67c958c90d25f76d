// Storing strips. They pass through a box in local memory, so that a warp writes along c's rows.

#include "gemm/matrix/nvidia/strips.cl"

#define BOX_SIZE (16 * LINE_SIZE)

#if INPUT == UINT8
#include "gemm/matrix/nvidia/residue_strips.cl"
#else

#define PART_SIZE (int)sizeof(OUTPUT_PART)
#define BOX_PAIRS MIN(PAIRS, LINE_SIZE / PART_SIZE / 4)
#define BOX_COLS (2 * BOX_PAIRS * PAIR)
#define CHUNK_SIZE 16

#if IS_16_BIT(OUTPUT)
typedef uint output_pair;
#else
typedef JOIN(REAL, 2) output_pair;
#endif

INLINE output_pair narrow_pair(const real *pair) {
  output_pair both;
#if !IS_16_BIT(OUTPUT)
  both = (output_pair)(pair[0], pair[1]);
#elif STAND_IN
  both = upsample(narrow(pair[1]), narrow(pair[0]));
#elif OUTPUT == FLOAT16
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#else
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#endif
  return both;
}

INLINE uint box_offset(const int2 place) {
  return swizzled(place.x, place.y * sizeof(output), LINE_SIZE);
}

INLINE void fill_box(local uchar *box, const real *sums) {
  sync_warp();  // the box's last readers are done
  UNROLL
  for (int pair = 0; pair < BOX_PAIRS; pair++) {
    const uint offset = shifted(box_offset(lane_place()), box_offset(pair_place(pair)));
    *(local output_pair *)(box + offset) = narrow_pair(sums + 2 * pair);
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
  const int2 own = (int2)(lane_id() / across, lane_id() % across * width);
  const int2 room = to->room - own - (int2)(0, first);
  const int2 own_place = to->place.xy + own + (int2)(0, first);
  global output *start = to->corner + own.x * to->row_stride + (first + own.y) * stride;
  // All is read first, or each guarded store would wait for its own read.
  uint4 chunks[BOX_SIZE / CHUNK_SIZE / 32];
  output elements[BOX_COLS / 2];
  UNROLL
  for (int i = 0; i < across / 2; i++) {
    local const uchar *from = box + shifted(box_offset(own), box_offset(hop(i, across, width)));
    if (width > 1) chunks[i] = *(local const uint4 *)from;
    if (width == 1) elements[i] = *(local const volatile output *)from;
  }
  UNROLL
  for (int i = 0; i < across / 2; i++) {
    const int2 at = hop(i, across, width);
    global output *place = start + at.x * to->row_stride + at.y * stride;
    if (width > 1) *(global uint4 *)place = chunks[i];
    const bool is_inside = at.x < room.x && at.y < room.y && is_written(own_place + at);
    if (width == 1 && (is_whole || is_inside)) *place = elements[i];
  }
}

INLINE void store_strip(const real *sums, const strip *to, local uchar *box) {
  const int widest = CHUNK_SIZE / sizeof(output);
  UNROLL
  for (int pair = 0; pair < PAIRS; pair += BOX_PAIRS) {
    fill_box(box, sums + 2 * pair);
    sync_warp();
    const int first = pair_place(pair).y;
    if (to->alignment == 0 || to->room.x < 16 || to->room.y < first + BOX_COLS ||
        !is_box_written(to, first)) {
      drain_box(box, to, first, 1, false);
    } else if (to->alignment == widest) {
      drain_box(box, to, first, widest, true);
    } else {
      drain_box(box, to, first, 1, true);
    }
  }
}

#endif
