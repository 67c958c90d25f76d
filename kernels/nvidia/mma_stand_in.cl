// Fragments in plain OpenCL, with which tests run all the rest of GemmMma on a CPU.

#include "nvidia/mma_tiles.cl"

#if !IS_DOUBLE(INPUT)  // mma_double.cl has these for float64
#define FRAGMENT_K (32 / STORED_SIZE)

INLINE float real_entry(const tile_form form, local const uchar *tile, const int row, const int p,
                        const int2 conjugate) {
  const stored x = *(local const stored *)(tile + tile_offset(form, 0, row, p));
#if STORED_SIZE == 4
  return as_float((as_uint(x) + 0x1000) & ~0x1fff);
#else
  return INPUT == FLOAT16 ? from_float16(x) : from_bfloat16(x);
#endif
}
#endif

// A lane cannot ask others, so it holds every row or column that its sums need.
typedef struct {
  real lines[4][FRAGMENT_K];
} fragment;

fragment load_fragment(const tile_form form, local const uchar *corner, const int2 conjugate) {
  const int lane = lane_id();
  fragment loaded;
  for (int i = 0; i < (form.is_b ? 4 : 2); i++) {
    const int row = form.is_b ? i / 2 * 8 + lane % 4 * 2 + i % 2 : i * 8 + lane / 4;
    for (int p = 0; p < FRAGMENT_K; p++) {
      loaded.lines[i][p] = real_entry(form, corner, row, p, conjugate);
    }
  }
  return loaded;
}

void multiply_block(real *sums, const fragment *a, const fragment *b, const int block) {
  for (int i = 0; i < 4; i++) {
    for (int p = 0; p < FRAGMENT_K; p++) {
      sums[i] = fma(a->lines[i / 2][p], b->lines[2 * block + i % 2][p], sums[i]);
    }
  }
}
