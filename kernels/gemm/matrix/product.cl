// What the products on matrix units share. TILE_N and TILE_K count reals, two for each complex
// element; tasks count elements.

#define TASK_M TILE_M
#define TASK_N (TILE_N / PARTS)
#define STEP_K (TILE_K / PARTS)

#include "gemm/matrix/guard.cl"
#include "gemm/epilogue.cl"
#include "gemm/matrix/implicit.cl"

#define OWN_SUMS (TILE_M * TILE_N / WORKERS)
#define MERGE_TEAM 32

#include "gemm/merge_slices.cl"
#include "gemm/matrix/triangle.cl"

#define REALS (PARTS / N_SCALE)   // in a stored element
#define DEPTH (STEP_K * N_SCALE)  // of one plane of a step, in stored elements

// a and the transpose of b are alike: a matrix of rows along k. These constants tell their tiles
// apart, and vanish when the functions that take them are inlined.
typedef struct {
  bool is_b, along_k;  // along_k: whether k is the contiguous axis
  int side;            // the stored rows
  int dtype, size;     // as it is given, and the bytes of a stored element
  uint2 skew;          // see realign.cl
} tile_form;

#define STORED_SIZE_OF(dtype) (IS_8_BIT(dtype) && !WIDENS_TILES ? 1 : STORED_SIZE)
// Lines across k are fetched in whole blocks.
#define B_SIDE (B_ALONG_K || TILE_N < 64 ? TILE_N : CEIL_DIV(TILE_N, 64) * 64)
#define A_FORM ((tile_form){false, A_ALONG_K, TILE_M, INPUT, STORED_SIZE_OF(INPUT)})
#define B_FORM ((tile_form){true, B_ALONG_K, B_SIDE / REALS, INPUT_B, STORED_SIZE_OF(INPUT_B)})

// As clb_matrix_launch passes them. b comes transposed. A bfloat16 split also gets the operands as
// given, for the tasks that it does plainly.
#if METHOD == BFLOAT16_SPLIT
#define GIVEN_ARGUMENTS                                                                \
  , global const input *given_a, const layout given_a_at, global const input *given_b, \
      const layout given_b_at, const int2 conjugate
#else
#define GIVEN_ARGUMENTS
#endif
#define GEMM_ARGUMENTS                                                                    \
  const int m, const int n, const int k, const int batches, EPILOGUE_ARGUMENTS,           \
      global const uchar *a, const layout a_at, global const uchar *b, const layout b_at, \
      global output *c, const layout c_at, const int c_alignment,                         \
      const int slice_depth GUARD_ARGUMENTS GIVEN_ARGUMENTS CONVOLUTION_ARGUMENTS MERGE_ARGUMENTS

// The most that a task's side can meet.
#define CELLS_MET(side, cell) (CEIL_DIV(side, cell) + ((side) % (cell) && (cell) % (side)))

// A task that lies outside c, or that the guard gives to another method, has no depth.
INLINE task task_for(task mine, const guard by, const int method, const int m, const int n) {
#if GUARDED
  const int2 cell = (int2)(CELL_M, CELL_N) / SPAN;
  const int down = CELLS_MET(TASK_M, cell.x), across = CELLS_MET(TASK_N, cell.y);
  bool is_needed = false;
  UNROLL
  for (int i = 0; i < down * across; i++) {
    const int row = min(mine.row + min(i / across * cell.x, TASK_M - 1), m - 1);
    const int col = min(mine.col + min(i % across * cell.y, TASK_N - 1), n - 1);
    is_needed |= computes(by, method, mine.batch / PRODUCTS_EACH, SPAN * row, SPAN * col);
  }
  if (!is_needed) mine.depth = 0;
#endif
  return mine;
}

#define FIND_TASK(index, method) \
  task_for(find_cut_task(index, m, n, k, batches, slice_depth), GIVEN_GUARD, method, m, n)
#define IS_EMPTY(task) ((IN_C || GUARDED) && (task).depth == 0)

// The stored elements that `depth` steps along k take. A split is padded to whole steps.
INLINE long stored_depth(const int depth) {
  return K_SCALE * (long)(SPLIT ? CEIL_DIV(depth, STEP_K) * STEP_K : depth);
}

// A split product is several: plane A_PLANE(i) of a times plane B_PLANE(i) of b, the smallest
// first. The others lie below float32's rounding.
#define PRODUCTS (PLANES * (PLANES + 1) / 2)
#define A_PLANE(i) (0x001012 >> 4 * ((i) + 6 - PRODUCTS) & 3)
#define B_PLANE(i) (0x010210 >> 4 * ((i) + 6 - PRODUCTS) & 3)

// Local memory's banks repeat after this many bytes. To spread a column over all of them, tiles are
// swizzled: the 16-byte chunks of each line are permuted by the line's number.
#define BANKS_SIZE 128

// Adds to a tile two swizzled offsets whose lines, and whose bytes, have no bit in common. Most of
// a constant `by` comes last, and so ends in the instruction's own offset and not in a register.
INLINE local uchar *tile_place(local const uchar *tile, const uint own, const uint by) {
  local uchar *near = (local uchar *)tile + (own ^ by % BANKS_SIZE);
#if NVIDIA_SM && !STAND_IN
  uint address = (uint)(size_t)near;
  __asm__("" : "+r"(address));  // or the compiler adds the constant first
  near = (local uchar *)(size_t)address;
#endif
  return near + by / BANKS_SIZE * BANKS_SIZE;
}
