// Dividing a gemm into tasks: one TASK_M x TASK_N tile of c, over one slice of k.
// With several slices, c holds each one's whole result in turn; see csrc/ops/gemm/split_k.h.

#include "common/prelude.cl"

#ifndef TASK_M
#define TASK_M TILE_M
#define TASK_N TILE_N
#endif

// Tasks that run together form a block of tiles, and so share more of a and b in the cache than
// a row of tiles would.
#ifndef BAND_ROWS
#define BAND_ROWS 2048
#endif
#define BAND_TILES MAX(1, BAND_ROWS / TASK_M)

typedef struct {
  int row, col;        // of the tile's corner
  int first_k, depth;  // the slice
  int batch;           // of a and b
  int c_batch;
} task;

// Its row and column, counted in tiles.
INLINE int2 find_tile(const uint tile, const uint down, const uint across) {
  const uint band = tile / across / BAND_TILES * BAND_TILES, in_band = tile - band * across;
  const uint height = min(down - band, (uint)BAND_TILES);
  return (int2)(band + in_band % height, in_band / height);
}

INLINE task find_task(const uint index, const int m, const int n, const int k, const int batches,
                      const int slice_depth) {
  const uint down = CEIL_DIV(m, TASK_M), across = CEIL_DIV(n, TASK_N);
  const uint c_batch = index / (down * across);
  const int2 corner = find_tile(index % (down * across), down, across) * (int2)(TASK_M, TASK_N);
  const int first_k = c_batch / batches * slice_depth, depth = min(slice_depth, k - first_k);
  const task found = {corner.x, corner.y, first_k, depth, c_batch % batches, c_batch};
  return found;
}
