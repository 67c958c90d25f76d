// Operands as matrix units read them.
//
// a and the transpose of b are alike: a matrix of `side` rows and k columns. One that the copy
// instructions can read is left as it is. Others are packed into aligned rows along k, and:
// - A split float32 becomes three planes of bfloat16 that add up to it exactly.
// - A complex64 product becomes a real one of twice the depth and twice the columns.
// float64 and complex128 are not packed: cp.async can move single elements of those.
#pragma once

#include "families/family.h"

// Whether the problem's math asks for split products, rather than tf32 or the dtype itself.
bool clb_is_split(const clb_problem *problem);
bool clb_is_double(const clb_problem *problem);  // float64 or complex128
int clb_parts(const clb_problem *problem);       // the reals in an element
// The bytes that one real takes in one plane, and the planes.
int clb_stored_size(const clb_problem *problem);
int clb_planes(const clb_problem *problem);

// Whether 16 bytes at a time can be copied along the contiguous axis.
bool clb_has_aligned_lines(const clb_view *operand);
// A kernel that `realigns` reads 16-bit lines wherever they start.
bool clb_needs_packing(const clb_problem *problem, const clb_view *operand, bool realigns);

typedef struct {
  clb_view a, b_turned;
  // Holds `serial` at its start if a split met a value that it cannot serve.
  clb_buffer scratch;
  int64_t serial;
} clb_stored;

// Packs what needs it. A product's step covers `step` reals of k.
clb_status clb_store_operands(clb_call *call, const clb_problem *problem, int step, bool realigns,
                              int64_t scratch_bytes, clb_stored *stored);
