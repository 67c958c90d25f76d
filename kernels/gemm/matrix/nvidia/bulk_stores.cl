// A warp's strips leave through its STORE_BOXES boxes by turns, and it multiplies on meanwhile.
//
// 16-bit results leave registers to spare. There they wait for the next task, which sends one box
// off in each of its first steps, so that the matrix units stand idle only for the epilogue.

#include "gemm/matrix/nvidia/wgmma.cl"
#include "gemm/matrix/nvidia/boxes.cl"

#if INPUT == UINT8
typedef struct {
  local uchar *boxes;
  global const uchar *map;
} outbox;
#define send_waiting_box(out)
#define send_waiting_boxes(out)
#else

#define HAS_SPARE_REGISTERS \
  (IS_16_BIT(OUTPUT) && !SUMMED_QUARTERS && (TILE_M <= 128 || TILE_N < 192))
#define DEFERS (HAS_SPARE_REGISTERS && !IN_C && !MERGES && !FOLDS)

typedef struct {
  local uchar *boxes;
  global const uchar *map;
  uint turn, lane;
  int2 place;  // of the next box, as the map counts
  uint3 batch;
  int waiting;  // boxes, whose pairs start with the first
  output_pair pairs[PAIRS];
} outbox;

INLINE tensor output_tensor(global output *c, const layout at, const int m, const int n,
                            const int batches) {
  const tensor described = {c + at.offset,
                            PART_SIZE,
                            false,
                            PARTS * n,
                            m,
                            sizeof(output) * at.row_stride,
                            LINE_SIZE,
                            16,
                            batch_sizes(at, batches),
                            batch_strides(at, sizeof(output))};
  return described;
}

INLINE local uchar *fill_next_box(outbox *out, const output_pair *pairs) {
  local uchar *box = out->boxes + out->turn++ % STORE_BOXES * BOX_SIZE;
  if (lane_id() == 0) AWAIT_STORES(STORE_BOXES - 1);
  fill_box(box, pairs, out->lane);
  publish_local_writes();
  sync_warp();
  return box;
}

INLINE void send_box(outbox *out, const output_pair *pairs, const int2 place) {
  local uchar *box = fill_next_box(out, pairs);
  if (lane_id() == 0) store_box(box, out->map, place, out->batch);
}

// The rest move up, since only constants can index registers.
INLINE void send_waiting_box(outbox *out) {
  if (!DEFERS || out->waiting == 0) return;
  send_box(out, out->pairs, out->place);
  out->place.x += 4 * BOX_PAIRS;
  out->waiting--;
  UNROLL
  for (int i = 0; i < PAIRS / BOX_PAIRS * BOX_PAIRS - BOX_PAIRS; i++)
    out->pairs[i] = out->pairs[i + BOX_PAIRS];
}

INLINE void send_waiting_boxes(outbox *out) {
  UNROLL_BY(1)
  while (DEFERS && out->waiting > 0) send_waiting_box(out);
}

// Stores the pairs. `batch` comes from box_batch(). A box that overlaps another cannot wait.
INLINE void store_in_bulk(outbox *out, const strip *to, const uint3 batch) {
  out->place = (int2)(PARTS * to->place.y, to->place.x);
  out->batch = batch;
  out->lane = to->lane;
  out->waiting = PAIRS / BOX_PAIRS;
  FOR_EACH_PIECE(pair, BOX_PAIRS) {
    if (DEFERS && pair % BOX_PAIRS == 0) continue;
    if (is_box_written(to, pair_place(pair).y)) {
      send_box(out, out->pairs + pair, out->place + (int2)(4 * pair, 0));
      continue;
    }
    drain_box(fill_next_box(out, out->pairs + pair), to, pair_place(pair).y, 1, false);
    commit_stores();  // an empty group takes the box's turn
  }
}

#endif
