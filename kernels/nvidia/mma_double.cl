// Fragments of float64 tiles: 16 rows of a or real columns of b, over FRAGMENT_K reals of k.

#include "nvidia/mma_tiles.cl"

#define FRAGMENT_K DOUBLE_K

// A complex product is a real one: a row of a is its parts in turn, and a column of b is two,
// (re, -im) and (im, re). This reads such a real matrix out of a tile.
INLINE double real_entry(const tile_form form, local const uchar *tile, const uint row, const uint p,
                         const int2 conjugate) {
#if COMPLEX
  if (form.is_b) {
    const uint part = (row ^ p) % 2;
    const uint sign = (p % 2 & (conjugate.x ^ part)) ^ (part & conjugate.y);
    const uint2 bits = *(local const uint2 *)(tile + tile_offset(form, 0, row / 2, p / 2) + 8 * part);
    return as_double((uint2)(bits.x, bits.y ^ sign << 31));
  }
#endif
  return *(local const double *)(tile + tile_offset(form, 0, row, p / PARTS) + p % PARTS * 8);
}

#if !STAND_IN

// Of two rows that lie 8 apart, a lane holds every fourth k.
typedef struct {
  double entries[FRAGMENT_K / 4][2];
} fragment;

INLINE fragment load_fragment(const tile_form form, local const uchar *corner,
                              const int2 conjugate) {
  fragment loaded;
  UNROLL
  for (int i = 0; i < FRAGMENT_K / 2; i++) {
    local const uchar *quarter =
        corner + tile_offset(form, 0, i % 2 * 8 / (form.is_b ? PARTS : 1), i / 2 * 4 / PARTS);
    loaded.entries[i / 2][i % 2] = real_entry(form, quarter, lane_id() / 4, lane_id() % 4, conjugate);
  }
  return loaded;
}

// Adds a times the first or the second 8 columns of b to a block's four sums.
INLINE void multiply_block(double *sums, const fragment *a, const fragment *b, const int block) {
  const double(*x)[2] = a->entries, (*y)[2] = b->entries;
#if NVIDIA_SM >= 90 && FRAGMENT_K == 8
  __asm__("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
          " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
          : "d"(x[0][0]), "d"(x[0][1]), "d"(x[1][0]), "d"(x[1][1]), "d"(y[0][block]),
            "d"(y[1][block]));
#elif NVIDIA_SM >= 90
  __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
          " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
          : "d"(x[0][0]), "d"(x[0][1]), "d"(y[0][block]));
#else
  UNROLL
  for (int i = 0; i < FRAGMENT_K / 2; i++) {
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
            : "d"(x[i / 2][i % 2]), "d"(y[i / 2][block]));
  }
#endif
}

#endif
