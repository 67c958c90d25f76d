// A work-group's search for a pivot: the first row of the greatest magnitude.

#include "factor/common.cl"

typedef struct {
  real key;  // neither negative nor NaN
  int row;
} candidate;

// A work-item considers its rows in order.
INLINE void consider(candidate *best, const number x, const int row) {
  const real key = magnitude(x);
  if (key > best->key) best->key = key, best->row = row;
}

#if NVIDIA_SM >= 80 && GROUP_SIZE % 32 == 0

INLINE uint warp_max(uint x) {
  __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(x));
  return x;
}

// Keys are ordered as their bits are.
INLINE candidate best_of_warp(const candidate own) {
  candidate best;
#if IS_DOUBLE(INPUT)
  const uint2 bits = as_uint2(own.key);
  const uint high = warp_max(bits.y), low = warp_max(bits.y == high ? bits.x : 0);
  best.key = as_double((uint2)(low, high));
#else
  best.key = as_float(warp_max(as_uint(own.key)));
#endif
  best.row = ~warp_max(own.key == best.key ? ~own.row : 0);
  return best;
}

INLINE candidate best_of_group(candidate own, local real *keys, local int *rows) {
  own = best_of_warp(own);
  if (ITEM % 32 == 0) keys[ITEM / 32] = own.key, rows[ITEM / 32] = own.row;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int warp = min(ITEM % 32, GROUP_SIZE / 32 - 1);
  own.key = keys[warp], own.row = rows[warp];
  return best_of_warp(own);
}

#else

// All work-items get it, and must pass a barrier before the next search. Barriers are dear, so each
// step takes eight values.
INLINE candidate best_of_group(candidate own, local real *keys, local int *rows) {
#if GROUP_SIZE > 1
  keys[ITEM] = own.key, rows[ITEM] = own.row;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL_ON_GPU
  for (int count = GROUP_SIZE; count > 1; count = CEIL_DIV(count, 8)) {
    const int left = CEIL_DIV(count, 8);
    if (ITEM < left) {
      UNROLL_ON_GPU
      for (int turn = 1; turn < 8; turn++) {
        const int i = ITEM + turn * left < count ? ITEM + turn * left : ITEM;
        const real key = keys[i];
        const int row = rows[i];
        const bool wins = (key > own.key) | ((key == own.key) & (row < own.row));
        own.key = wins ? key : own.key, own.row = wins ? row : own.row;
      }
      keys[ITEM] = own.key, rows[ITEM] = own.row;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  own.key = keys[0], own.row = rows[0];
#endif
  return own;
}

#endif
