// Fragments of float64 tiles: 16 rows of a or real columns of b, over 4 reals of k.
// A file that defines tile_offset() comes before this one.

#define FRAGMENT_K 4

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

// A lane holds one k of two rows that lie 8 apart.
typedef double2 fragment;

// Any four k will do for the lanes of a row, if both operands take the same.
INLINE fragment load_fragment_at(const tile_form form, local const uchar *corner, const uint p,
                                 const int2 conjugate) {
  return (fragment)(real_entry(form, corner, lane_id() / 4, p, conjugate),
                    real_entry(form, corner, lane_id() / 4 | 8, p, conjugate));
}

INLINE fragment load_fragment(const tile_form form, local const uchar *corner,
                              const int2 conjugate) {
  return load_fragment_at(form, corner, lane_id() % 4, conjugate);
}

// Adds a times the first or the second 8 columns of b to a block's four sums.
INLINE void multiply_block(double *sums, const fragment *a, const fragment *b, const int block) {
  const double y = block ? b->y : b->x;
#if NVIDIA_SM >= 90
  __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
          " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
          : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
          : "d"(a->x), "d"(a->y), "d"(y));
#else
  UNROLL
  for (int i = 0; i < 4; i += 2) {
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i]), "+d"(sums[i + 1])
            : "d"(i ? a->y : a->x), "d"(y));
  }
#endif
}

#endif
