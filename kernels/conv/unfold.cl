// im2col and col2im, with a work-item for each place or pixel of each channel.

#include "common/window.cl"

typedef struct {
  long batch;
  int channel, index;
} item;

INLINE item find_item(const int channels, const int per_channel) {
  const ulong id = get_global_id(0), plane = id / per_channel, batch = plane / channels;
  const item found = {batch, plane - batch * channels, id - plane * per_channel};
  return found;
}

// Writes the columns of `count` places, from place `first` on.
KERNEL(GROUP_SIZE)
im2col(const long batches, const int channels, global const input *restrict images,
       const layout images_at, global output *restrict columns, const layout columns_at,
       const int conjugate, WINDOW_ARGUMENTS, const int first, const int count) {
  const item mine = find_item(channels, count);
  if (mine.batch >= batches) return;
  images += position(images_at, mine.batch, mine.channel, 0);
  columns += position(columns_at, mine.batch, (long)mine.channel * area(taps), mine.index);
  const int2 corner = origin + unravel(first + mine.index, places) * stride;

  // A few loads are under way before the first store waits for one.
  enum { AT_ONCE = 5 };
  int2 tap = 0;
  for (int left = area(taps); left > 0; left -= AT_ONCE) {
    input pixels[AT_ONCE];
    UNROLL
    for (int i = 0; i < AT_ONCE; i++) {
      const int2 at = corner + tap * step;
      const bool exists = i < left && is_inside(at, image_size);
      pixels[i] = exists ? images[(at.y * image_size.x + at.x) * images_at.col_stride] : 0;
      if (++tap.x == taps.x) tap = (int2)(0, tap.y + 1);
    }
    UNROLL
    for (int i = 0; i < AT_ONCE; i++, columns += columns_at.row_stride) {
      if (i < left) *columns = conjugate_input_if(conjugate, pixels[i]);
    }
  }
}

// The place along one axis that is `distance` from the first, or -1.
INLINE int place_at(const int distance, const int stride, const int places) {
  const uint place = stride == 1 ? distance : (uint)distance / stride;
  return place < places && place * stride == distance ? place : -1;
}

// Each pixel gathers its own terms, so that their order is fixed.
KERNEL(GROUP_SIZE)
col2im(const long batches, const int channels, global output *restrict images,
       const layout images_at, global const input *restrict columns, const layout columns_at,
       const int conjugate, WINDOW_ARGUMENTS) {
  const item mine = find_item(channels, area(image_size));
  if (mine.batch >= batches) return;
  images += position(images_at, mine.batch, mine.channel, mine.index);
  columns += position(columns_at, mine.batch, (long)mine.channel * area(taps), 0);
  const int2 distance = unravel(mine.index, image_size) - origin;

  number sum = widen(*images);
  for (int y = 0; y < taps.y; y++, columns += taps.x * columns_at.row_stride) {
    const int row = place_at(distance.y - y * step.y, stride.y, places.y);
    if (row < 0) continue;
    UNROLL_BY(4)
    for (int x = 0; x < taps.x; x++) {
      const int col = place_at(distance.x - x * step.x, stride.x, places.x);
      if (col < 0) continue;
      const long at = x * columns_at.row_stride + (row * places.x + col) * columns_at.col_stride;
      sum += conjugate_if(conjugate, widen(columns[at]));
    }
  }
  *images = narrow(sum);
}
