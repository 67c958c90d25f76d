// Operands as matrix units read them.
//
// a and the transpose of b are alike: a matrix of `side` lines and k columns. One that the copy
// instructions can read is left as it is. Others are packed into aligned lines along k, and:
// - A split float32 becomes three planes of bfloat16, or two of float16.
// - A complex64 product becomes a real one of twice the depth and twice the columns.
// float64 and complex128 are not packed: cp.async can move single elements of those.
#pragma once

#include "ops/gemm/matrix/guard.h"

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
  int64_t a_count, b_count;  // the matrices of each that are packed
} clb_packed;

// Takes room for what needs packing. A product's step covers `step` reals of k. A float16 split
// gets room for the bfloat16 planes that it falls back on.
clb_status clb_take_packed(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                           int step, bool realigns, clb_packed *packed);
// Fills that room by gemm's method.
clb_status clb_pack_operands(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                             int step, clb_packed *packed);

// The work-groups of a kernel that packs so many pieces: see pack_tile.cl.
int64_t clb_packing_groups(const clb_device *device, clb_gemm_method method, const clb_guard *guard,
                           int64_t pieces);
