// Packs a, the transpose of b or both, in one launch. Either is a matrix of `side` rows and k
// columns, and becomes rows of `depth` reals (each of PLANES parts) that end in zeros.

#include "gemm/matrix/packed.cl"

#define GROUP_SIZE 256
#define TILE 64  // rows, and reals along k
#define TILE_K (TILE / PARTS)
#define FETCHED (TILE * TILE_K / GROUP_SIZE)
#define RUN 8  // the reals that a work-item writes at once

typedef INPUT_PART part;

// Whether a split could break a promise: x's last part could underflow, or x is not under `limit`.
INLINE bool is_special(const float x, const float limit) {
  const uint least = as_uint(0x1p-100f) << 1, most = as_uint(limit) << 1, size = as_uint(x) << 1;
  return size != 0 && size - least >= most - least;
}

// Under this, no sum of `depth` products can overflow.
INLINE float safe_limit(const int depth) {
  return as_float((127 + (94 + clz(depth)) / 2) << 23);
}

// Takes the nearest bfloat16 off each of two floats. What remains is exact.
INLINE uint take_plane(float *pair) {
  const uint first = (as_uint(pair[0]) + 0x8000) & 0xffff0000;
  const uint second = (as_uint(pair[1]) + 0x8000) & 0xffff0000;
  pair[0] -= as_float(first), pair[1] -= as_float(second);
  return first >> 16 | second;
}

// A split row holds `step` reals of each plane in turn, so a product's step is contiguous.
INLINE void write_run(global stored *row, const int first, const int step, part *run) {
#if SPLIT
  row += PLANES * (long)(first & -step) + (first & (step - 1));
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    *(global uint4 *)(row + plane * step) =
        (uint4)(take_plane(run), take_plane(run + 2), take_plane(run + 4), take_plane(run + 6));
  }
#elif STORED_SIZE == 2
  *(global uint4 *)(row + first) = (uint4)(upsample(run[1], run[0]), upsample(run[3], run[2]),
                                           upsample(run[5], run[4]), upsample(run[7], run[6]));
#else
  *(global float4 *)(row + first) = (float4)(run[0], run[1], run[2], run[3]);
  *(global float4 *)(row + first + 4) = (float4)(run[4], run[5], run[6], run[7]);
#endif
}

// Neighbouring work-items read along the contiguous axis. `left` counts rows and columns up to the
// matrix's edges. Returns whether this work-item met a special value.
INLINE bool read_tile(local part tile[TILE][TILE + 1], global const input *corner, const layout at,
                      const int2 left, const bool conjugate, const float limit) {
  const int item = get_local_id(0);
  const bool along_k = abs(at.col_stride) <= abs(at.row_stride);
  const int2 first =
      along_k ? (int2)(item / TILE_K, item % TILE_K) : (int2)(item % TILE, item / TILE);
  const int2 hop = along_k ? (int2)(GROUP_SIZE / TILE_K, 0) : (int2)(0, GROUP_SIZE / TILE);
  const long stride = hop.x * at.row_stride + hop.y * at.col_stride;
  corner += first.x * at.row_stride + first.y * at.col_stride;

  input fetched[FETCHED];
  UNROLL
  for (int i = 0; i < FETCHED; i++, corner += stride) {
    const int2 place = first + i * hop;
    fetched[i] = place.x < left.x && place.y < left.y ? *corner : 0;
  }
  bool met_special = false;
  UNROLL
  for (int i = 0; i < FETCHED; i++) {
    const int2 place = first + i * hop;
#if COMPLEX
    tile[place.x][2 * place.y] = fetched[i].x;
    tile[place.x][2 * place.y + 1] = conjugate ? -fetched[i].y : fetched[i].y;
    met_special |= SPLIT && (is_special(fetched[i].x, limit) | is_special(fetched[i].y, limit));
#else
    tile[place.x][place.y] = fetched[i];
    met_special |= SPLIT && is_special(fetched[i], limit);
#endif
  }
  return met_special;
}

// The first a_groups work-groups pack a. A special value sets *mark to this call's serial number.
KERNEL(GROUP_SIZE)
pack(const int k, const int depth, const int step, const int a_groups, const int m,
     global const input *restrict a, const layout a_at, const int conjugate_a,
     global stored *restrict packed_a, const int n, global const input *restrict b,
     const layout b_at, const int conjugate_b, global stored *restrict packed_b, global long *mark,
     const long serial) {
  const bool is_b = get_group_id(0) >= a_groups;
  const int side = is_b ? n : m;
  const layout at = is_b ? b_at : a_at;
  const uint group = get_group_id(0) - (is_b ? a_groups : 0);
  const uint across = CEIL_DIV(depth, TILE), down = CEIL_DIV(side, TILE);
  const int first_k = group % across * TILE_K, first_row = group / across % down * TILE;
  const long batch = group / across / down;

  local part tile[TILE][TILE + 1];
  if (read_tile(tile, (is_b ? b : a) + position(at, batch, first_row, first_k), at,
                (int2)(side - first_row, k - first_k), is_b ? conjugate_b : conjugate_a,
                safe_limit(depth))) {
    *mark = serial;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const long pitch = (long)depth * PLANES;
  const int col = get_local_id(0) % (TILE / RUN) * RUN, first = PARTS * first_k + col;
  UNROLL
  for (int i = 0; i < TILE; i += GROUP_SIZE * RUN / TILE) {
    const int row = i + get_local_id(0) / (TILE / RUN);
    if (first_row + row >= side || first >= depth) break;
    const long line = batch * side + first_row + row;
    part run[RUN];
    UNROLL
    for (int j = 0; j < RUN; j++) run[j] = tile[row][col + j];
#if COMPLEX
    // A column of b becomes (re, -im) for the product's real part and (im, re) for its imaginary.
    if (is_b) {
      part swapped[RUN];
      UNROLL
      for (int j = 0; j < RUN; j++) swapped[j] = run[j ^ 1];
      UNROLL
      for (int j = 1; j < RUN; j += 2) run[j] = -run[j];
      write_run(packed_b + (2 * line + 1) * pitch, first, step, swapped);
    }
#endif
    write_run(is_b ? packed_b + PARTS * line * pitch : packed_a + line * pitch, first, step, run);
  }
}
