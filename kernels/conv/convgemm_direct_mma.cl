// ConvgemmDirectMma: short 16-bit sums on the matrix units of sm_80 and later. As in
// convgemm_direct.cl, only the filters are staged, and pixels come through the cache: here straight
// into fragments.
//
// A work-group keeps all STEPS x 16 terms of TILE_FILTERS filters, and takes tile after tile of
// places, 32 for each warp. The units do not mind the order of rows, columns or terms, so each is
// dealt out to suit memory: a lane gets its places in runs of PLACE_RUN and its filters in runs of
// FILTER_RUN, and stores such a run of c at once.

#include "common/window.cl"
#include "gemm/epilogue.cl"
#include "gemm/matrix/nvidia/warp.cl"

#define GROUP_SIZE (32 * WARPS)
#define DEPTH (16 * STEPS)
#define PITCH (16 * (STEPS | 1))  // an odd count of steps avoids bank conflicts
#define OWN_PLACES 4
#define OWN_FILTERS (TILE_FILTERS / 4)
#define RUN (PLACE_RUN * FILTER_RUN)  // one of them is 1

// A mask of taps has a bit for each column of the window, then one for each row. The last bit is
// for the terms that fill the last step.
#define NO_TAP 0x80000000

typedef struct {
  int offset;  // of its pixel from the window's first
  uint tap;
} window_term;

typedef struct __attribute__((aligned(16))) {
  long offset;   // of the window's first pixel
  uint outside;  // the taps that lie in the padding
  int exists;
} window_place;

typedef struct __attribute__((aligned(16))) {
  window_place places[GROUP_SIZE];
  long results[GROUP_SIZE];  // each place's offset in c
  window_term terms[DEPTH];
  input weights[TILE_FILTERS][PITCH];
} stage;

// The i-th item of one of `lanes` that take runs of items in turns.
INLINE int dealt(const uint i, const uint lane, const uint lanes, const uint run) {
  return (i / run * lanes + lane) * run + i % run;
}

INLINE int own_place(const int i) {
  return 32 * warp_id() + dealt(i, lane_id() / 4, 8, PLACE_RUN);
}

// Of every 8 columns, each of 4 lanes gets the sums of 2.
INLINE int filter_in(const uint column) {
  return dealt(column / 8 * 2 + column % 2, column / 2 % 4, 4, FILTER_RUN);
}

// Each of 4 lanes has 4 slots of a step. Together they read neighbouring terms, and so few lines.
INLINE int term_in(const uint slot) {
  return slot / 16 * 16 + dealt(slot % 4, slot / 4 % 4, 4, 1);
}

// The order of a sum's terms: taps or channels run fastest, as they do in the images.
typedef struct {
  int taps, channels, has_channels_last;
} term_order;

INLINE bool is_term(const term_order order, const int slot) {
  return term_in(slot) < order.taps * order.channels;
}

// The tap and the channel in a slot, or the first where it has none.
INLINE int2 find_term(const term_order order, const int slot) {
  const int2 at = unravel(is_term(order, slot) ? term_in(slot) : 0,
                          (int2)(order.has_channels_last ? order.channels : order.taps));
  return order.has_channels_last ? at.yx : at;
}

INLINE void stage_terms(local stage *to, const term_order order, const layout images_at,
                        const window w) {
  for (int slot = get_local_id(0); slot < DEPTH; slot += GROUP_SIZE) {
    const int2 at = find_term(order, slot), tap = unravel(at.x, w.taps), reach = tap * w.step;
    to->terms[slot] = (window_term){
        at.y * images_at.row_stride + (reach.y * w.image.x + reach.x) * images_at.col_stride,
        is_term(order, slot) ? 1 << tap.x | 1 << (w.taps.x + tap.y) : NO_TAP};
  }
}

// Filters past the last repeat it.
INLINE void stage_filters(local stage *to, const term_order order, global const input *filters,
                          const layout filters_at, const int filters_left) {
  input weights[CEIL_DIV(DEPTH, 32)][TILE_FILTERS / WARPS];
  UNROLL_ON_GPU
  for (int i = 0; i < CEIL_DIV(DEPTH, 32); i++) {
    const int2 at = find_term(order, 32 * i + lane_id());
    UNROLL_ON_GPU
    for (int j = 0; j < TILE_FILTERS / WARPS; j++) {
      const int filter = min(filter_in(j * WARPS + warp_id()), filters_left - 1);
      weights[i][j] = filters[position(filters_at, filter, at.x, at.y)];
    }
  }
  UNROLL_ON_GPU
  for (int i = 0; i < CEIL_DIV(DEPTH, 32); i++) {
    const int slot = 32 * i + lane_id();
    UNROLL_ON_GPU
    for (int j = 0; j < TILE_FILTERS / WARPS && slot < DEPTH; j++)
      to->weights[j * WARPS + warp_id()][slot] = is_term(order, slot) ? weights[i][j] : 0;
  }
}

INLINE uint taps_outside(int pixel, const int step, const int taps, const int size) {
  uint outside = 0;
  UNROLL_BY(1)
  for (int i = 0; i < taps; i++, pixel += step) outside |= (uint)((uint)pixel >= size) << i;
  return outside;
}

// Each work-item works out one place for its warp. Places past the last repeat it.
INLINE void stage_place(local stage *to, const int index, const int count, const layout images_at,
                        const layout c_at, const window w) {
  const int2 at = unravel(min(index, count - 1), (int2)area(w.places));
  const int2 pixel = w.origin + unravel(at.x, w.places) * w.stride;
  window_place place = {position(images_at, at.y, 0, (long)pixel.y * w.image.x + pixel.x), NO_TAP,
                        index < count};
  if (PADS) {
    place.outside |= taps_outside(pixel.x, w.step.x, w.taps.x, w.image.x) |
                     taps_outside(pixel.y, w.step.y, w.taps.y, w.image.y) << w.taps.x;
  }
  sync_warp();  // the last tile's have been read
  to->places[get_local_id(0)] = place;
  to->results[get_local_id(0)] = position(c_at, at.y, 0, at.x);
  sync_warp();
}

// A lane's windows.
typedef struct {
  global const input *corners[OWN_PLACES];
  uint outside[OWN_PLACES];
} windows;

INLINE input read_pixel(const windows *of, const int i, const window_term term, const int step) {
  const bool is_outside = (PADS || step == STEPS - 1) && (of->outside[i] & term.tap);
  return is_outside ? 0 : of->corners[i][term.offset];
}

#if STAND_IN
// Vectorised by Intel's CPU driver, this kernel stores through a null pointer.
#undef VENDOR_HINT
#define VENDOR_HINT(group_size) __attribute__((vec_type_hint(int4)))

// A lane cannot ask others, so it reads all that its sums need.
INLINE void take_step(float sums[OWN_PLACES][OWN_FILTERS], local const stage *from,
                      const windows *of, const int step) {
  for (int slot = 16 * step; slot < 16 * (step + 1); slot++) {
    for (int i = 0; i < OWN_PLACES; i++) {
      const float pixel = widen(read_pixel(of, i, from->terms[slot], step));
      for (int j = 0; j < OWN_FILTERS; j++)
        sums[i][j] += pixel * widen(from->weights[dealt(j, lane_id() % 4, 4, 2)][slot]);
    }
  }
}
#else
#if INPUT == FLOAT16
#define MMA_TYPES "f32.f16.f16.f32"
#else
#define MMA_TYPES "f32.bf16.bf16.f32"
#endif

INLINE void take_step(float sums[OWN_PLACES][OWN_FILTERS], local const stage *from,
                      const windows *of, const int step) {
  const int slot = 16 * step + lane_id() % 4 * 4;
  uint pixels[OWN_PLACES][2];
  UNROLL
  for (int pair = 0; pair < 2; pair++) {
    const int4 both = *(local const int4 *)(from->terms + slot + 2 * pair);
    const window_term first = {both.x, both.y}, second = {both.z, both.w};
    UNROLL
    for (int i = 0; i < OWN_PLACES; i++)
      pixels[i][pair] = upsample(read_pixel(of, i, second, step), read_pixel(of, i, first, step));
  }
  UNROLL
  for (int j = 0; j < OWN_FILTERS; j += 2) {
    const uint2 weights = *(local const uint2 *)(from->weights[4 * j + lane_id() / 4] + slot);
    UNROLL
    for (int i = 0; i < OWN_PLACES; i += 2) {
      __asm__("mma.sync.aligned.m16n8k16.row.col." MMA_TYPES
              " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : "+f"(sums[i][j]), "+f"(sums[i][j + 1]), "+f"(sums[i + 1][j]),
                "+f"(sums[i + 1][j + 1])
              : "r"(pixels[i][0]), "r"(pixels[i + 1][0]), "r"(pixels[i][1]), "r"(pixels[i + 1][1]),
                "r"(weights.x), "r"(weights.y));
    }
  }
}
#endif

INLINE void store_run(global output *to, const float *results) {
  uint pairs[4];
  UNROLL
  for (int i = 0; i < RUN / 2; i++) pairs[i] = narrow_pair(results + 2 * i);
  if (RUN == 1) *to = narrow_pair(results);
  if (RUN == 2) *(global uint *)to = pairs[0];
  if (RUN == 4) *(global uint2 *)to = (uint2)(pairs[0], pairs[1]);
  if (RUN == 8) *(global uint4 *)to = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
}

// `c` and `e` stand at the tile's first filter. No run crosses an edge.
INLINE void store_sums(float sums[OWN_PLACES][OWN_FILTERS], local const stage *from,
                       global output *c, long filter_stride, epilogue e, int filters_left) {
  const int first = dealt(0, lane_id() % 4, 4, FILTER_RUN);
  if (FILTER_RUN > 1) filter_stride = 1;
  e = moved(within(e, (int2)filters_left), first, 0);
  UNROLL_ON_GPU
  for (int i = 0; i < OWN_PLACES; i += PLACE_RUN) {
    global output *own = c + from->results[own_place(i)] + first * filter_stride;
    const int room = from->places[own_place(i)].exists ? filters_left - first : 0;
    UNROLL_ON_GPU
    for (int j = 0; j < OWN_FILTERS; j += FILTER_RUN) {
      const int filter = dealt(j, 0, 4, FILTER_RUN);
      float results[8] = {0};
      UNROLL
      for (int x = 0; x < RUN; x++) {
        const float sum = sums[i + x % PLACE_RUN][j + x % FILTER_RUN];
        results[x] = activated(with_bias(moved(e, filter + x % FILTER_RUN, 0), sum));
      }
      if (filter < room) store_run(own + filter * filter_stride, results);
    }
  }
}

// `count` is that of all places in all images. Neighbouring work-groups take the same places.
KERNEL(GROUP_SIZE)
convgemm(const int filter_count, const int count, const int channels, EPILOGUE_ARGUMENTS,
         global const input *restrict filters, const layout filters_at,
         global const input *restrict images, const layout images_at, global output *restrict c,
         const layout c_at, WINDOW_ARGUMENTS) {
  local stage staged;
  const uint across = CEIL_DIV(filter_count, TILE_FILTERS);
  const int first_filter = get_group_id(0) % across * TILE_FILTERS;
  const int filters_left = filter_count - first_filter;
  const term_order order = {area(taps), channels,
                            abs(images_at.row_stride) < abs(images_at.col_stride)};
  stage_filters(&staged, order, filters + first_filter * filters_at.batch_stride, filters_at,
                filters_left);
  stage_terms(&staged, order, images_at, WINDOW);
  barrier(CLK_LOCAL_MEM_FENCE);

  uint first = (uint)get_group_id(0) / across * GROUP_SIZE;
  do {
    stage_place(&staged, first + get_local_id(0), count, images_at, c_at, WINDOW);
    windows own;
    UNROLL
    for (int i = 0; i < OWN_PLACES; i++) {
      own.corners[i] = images + staged.places[own_place(i)].offset;
#if !STAND_IN
      __asm__("" : "+l"(own.corners[i]));  // or the compiler adds `images` anew for each pixel
#endif
      own.outside[i] = staged.places[own_place(i)].outside;
    }
    float sums[OWN_PLACES][OWN_FILTERS] = {0};
    UNROLL_ON_GPU
    for (int step = 0; step < STEPS; step++) take_step(sums, &staged, &own, step);
    store_sums(sums, &staged, c + first_filter * c_at.row_stride, c_at.row_stride,
               moved(GIVEN_EPILOGUE(0), first_filter, 0), filters_left);
  } while ((first += (uint)get_num_groups(0) / across * GROUP_SIZE) < count);
}
