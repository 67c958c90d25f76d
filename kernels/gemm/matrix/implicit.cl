// A convolution as an implicit product; see csrc/ops/gemm/matrix/implicit.h. With CONVOLVES, one
// operand has a row for each place of the window in each image, and k runs over its taps and
// within those over the channels.

#include "common/window.cl"

#ifndef CONVOLVES
#define CONVOLVES 0
#define IMAGES_ARE_B 0
#define GATHERS 0
#define FOLDS 0
#define JOINS 0
#endif

typedef struct {
  window window;
  int channels, padded_channels;
  int last_channels;  // where packing JOINS pixels: those of a row's last tap that the window has
  int padding;
  long image_jump;
} convolution;

#if CONVOLVES
#define CONVOLUTION_ARGUMENTS , WINDOW_ARGUMENTS, const int4 channels, const long image_jump
#define GIVEN_CONVOLUTION ((convolution){WINDOW, channels.x, channels.y, channels.z, 0, image_jump})
#else
#define CONVOLUTION_ARGUMENTS
#define GIVEN_CONVOLUTION ((convolution){0})
#endif

// With FOLDS, c's columns run through one image after another. This is how much further a column
// lies than its stride says.
INLINE long fold_of(const convolution *of, const uint col) {
  return FOLDS ? col / area(of->window.places) * of->image_jump : 0;
}

// Where the window's first tap lies. `at` is a batch of images with a row for each pixel.
typedef struct {
  long offset;
  int2 pixel;
} __attribute__((aligned(16))) window_place;

INLINE long pixel_offset(const window w, const layout at, const int2 pixel) {
  return ((long)pixel.y * w.image.x + pixel.x) * at.row_stride;
}

INLINE window_place find_place(const window w, const layout at, const uint row) {
  const uint image = row / area(w.places);
  const int2 pixel = w.origin + unravel(row - image * area(w.places), w.places) * w.stride;
  return (window_place){position(at, image, 0, 0) + pixel_offset(w, at, pixel), pixel};
}

typedef struct {
  int2 tap;
  int channel;
} window_term;

INLINE window_term find_term(const convolution *of, const uint p) {
  const uint tap = p / of->padded_channels;
  return (window_term){unravel(tap, of->window.taps), p - tap * of->padded_channels};
}

// Moves on by so many taps and channels, which takes no division.
INLINE void advance_term(const convolution *of, window_term *term, const int2 taps,
                         const int channels) {
  int2 tap = term->tap + taps;
  term->channel += channels;
  if (term->channel >= of->padded_channels) term->channel -= of->padded_channels, tap.x++;
  if (tap.x >= of->window.taps.x) tap.x -= of->window.taps.x, tap.y++;
  term->tap = tap;
}

// How far a tap's pixel lies from the window's place, where the stride is 1.
INLINE int2 reach_of(const window w, const int2 tap) {
  return w.origin + tap * w.step;
}

// An element of either operand, from the images or the filters as they were given.
INLINE input implicit_element(const convolution *of, const bool is_of_images,
                              global const input *given, const layout at, const int row,
                              const int p) {
  const window w = of->window;
  const window_term term = find_term(of, p);
  if (term.channel >= of->channels) return 0;
  if (!is_of_images)
    return given[position(at, row, term.tap.y * w.taps.x + term.tap.x, term.channel)];
  const window_place place = find_place(w, at, row);
  if (!is_inside(place.pixel + term.tap * w.step, w.image)) return 0;
  return given[place.offset + pixel_offset(w, at, term.tap * w.step) +
               term.channel * at.col_stride];
}
