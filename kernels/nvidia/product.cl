// What the products on matrix units share. TILE_N and TILE_K count reals, two for each complex
// element; tasks count elements.

#define TASK_M TILE_M
#define TASK_N (TILE_N / PARTS)
#define STEP_K (TILE_K / PARTS)

#include "gemm_tasks.cl"
#include "nvidia/stored.cl"

#define REALS (PARTS / N_SCALE)   // in a stored element
#define DEPTH (STEP_K * N_SCALE)  // of one plane of a step, in stored elements

// a and the transpose of b are alike: a matrix of rows along k. These constants tell their tiles
// apart, and vanish when the functions that take them are inlined.
typedef struct {
  bool is_b, along_k;  // along_k: whether k is the contiguous axis
  int side;            // the stored rows
} tile_form;

#define A_FORM ((tile_form){false, A_ALONG_K, TILE_M})
#define B_FORM ((tile_form){true, B_ALONG_K, TILE_N / REALS})

// As clb_units_begin passes them.
#define GEMM_ARGUMENTS                                                                            \
  const int m, const int n, const int k, const int batches, const number alpha, const number beta, \
      global const input *a, const layout a_at, global const input *b, const layout b_at,         \
      global output *c, const layout c_at, global const stored *stored_a,                         \
      const layout stored_a_at, global const stored *stored_b, const layout stored_b_at,          \
      const int2 conjugate, const int c_alignment, const int slice_depth, const uint task_count,  \
      global long *scratch, const long serial

#define PTX __asm__ volatile

INLINE uint shared_address(local const void *pointer) {
  return (uint)(size_t)pointer;
}

INLINE int lane_id(void) {
  return get_local_id(0) % 32;
}

INLINE int warp_id(void) {
  return get_local_id(0) / 32;
}

// The stored elements that `depth` steps along k take. A split is padded to whole steps.
INLINE long stored_depth(const int depth) {
  return K_SCALE * (long)(SPLIT ? CEIL_DIV(depth, STEP_K) * STEP_K : depth);
}

// A split product is six: plane A_PLANE(i) of a times plane B_PLANE(i) of b, the smallest first.
// The other three lie below float32's rounding.
#define PRODUCTS (SPLIT ? 6 : 1)
#define A_PLANE(i) (SPLIT ? 0x001012 >> 4 * (i)&3 : 0)
#define B_PLANE(i) (SPLIT ? 0x010210 >> 4 * (i)&3 : 0)
