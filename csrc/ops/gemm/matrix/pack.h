// Operands as matrix units read them.
//
// a and the transpose of b are alike: a matrix of `side` rows and k columns. One that the copy
// instructions can read is left as it is. Others are packed into aligned rows along k, and:
// - A split float32 becomes three planes of bfloat16 that add up to it exactly.
// - A complex64 product becomes a real one of twice the depth and twice the columns.
// float64 and complex128 are not packed: cp.async can move single elements of those.
#pragma once

#include "ops/gemm/gemm.h"

// Whether the problem's math asks for split products, rather than tf32 or the dtype itself.
bool clb_is_split(const clb_gemm_problem *gemm);
bool clb_is_double(const clb_gemm_problem *gemm);  // float64 or complex128
int clb_parts(const clb_gemm_problem *gemm);       // the reals in an element
// The bytes that one real takes in one plane, and the planes.
int clb_packed_size(const clb_gemm_problem *gemm);
int clb_planes(const clb_gemm_problem *gemm);

// Whether 16 bytes at a time can be copied along the contiguous axis.
bool clb_has_aligned_lines(const clb_view *operand);
// A kernel that `realigns` reads 16-bit lines wherever they start.
bool clb_needs_packing(const clb_gemm_problem *gemm, const clb_view *operand, bool realigns);

typedef struct {
  clb_view a, b_turned;
  // Holds `serial` at its start if a split met a value that it cannot serve.
  clb_buffer scratch;
  int64_t serial;
} clb_packed;

// Packs what needs it. A product's step covers `step` reals of k.
clb_status clb_pack_operands(clb_call *call, const clb_gemm_problem *gemm, int step, bool realigns,
                             int64_t scratch_bytes, clb_packed *packed);
