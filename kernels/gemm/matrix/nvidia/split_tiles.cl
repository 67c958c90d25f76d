// With SPLITS_IN_LOOP, nothing is packed. A warpgroup of fetchers for each operand reads float32
// tiles into registers, and fills the ring with their three bfloat16 planes. Six products give them
// the time for it.
//
// Each stage comes with its operands' largest exponents. One that could overflow, or that holds an
// Inf, the workers read again and multiply plainly.

#include "gemm/matrix/nvidia/wgmma.cl"
#include "gemm/matrix/plain_tiles.cl"

#define EXPONENTS_SIZE (SPLITS_IN_LOOP ? STAGES * (int)sizeof(uint2) : 0)

INLINE void sync_workers(void) {
  PTX("bar.sync 3, %0;" ::"n"(WORKERS) : "memory");
}

#if SPLITS_IN_LOOP

// A fetcher takes the same RUN of neighbours from every HOP-th line of a tile.
#define RUN(form) MAX(2, CHUNK(form))
#define HOP(form) (FETCHERS * RUN(form) / ((form).along_k ? DEPTH : (form).side))
#define OWN_ELEMENTS(side) ((side)*DEPTH / FETCHERS)

// The row and the k of a fetcher's first element.
INLINE int2 first_element(const tile_form form) {
  const uint per_line = FETCHERS / HOP(form), item = fetcher_id();
  const int2 at = (int2)(item % per_line * RUN(form), item / per_line);
  return form.along_k ? at.yx : at;
}

// A fetcher's way along k through an operand as it is given.
typedef struct {
  global const float *next;
  long row_stride, k_stride;
  int2 left;  // the rows and the k from there to the task's end
} reader;

INLINE reader open_reader(const tile_form form, global const float *matrix, layout at,
                          const task mine, const int corner, const int side) {
  if (CHUNK(form) > 1 && form.along_k) at.col_stride = 1;
  if (CHUNK(form) > 1 && !form.along_k) at.row_stride = 1;
  const int2 own = first_element(form);
  return (reader){matrix + position(at, mine.batch, corner + own.x, mine.first_k + own.y),
                  at.row_stride, at.col_stride, (int2)(side - corner, mine.depth) - own};
}

#define LOAD_IF "{.reg .pred p; setp.gt.s32 p, %5, %6; @p ld.global.L1::no_allocate"

// Zeros unless `line` is less than `lines`. The compiler would branch around a plain load, and move
// it down to its use.
INLINE void load_chunk(const int count, float *x, global const float *from, const int lines,
                       const int line) {
  float v[4] = {0};
#define OPERANDS "+f"(v[0]), "+f"(v[1]), "+f"(v[2]), "+f"(v[3]) : "l"(from), "r"(lines), "r"(line)
  if (count == 1) PTX(LOAD_IF ".f32 %0, [%4];}" : OPERANDS);
  if (count == 2) PTX(LOAD_IF ".v2.f32 {%0, %1}, [%4];}" : OPERANDS);
  if (count == 4) PTX(LOAD_IF ".v4.f32 {%0, %1, %2, %3}, [%4];}" : OPERANDS);
  x[0] = v[0];
  if (count > 1) x[1] = v[1];
  if (count > 2) x[2] = v[2], x[3] = v[3];
}

// Starts to read the next tile, with zeros past the edges. No edge cuts a chunk.
INLINE void read_tile(const tile_form form, float *x, reader *from) {
  const int2 left = form.along_k ? from->left.yx : from->left;
  const long stride = form.along_k ? from->k_stride : from->row_stride;
  const long hop = HOP(form) * (form.along_k ? from->row_stride : from->k_stride);
  const int2 lines = (int2)(left.x > 0 ? left.y : 0, left.x > 1 ? left.y : 0);  // by element
  global const float *run = from->next;
  UNROLL
  for (int i = 0; i < OWN_ELEMENTS(form.side) / RUN(form); i++, run += hop) {
    load_chunk(CHUNK(form), x + i * RUN(form), run, lines.x, i * HOP(form));
    if (CHUNK(form) == 1) load_chunk(1, x + 2 * i + 1, run + stride, lines.y, i * HOP(form));
    __asm__("" : "+l"(run));  // or the compiler keeps every run's offset in registers
  }
  from->next += DEPTH * from->k_stride;
  from->left.y -= DEPTH;
}

// Takes the nearest bfloat16 off each of two numbers, and returns them side by side.
INLINE uint take_plane(float *rest) {
  uint both;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(rest[1]), "f"(rest[0]));
  rest[0] -= as_float(both << 16);
  rest[1] -= as_float(both & 0xffff0000);
  return both;
}

// Returns the largest biased exponent in the warp's share, but for those of NaN.
INLINE uint write_planes(const tile_form form, local uchar *tile, float *x) {
  const int2 own = first_element(form);
  const uint first = tile_offset(form, 0, own.x, own.y);
  float most = 0;
  UNROLL
  for (int i = 0; i < OWN_ELEMENTS(form.side) / RUN(form); i++, x += RUN(form)) {
    const int2 at = form.along_k ? (int2)(i * HOP(form), 0) : (int2)(0, i * HOP(form));
    UNROLL
    for (int j = 0; j < RUN(form); j++) {
      x[j] *= power_of_two(FIXED_SHIFT);
      most = fmax(most, fabs(x[j]));
    }
    UNROLL
    for (int plane = 0; plane < PLANES; plane++) {
      local uchar *to = tile_place(tile, first, tile_offset(form, plane, at.x, at.y));
      if (RUN(form) == 2) *(local uint *)to = take_plane(x);
      if (RUN(form) == 4) *(local uint2 *)to = (uint2)(take_plane(x), take_plane(x + 2));
    }
  }
  uint bits = as_uint(most);
  PTX("redux.sync.max.u32 %0, %0, -1;" : "+r"(bits));
  return bits >> 23;
}

// A stage has a byte for each of the fetchers' warps: a's four, and then b's.
INLINE local uchar *exponents_of(const ring at, local uchar *exponents) {
  return exponents + at.stage * sizeof(uint2);
}

// The next tile is on its way while the fetchers wait for an empty stage. Reading further ahead
// gains nothing, as local memory's bandwidth sets the pace.
INLINE void split_task(const tile_form form, const task mine, ring *at, local uchar *exponents,
                       reader from) {
  UNROLL_BY(1)
  for (int left = mine.depth; left > 0; left -= STEP_K, advance(at)) {
    float x[OWN_ELEMENTS(MAX(TILE_M, TILE_N))];
    read_tile(form, x, &from);
    await_barrier(empty_barrier(*at), at->phase ^ 1);
    local uchar *tile = at->stages + at->stage * STAGE_SIZE + form.is_b * A_SIZE;
    exponents_of(*at, exponents)[warp_id() - WARPS] = write_planes(form, tile, x);
    arrive(full_barrier(*at));
  }
}

INLINE int largest_of(const uchar4 exponents) {
  return MAX(MAX(exponents.x, exponents.y), MAX(exponents.z, exponents.w)) - 127;
}

// However small one operand is, the other must be finite when it is scaled and rounded.
INLINE bool could_overflow(const ring at, local uchar *exponents) {
  const uint2 all = *(local const uint2 *)exponents_of(at, exponents);
  const int of_a = largest_of(as_uchar4(all.x)), of_b = largest_of(as_uchar4(all.y));
  return of_a + of_b > 2 * safe_exponent(DEPTH) || MAX(of_a, of_b) > 126;
}

// The sums lie as the matrix units leave them.
INLINE void add_plain_pairs(float *sums, local const float *a, local const float *b) {
  const int2 own = warp_corner() + lane_place(lane_id());
  a += own.x, b += own.y;
  UNROLL_BY(1)
  for (int p = 0; p < PLAIN_K; p++, a += PLAIN_PITCH(TILE_M), b += PLAIN_PITCH(TILE_N)) {
    UNROLL
    for (int pair = 0; pair < PAIRS; pair++) {
      const int2 at = pair_place(pair);
      const float2 both = *(local const float2 *)(b + at.y);
      sums[2 * pair] = fma(a[at.x], both.x, sums[2 * pair]);
      sums[2 * pair + 1] = fma(a[at.x], both.y, sums[2 * pair + 1]);
    }
  }
}

INLINE void fill_plain_tile(plain_operand of, const task mine, const int first_k) {
  // Or the compiler works out every element's address before the products, and keeps them all.
  PTX("" : "+r"(of.item)::"memory");
  float fetched[PLAIN_FETCHED(MAX(TILE_M, TILE_N))];
  fetch_plainly(fetched, &of, mine, first_k, 0);
  stage_plainly(&of, fetched);
}

// The step from `first_k` on, whose stage becomes the room for plain tiles.
INLINE void take_plain_step(float *sums, const task mine, const int first_k, const ring at,
                            plain_operand x, plain_operand y) {
  x.tile += at.stage * STAGE_SIZE / sizeof(float);
  y.tile += at.stage * STAGE_SIZE / sizeof(float);
  UNROLL_BY(1)
  for (int p = first_k; p < first_k + STEP_K; p += PLAIN_K) {
    fill_plain_tile(x, mine, p);
    fill_plain_tile(y, mine, p);
    sync_workers();
    add_plain_pairs(sums, x.tile, y.tile);
    sync_workers();
  }
}

#endif
