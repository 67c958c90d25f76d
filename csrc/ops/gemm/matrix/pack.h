// Operands as matrix units read them.
//
// a and the transpose of b are alike: a matrix of `side` lines and k columns. One that the copy
// instructions can read is left as it is. Others are packed into aligned lines along k, and:
// - A split float32 becomes three planes of bfloat16, or two of float16.
// - A complex64 product becomes a real one of twice the depth and twice the columns.
// float64 and complex128 are not packed: cp.async can move single elements of those.
#pragma once

#include "ops/gemm/matrix/guard.h"
#include "ops/gemm/matrix/implicit.h"

bool clb_is_split(const clb_gemm_problem *gemm);
bool clb_is_double(const clb_gemm_problem *gemm);  // float64 or complex128
int clb_parts(const clb_gemm_problem *gemm);       // the reals in an element
// The bytes that one real of an operand takes in one plane, and the planes.
int clb_packed_size(const clb_gemm_problem *gemm, const clb_view *operand);
int clb_planes(const clb_gemm_problem *gemm);

// What a main loop can read in place.
typedef struct {
  int alignment;         // the fewest bytes to which an operand's lines may be aligned
  bool widens;           // 8-bit elements to 16 bits
  bool splits;           // float32 into bfloat16 planes, whatever its layout
  bool shifts;           // images, in place of gathering them
  bool in_whole_chunks;  // so lines must also end at that alignment
  bool only_along_k;
} clb_loader;

// The most bytes, up to 16, that can be copied at a time along the contiguous axis. 0 if none is.
int clb_line_alignment(const clb_view *operand);
bool clb_suits_bulk_copies(const clb_view *operand);
bool clb_needs_packing(const clb_gemm_problem *gemm, const clb_view *operand, clb_loader loader);
// Whether 16-bit lines start at odd elements, and so can be copied only an element at a time.
bool clb_is_odd(const clb_view *operand);
// Whether a's or b's do, whatever their offsets.
bool clb_has_odd_lines(const clb_gemm_problem *gemm);

typedef struct {
  clb_view a, b_turned;
  int64_t a_count, b_count;  // the matrices of each that are packed
} clb_packed;

// Takes room for what needs packing. A product's step covers `step` reals of k. A float16 split
// gets room for the bfloat16 planes that it falls back on.
clb_status clb_take_packed(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                           int step, clb_loader loader, clb_packed *packed);
// Fills that room by gemm's method.
clb_status clb_pack_operands(clb_call *call, const clb_gemm_problem *gemm, const clb_guard *guard,
                             int step, clb_packed *packed);

// The work-groups of a kernel that packs so many pieces: see pack_tile.cl.
int64_t clb_packing_groups(const clb_device *device, clb_gemm_method method, const clb_guard *guard,
                           int64_t pieces);
