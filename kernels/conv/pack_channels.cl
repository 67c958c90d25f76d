// Packs a convolution's filters, its images or both for an implicit product: with the channels
// last, padded with zeros, and split as any operand is. Either is a batch of matrices, with a row
// for each tap or pixel. With SAMPLES, the packed rows are JOINED neighbours from each place of a
// grid.
//
// A work-item writes one run. With fewer than RUN channels, that holds ROWS_IN_RUN rows.

#include "common/window.cl"
#include "gemm/matrix/runs.cl"

#define GROUP_SIZE 256

// A work-item's run.
typedef struct {
  uint matrix, first_row, first_channel;
  int start;  // in its packed matrix
} run_place;

// Neighbouring work-items should read neighbouring rows, unless channels are the contiguous axis.
// But two of them fill a sector of the cache.
INLINE run_place find_run(const uint index, const uint length, const uint channels,
                          const bool has_channels_last) {
  const uint runs = CEIL_DIV(channels, RUN), together = has_channels_last ? runs : 2 - runs % 2;
  const uint lines = CEIL_DIV(length, RUN * runs), matrix = index / (lines * runs);
  const uint inside = index - matrix * lines * runs, line = inside / together % lines;
  const uint run = inside / together / lines * together + inside % together;
  const run_place found = {matrix, line * ROWS_IN_RUN, run * RUN, (line * runs + run) * RUN};
  return found;
}

// Over a matrix whose rows are the pixels of an image of this size.
typedef struct {
  int2 size, places, origin, stride;
} grid;

// The given row, or -1 if it lies outside.
INLINE int sampled_row(const grid over, const uint place, const int neighbour) {
  const int2 pixel = over.origin + unravel(place, over.places) * over.stride + (int2)(neighbour, 0);
  return is_inside(pixel, over.size) ? pixel.y * over.size.x + pixel.x : -1;
}

// Matrix units would drop the last bits of a tf32, which bulk copies round.
INLINE part rounded(const part x) {
#if STORED_SIZE == 4
  return isnan(x) ? NAN : as_float(round_off(as_uint(x), 13) << 13);
#else
  return x;
#endif
}

// Each of `filter_sizes` and `image_sizes` holds the count of matrices, their rows, and their
// packed length. `channels` holds the count as given, and as packed.
KERNEL(GROUP_SIZE)
pack(const int filter_groups, const int2 channels, const int plane_step,
     global const input *restrict filters, const layout filters_at, const int4 filter_sizes,
     global stored *restrict packed_filters, const int8 filter_grid,
     global const input *restrict images, const layout images_at, const int4 image_sizes,
     global stored *restrict packed_images, const int8 image_grid GUARD_ARGUMENTS) {
  const bool is_image = get_group_id(0) >= filter_groups;
  const layout at = either(is_image, images_at, filters_at);
  const int4 sizes = is_image ? image_sizes : filter_sizes;
  const uint index = get_global_id(0) - (is_image ? filter_groups * GROUP_SIZE : 0);
  const run_place own =
      find_run(index, sizes.z, channels.y, abs(at.col_stride) <= abs(at.row_stride));
  if (own.matrix >= sizes.x || own.start >= sizes.z) return;

  global const input *given =
      (is_image ? images : filters) + position(at, own.matrix, 0, own.first_channel);
  const int8 numbers = is_image ? image_grid : filter_grid;
  const grid over = {numbers.s01, numbers.s23, numbers.s45, numbers.s67};
  part run[RUN];
  UNROLL
  for (int i = 0; i < ROWS_IN_RUN; i++) {
    const int row = SAMPLES ? sampled_row(over, own.first_row / JOINED + i / JOINED, i % JOINED)
                            : own.first_row + i;
    const bool exists = row >= 0 && own.first_row + i < sizes.y;
    UNROLL
    for (int j = 0; j < RUN / ROWS_IN_RUN; j++) {
      const bool is_given = exists && own.first_channel + j < channels.x;
      run[i * RUN / ROWS_IN_RUN + j] =
          is_given ? rounded(given[row * at.row_stride + j * at.col_stride]) : 0;
    }
  }
#if SPLIT
  mark_large_values(GIVEN_GUARD, is_image, run, filter_sizes.z);
#endif
  const long start = (long)own.matrix * sizes.z + own.start;
  const target to = {is_image ? packed_images : packed_filters, 1, plane_step};
  write_run(to, start & -plane_step, start & (plane_step - 1), run, FIXED_SHIFT);
}
