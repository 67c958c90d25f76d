// Fragments of 16 bits from 8-bit tiles.

#include "gemm/matrix/nvidia/widen.cl"

// No instruction deals out bytes along k as the product wants them, so each lane reads its own.
INLINE mma_fragment widen_along_k(const tile_form form, local const uchar *tile, const int corner,
                                  const int row, const int index) {
  const uint own = tile_offset(form, 0, corner + lane_id() / 4, lane_id() % 4 * 2);
  mma_fragment loaded;
  UNROLL
  for (int i = 0; i < 4; i++) {
    const int2 at = (int2)(row, index * FRAGMENT_K) + 8 * halves_of_quarter(form, i);
    local const uchar *pair = tile_place(tile, own, tile_offset(form, 0, at.x, at.y));
    loaded.quarters[i] = widen_pair(form.dtype, *(local const ushort *)pair, (int2)(0, 1));
  }
  return loaded;
}

// Transposed in pairs, bytes give each lane two neighbouring rows. So the fragment has the even
// rows first, and then the odd ones.
INLINE mma_fragment widen_across_k(const tile_form form, local const uchar *tile, const int corner,
                                   const int row, const int index) {
  tile = tile_place(tile, tile_offset(form, 0, corner, lane_id() % 16),
                    tile_offset(form, 0, row, index * FRAGMENT_K));
  uint words[2];
  PTX("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
      : "=r"(words[0]), "=r"(words[1])
      : "r"(shared_address(tile))
      : "memory");
  mma_fragment loaded;
  UNROLL
  for (int i = 0; i < 4; i++) {
    const int2 halves = halves_of_quarter(form, i);
    loaded.quarters[i] = widen_pair(form.dtype, words[halves.y], halves.x + (int2)(0, 2));
  }
  return loaded;
}

INLINE float shuffled(float x, const int lane) {
  PTX("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(lane));
  return x;
}

// One of two sums of another lane, which cannot know which is wanted.
INLINE float take_sum(const float first, const float second, const int lane,
                      const bool wants_second) {
  const float2 both = (float2)(shuffled(first, lane), shuffled(second, lane));
  return wants_second ? both.y : both.x;
}

// Puts the sums of such a fragment's product back in order. Of 16 x 16, a lane holds the rows
// `own.x` + 8 `lower`, and in each the columns 2 `own.y` + `odd` + 8 `right`.
INLINE void interleave_sums(const tile_form form, float *sums) {
  if (form.size > 1 || form.along_k) return;
  const int2 own = (int2)(lane_id() / 4, lane_id() % 4);
  float ordered[8];
  UNROLL
  for (int i = 0; i < 8; i++) {
    const int right = i / 4, lower = i / 2 % 2, odd = i % 2;
    const float *from = sums + (form.is_b ? 4 * odd + 2 * lower : 4 * right + odd);
    ordered[i] = form.is_b
                     ? take_sum(from[0], from[1], 4 * own.x + 2 * right + own.y / 2, own.y % 2)
                     : take_sum(from[0], from[2], 4 * (4 * lower + own.x / 2) + own.y, own.x % 2);
  }
  UNROLL
  for (int i = 0; i < 8; i++) sums[i] = ordered[i];
}
