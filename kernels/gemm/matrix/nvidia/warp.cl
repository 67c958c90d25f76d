// What NVIDIA's kernels share: warps, and the pairs of sums that their matrix units leave.

#include "common/prelude.cl"

#define PTX __asm__ volatile

// Operands of an instruction that adds to `sums`.
#if ACCUMULATOR == INT32
#define SUM(i) "+r"(sums[i])
#else
#define SUM(i) "+f"(sums[i])
#endif
#define FOUR_SUMS(i) SUM(i), SUM(i + 1), SUM(i + 2), SUM(i + 3)

INLINE uint shared_address(local const void *pointer) {
  return (uint)(size_t)pointer;
}

INLINE int lane_id(void) {
  return get_local_id(0) % 32;
}

INLINE int warp_id(void) {
  return get_local_id(0) / 32;
}

// Orders a warp's own accesses to local memory. With STAND_IN, every warp must call it alike.
INLINE void sync_warp(void) {
#if STAND_IN
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  PTX("bar.warp.sync -1;" ::: "memory");
#endif
}

#if IS_16_BIT(OUTPUT)
typedef uint output_pair;
#else
typedef JOIN(OUTPUT_PART, 2) output_pair;
#endif

INLINE output_pair narrow_pair(const SCALAR_PART *pair) {
  output_pair both;
#if !IS_16_BIT(OUTPUT)
  both = (output_pair)(pair[0], pair[1]);
#elif STAND_IN
  both = upsample(narrow(pair[1]), narrow(pair[0]));
#elif OUTPUT == FLOAT16
  PTX("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#else
  PTX("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(pair[1]), "f"(pair[0]));
#endif
  return both;
}
