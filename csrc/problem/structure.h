// Which of a matrix's elements are stored, where, and what stands for the others.
#pragma once

#include "runtime/device/view.h"

typedef enum { CLB_GENERAL, CLB_TRIANGULAR, CLB_SYMMETRIC, CLB_HERMITIAN } clb_form;

// A routine takes the array that holds the matrix, which for
// - a band has a column for each of the matrix's, with (i, j) in row `above + i - j`;
// - a packed triangle is a single column, with one of the matrix's columns after another.
typedef enum { CLB_FULL, CLB_BAND, CLB_PACKED } clb_storage;

// All zeros is a general matrix in full storage.
//
// In a descriptor, the view that goes with any other has the whole matrix's shape, and sides of at
// most CLB_MAX_SIDE. A band's strides lead to the elements that it stores. A packed matrix has a
// stride of zero from one packed row or column to the next. Such a view says nothing of overlap, so
// the routine keeps the stored array apart from the other operands.
typedef struct {
  clb_form form;
  clb_storage storage;
  bool lower;            // which triangle is stored, unless the form is general
  bool unit_diagonal;    // a triangular matrix has ones there, which are not read
  int64_t below, above;  // a band's count of diagonals on each side of the main one
} clb_structure;

static inline bool clb_structure_is_plain(const clb_structure *structure) {
  return structure->form == CLB_GENERAL && structure->storage == CLB_FULL;
}

// Goes with clb_view_transpose.
static inline clb_structure clb_structure_transpose(clb_structure structure) {
  const int64_t below = structure.below;
  structure.below = structure.above;
  structure.above = below;
  structure.lower = structure.form != CLB_GENERAL && !structure.lower;
  return structure;
}

// Fills three words of an operation's key.
static inline void clb_structure_key(const clb_structure *is, int64_t words[3]) {
  words[0] = is->form << 4 | is->storage << 2 | is->lower << 1 | is->unit_diagonal;
  words[1] = is->below;
  words[2] = is->above;
}

// Roughly.
static inline double clb_stored_bytes(const clb_view *matrix, const clb_structure *is) {
  double rows = (double)matrix->rows / (is->form == CLB_GENERAL ? 1 : 2);
  if (is->storage == CLB_BAND) rows = fmin(rows, (double)(is->below + 1 + is->above));
  return rows * (double)matrix->cols * (double)clb_dtype_size(matrix->dtype);
}
