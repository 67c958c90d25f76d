// Storing strips. They pass through a box in local memory, so that a warp writes along c's rows.

#include "nvidia/strips.cl"

#define BOX_SIZE (16 * LINE_SIZE)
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

// Writes a box to the strip from column `first` on, `width` elements by each lane at a time.
INLINE void drain_box(local const uchar *box, const strip *to, const int first, const int width) {
  const int across = BOX_COLS / width;
  const long stride = width > 1 ? 1 : to->col_stride;
  const int2 own = (int2)(lane_id() / across, lane_id() % across * width);
  const int2 room = to->room - own - (int2)(0, first);
  global output *start = to->corner + own.x * to->row_stride + (first + own.y) * stride;
  UNROLL
  for (int i = 0; i < 16 * across; i += 32) {
    const int2 at = (int2)(i / across, i % across * width);
    local const uchar *from = box + shifted(box_offset(own), box_offset(at));
    global output *place = start + at.x * to->row_stride + at.y * stride;
    if (width > 1) {
      const uint4 chunk = *(local const uint4 *)from;
      if (at.x < room.x) *(global uint4 *)place = chunk;
    } else {
      const output element = *(local const output *)from;
      if (at.x < room.x && at.y < room.y) *place = element;
    }
  }
}

INLINE void store_strip(const real *sums, const strip *to, local uchar *box) {
  const int widest = CHUNK_SIZE / sizeof(output);
  UNROLL
  for (int pair = 0; pair < PAIRS; pair += BOX_PAIRS) {
    fill_box(box, sums + 2 * pair);
    sync_warp();
    const int first = pair_place(pair).y;
    if (to->alignment == widest && first + BOX_COLS <= to->room.y) {
      drain_box(box, to, first, widest);
    } else {
      drain_box(box, to, first, 1);
    }
  }
}
