// Storing strips by bulk copies. Each warp fills its STORE_BOXES boxes in turn, and multiplies on
// while they leave.

#include "nvidia/strips.cl"
#include "nvidia/tensor_maps.cl"

#define BOX_SIZE (16 * LINE_SIZE)
#define PART_SIZE (int)sizeof(OUTPUT_PART)
#define BOX_PAIRS (LINE_SIZE / PART_SIZE / 4)

INLINE tensor output_tensor(global output *c, const layout at, const int m, const int n,
                            const int batches) {
  const tensor described = {c + at.offset,
                            PART_SIZE,
                            false,
                            PARTS * n,
                            m,
                            batches,
                            sizeof(output) * at.row_stride,
                            sizeof(output) * at.batch_stride,
                            16};
  return described;
}

#if STORE_BOXES

INLINE void fill_box(local uchar *box, const real *sums) {
  UNROLL
  for (int pair = 0; pair < BOX_PAIRS; pair++, sums += 2) {
    const uint row = lane_id() / 4 + pair % 2 * 8, col = pair / 2 * 8 + lane_id() % 4 * 2;
    local uchar *to = box + swizzled(row, col * PART_SIZE);
#if IS_16_BIT(OUTPUT)
    *(local uint *)to = narrow_pair(sums);
#else
    *(local JOIN(REAL, 2) *)to = (JOIN(REAL, 2))(sums[0], sums[1]);
#endif
  }
  publish_local_writes();
}

// `turn` counts the boxes that the warp has filled; `at` is the strip's corner, as store_box takes it.
INLINE void store_in_boxes(const real *sums, const int pairs, local uchar *boxes, uint *turn,
                           global const uchar *map, int3 at) {
  UNROLL
  for (int pair = 0; pair < pairs; pair += BOX_PAIRS, at.x += 4 * BOX_PAIRS, ++*turn) {
    local uchar *box = boxes + (warp_id() * STORE_BOXES + *turn % STORE_BOXES) * BOX_SIZE;
    if (lane_id() == 0) AWAIT_STORES(STORE_BOXES - 1);
    sync_warp();
    fill_box(box, sums + 2 * pair);
    sync_warp();
    if (lane_id() == 0) store_box(box, map, at);
  }
}

#endif
