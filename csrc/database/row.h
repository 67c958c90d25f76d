// One line of the database: a family's parameters, and what they were measured on.
//
//   Xaxpy float32 n=4194304 layout=NN math=ieee | WGS=256 WPT=1 VW=4 | us=21.500 chooses=yes
//   Xaxpy float32 | WGS=256 WPT=1 VW=4
#pragma once

#include "database/words.h"
#include "problem/family.h"

typedef struct {
  const clb_family *family;
  clb_dtype dtype;  // of the inputs
  clb_parameters parameters;

  bool is_measured;  // if not, it suits every shape and math, and the rest is zero
  clb_shape shape;
  clb_math math;
  double seconds;
  bool chooses;  // no other family was faster
} clb_row;

// Reads a line that has no comment.
clb_status clb_row_parse(clb_span line, clb_row *row);
// Whether two rows speak of the same family on the same problem.
bool clb_row_replaces(const clb_row *row, const clb_row *other);
