// The element-wise steps of level 3, which let a gemm read or write a triangle.
#pragma once

#include "problem/family.h"

// The diagonals where least <= column - row <= most.
typedef struct {
  int64_t least, most;
} clb_band;

// A matrix that is zero outside its band, and is not read there. A zero factor reads nothing.
typedef struct {
  clb_scalar factor;
  clb_view view;
  clb_band band;
} clb_term;

typedef enum { CLB_DIAGONAL_PLAIN, CLB_DIAGONAL_REAL, CLB_DIAGONAL_ONE } clb_diagonal_rule;

// c = x + y + c within c's band. x and y have one dtype, which is c's or its widened one.
typedef struct {
  clb_term x, y, c;
  clb_diagonal_rule diagonal;  // what becomes of the sums where column - row is `diagonal_at`
  int64_t diagonal_at;
} clb_band_update;

clb_status clb_update_band(clb_call *call, clb_band_update update);
