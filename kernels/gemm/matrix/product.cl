// What the products on matrix units share. TILE_N and TILE_K count reals, two for each complex
// element; tasks count elements.

#define TASK_M TILE_M
#define TASK_N (TILE_N / PARTS)
#define STEP_K (TILE_K / PARTS)

#include "gemm/matrix/packed.cl"
#include "gemm/epilogue.cl"

#define OWN_SUMS (TILE_M * TILE_N / WORKERS)
#define MERGE_TEAM 32

#include "gemm/merge_slices.cl"
#include "gemm/matrix/triangle.cl"

// On a CPU, unrolling would only cost compile time.
#if STAND_IN
#undef UNROLL
#define UNROLL UNROLL_BY(1)
#endif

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

// As clb_matrix_begin passes them. b comes transposed. A split also gets the operands as given.
#define MATRIX_ARGUMENTS                                                                    \
  const int m, const int n, const int k, const int batches, EPILOGUE_ARGUMENTS,             \
      global const stored *a, const layout a_at, global const stored *b, const layout b_at, \
      global output *c, const layout c_at, const int c_alignment, const int slice_depth,    \
      global long *scratch
#if SPLIT
#define GEMM_ARGUMENTS                                                            \
  MATRIX_ARGUMENTS, global const input *given_a, const layout given_a_at,         \
      global const input *given_b, const layout given_b_at, const int2 conjugate, \
      const long serial
#else
#define GEMM_ARGUMENTS MATRIX_ARGUMENTS
#endif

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

// Orders a warp's own accesses to local memory. With STAND_IN, every warp must call it alike.
INLINE void sync_warp(void) {
#if STAND_IN
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  PTX("bar.warp.sync -1;" ::: "memory");
#endif
}

// Local memory's banks repeat after this many bytes. To spread a column over all of them, tiles are
// swizzled: the 16-byte chunks of each line are permuted by the line's number.
#define LINE_SIZE 128

// Where a byte of a line of `size` bytes lies. The size is a power of two.
INLINE uint swizzled(const uint line, const uint byte, const uint size) {
  const uint turn = size < LINE_SIZE ? line * size / LINE_SIZE % (size / 16) : line % 8;
  return line * size + (byte ^ turn * 16);
}

// Adds two swizzled offsets whose lines, and whose bytes, have no bit in common. Where `by` is a
// constant, most of it ends in an instruction's own offset.
INLINE uint shifted(const uint offset, const uint by) {
  return (offset ^ by % LINE_SIZE) + by / LINE_SIZE * LINE_SIZE;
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
