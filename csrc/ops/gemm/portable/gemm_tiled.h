// How GemmTiled cuts k into slices, which the estimate of its time must know too.
#pragma once

enum {
  // Under these two, adding slices up costs more than they gain.
  CLB_TILED_LEAST_SLICE = 128,
  CLB_TILED_LEAST_SPLIT_K = 384,
  CLB_TILED_MOST_MERGED = 24,  // slices, within one launch
};
