// A convolution as a product that matrix units do with no unfolded copy of the images.
//
// One operand is the filters, and the other has a row for each place of the window in each image.
// k runs over the window's taps, and within each over the channels. So a run along k is a run of
// one pixel's channels, which a main loop can gather from images whose channels come last.
#pragma once

#include "problem/window.h"

enum { CLB_PLACE_BYTES = 16 };  // of local memory, for each row of a gathered tile

typedef struct clb_implicit {
  clb_window window;
  clb_view filters, images;  // as given: a batch of each, with a row for each tap or pixel
  int64_t channels;          // in k, with zeros that fill the last chunk
  // Where packing has joined neighbouring pixels: those of a row's last tap that the window has.
  int64_t last_channels;
  bool images_are_b;
  bool gathers;  // else the window has one tap, and the images are packed with a row for each place
  // A tap's rows are the pixels' own, shifted, so that bulk copies can stand for gathering.
  bool can_shift;
  // c's columns run through one image after another, and each starts so much further on than their
  // stride says.
  int64_t image_jump;
  double stored_bytes, packing_bytes;  // of both operands, for the model
} clb_implicit;
