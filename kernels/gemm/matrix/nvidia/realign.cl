// With A_REALIGNS or B_REALIGNS, 16-bit lines start at any even address, where cp.async cannot. So
// each is copied with the aligned blocks of 16 bytes that hold it, and lies as skewed in the tile
// as it does in them. Lanes then read their elements one by one.
//
// A form's `skew` has the low bits of the first line's address, and of the stride between lines.
// Every eighth line is skewed alike, so it holds for all steps.

#include "gemm/matrix/nvidia/swizzle.cl"

#define REALIGNS(form) ((form).is_b ? B_REALIGNS : A_REALIGNS)

INLINE int line_length(const tile_form form) {
  return form.along_k ? DEPTH : form.side;
}

// The spare block of each line also spreads a column over the banks.
INLINE uint skewed_offset(const tile_form form, const uint row, const uint p) {
  const uint line = form.along_k ? row : p, along = form.along_k ? p : row;
  return line * (2 * line_length(form) + 16) + (form.skew.x + line * form.skew.y) % 16 + 2 * along;
}
