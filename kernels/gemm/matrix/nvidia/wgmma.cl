// The warpgroup product: 128 work-items multiply 64 rows by TILE_N columns, straight from the ring.

#include "gemm/matrix/nvidia/mask.cl"
#include "gemm/matrix/nvidia/wgmma_operands.cl"

// The units truncate as they add, and of float8 products keep only 14 bits. Where that matters, the
// sum of every SUMMED_QUARTERS moves on to ordinary registers, which round.
#ifndef SUMMED_QUARTERS
#define SUMMED_QUARTERS 0
#endif

// The columns of one instruction. A product that holds its sums twice has no registers for more.
#if SUMMED_QUARTERS && TILE_N > 128
#define WGMMA_N 128
#else
#define WGMMA_N TILE_N
#endif

// A warp holds strips of that width: side by side, or DOWN of them that lie HOP_M rows apart.
#define PAIRS (WGMMA_N / 4)
#define STRIPS (DOWN * TILE_N / WGMMA_N)
#define HOP_M (TILE_M / DOWN)

INLINE void move_to_next_strip(task *mine) {
  if (DOWN > 1) mine->row += HOP_M;
  if (DOWN == 1) mine->col += WGMMA_N / PARTS;
}

INLINE int2 warp_corner(void) {
  return (int2)(16 * warp_id(), 0);
}

#define QUOTE_TOKEN(token) #token
#define QUOTE(token) QUOTE_TOKEN(token)

#define SUMS JOIN(SUMS_, WGMMA_N)

#define BYTES_8 "s8"
#define BYTES_9 "e4m3"
#define BYTES_10 "e5m2"
#define BYTES_11 "u8"
#define BYTE_TYPES JOIN(BYTES_, INPUT) "." JOIN(BYTES_, INPUT_B)

#if ACCUMULATOR == INT32
#define WGMMA_TYPES "k32.s32." BYTE_TYPES
#define WGMMA_OPTIONS ""
#elif STORED_SIZE == 1
#define WGMMA_TYPES "k32.f32." BYTE_TYPES
#define WGMMA_OPTIONS ", 1, 1"
#elif STORED_SIZE == 4
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#define WGMMA_OPTIONS ", 1, 1"
#else
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#define WGMMA_OPTIONS ", 1, 1" JOIN(TRANSPOSED_, A_ALONG_K) JOIN(TRANSPOSED_, B_ALONG_K)
#if STORES_FLOAT16
#define WGMMA_TYPES "k16.f32.f16.f16"
#else
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#endif
#endif

#define QUARTERS 4  // products in a step

// Describes one quarter of a step in swizzled boxes: where it starts, how far apart blocks lie,
// and how far apart groups of 8 lines.
INLINE ulong describe(const uint tile, const int quarter, const bool along_k) {
  const ulong form = (ulong)BLOCK_SIZE / 16 << 16 | 8UL * LINE_SIZE / 16 << 32 | 1UL << 62;
  return form |
         (tile & 0x3ffff) / 16 + quarter * (along_k ? LINE_SIZE : BLOCK_SIZE) / QUARTERS / 16;
}

// Starts sums = a b, or with `adds` sums += a b.
INLINE void start_product(real *sums, ulong a, ulong b, int adds) {
  PTX(SM_90A "{.reg .pred p; setp.ne.b32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n" QUOTE(WGMMA_N)
          WGMMA_TYPES " {" JOIN(NAMES_, WGMMA_N) "}, %0, %1, p" WGMMA_OPTIONS ";}"
      : "+l"(a), "+l"(b), "+r"(adds), SUMS);
}

// Keeps the compiler from moving a second strip's sums past a fence or a wait.
INLINE void claim_lower_sums(real *sums) {
  if (DOWN > 1) PTX("" : SUMS::"memory");
}

// Starts the products of `count` quarters of a full stage, from column `col` on.
INLINE void start_quarters(real *sums, const uint stage, const int col, const int first,
                           const int count, const bool adds) {
  const uint a = stage + warp_id() / 4 * BLOCK_SIZE, b = stage + A_SIZE + col * LINE_SIZE;
  claim_lower_sums(sums + 2 * PAIRS);
  PTX(SM_90A "wgmma.fence.sync.aligned;" : SUMS::"memory");
  UNROLL
  for (int each = 0; each < DOWN * PRODUCTS * count; each++) {
    const int strip = each % DOWN, i = each / DOWN, product = i / count,
              quarter = first + i % count;
    const uint lines = A_PLANE(product) * TILE_M + strip * HOP_M;
    start_product(sums + strip * 2 * PAIRS, describe(a + lines * LINE_SIZE, quarter, A_ALONG_K),
                  describe(b + B_PLANE(product) * TILE_N * LINE_SIZE, quarter, B_ALONG_K),
                  adds || i > 0);
  }
  PTX(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");
}

INLINE void await_earlier_steps(void) {
  PTX(SM_90A "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

INLINE void await_sums(real *sums) {
  PTX(SM_90A "wgmma.wait_group.sync.aligned 0;" : SUMS::"memory");
  claim_lower_sums(sums + 2 * PAIRS);
}
