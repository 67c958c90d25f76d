// What becomes of a strip of an int8 product's sums.

#include "gemm/matrix/emulated/int8_sums.cl"

// A lane writes its 16 residues of a row's 64 columns side by side: see residue_column(). c is
// padded to whole cells.
INLINE void store_residues(const int *sums, const strip *to) {
  const uint modulus = modulus_of(to->place.z);
  global uchar *own =
      to->corner + lane_place(to->lane).x * to->row_stride + residue_column(lane_place(to->lane).y);
  UNROLL
  for (int chunk = 0; chunk < PAIRS / 8; chunk++) {
    const int first = chunk / 2 * 16 + chunk % 2;
    uint x[16];
    UNROLL
    for (int i = 0; i < 16; i++) x[i] = residue_of(sums[2 * (first + i / 2 * 2) + i % 2], modulus);
    if (to->room.x <= 0 || to->room.y <= pair_place(first).y) continue;
    *(global uint4 *)(own + pair_place(first).x * to->row_stride + pair_place(first).y) =
        (uint4)(join_bytes(x), join_bytes(x + 4), join_bytes(x + 8), join_bytes(x + 12));
  }
}

INLINE void test_magnitudes(const int *sums, const strip *of, const guard by, const int depth) {
  const int least = least_magnitudes(depth);
  bool passes = true;
  UNROLL
  for (int i = 0; i < 2 * PAIRS; i++) {
    const int2 at = lane_place(of->lane) + pair_place(i / 2) + (int2)(0, i % 2);
    const bool counts = at.x < of->room.x && at.y < of->room.y && is_written(of->place.xy + at);
    passes &= !counts | (sums[i] >= least);
  }
  report_magnitudes(by, of->place, passes);
}

INLINE void finish_int8_strip(const int *sums, const strip *to, const guard by, const int depth) {
  if (METHOD == RESIDUES) store_residues(sums, to);
  if (METHOD == MAGNITUDES) test_magnitudes(sums, to, by, depth);
}
