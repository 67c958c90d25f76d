// Fragments of float64 or complex128 tiles, as warp_tile.cl uses them. They are four elements deep.

#define FRAGMENT_K (4 * PARTS)
#define PER_LINE (LINE_SIZE / STORED_SIZE)

// A lane holds one k of two rows that lie 8 apart; of a complex b, of one column.
typedef struct {
  number first, second;
} mma_fragment;

// Any four k will do for a fragment, if both operands take the same. With these, no read meets a
// bank twice, in any layout.
INLINE uint lane_k(const uint index) {
  const uint lane = lane_id() % 4;
#if COMPLEX
  return (lane ^ index) % 2 * 4 + lane;
#else
  return (lane ^ index / 2) % 2 * 8 + 2 * lane + (index ^ lane / 2) % 2;
#endif
}

// The units want one part of two rows in neighbouring registers, so parts are read one by one.
INLINE number load_parts(local const uchar *from) {
#if COMPLEX
  local const volatile double *parts = (local const volatile double *)from;
  return (number)(parts[0], parts[1]);
#else
  return *(local const double *)from;
#endif
}

// The step's fragment of this index, from row `corner` + `row`.
INLINE mma_fragment load_fragment(const tile_form form, local const uchar *tile, const int corner,
                                  const int row, const int index) {
  // A complex b's columns are dealt out so that each lane's sums land where a strip has them.
  const bool is_dealt = COMPLEX && form.is_b;
  const int own = is_dealt ? lane_id() / 4 % 2 * 4 + lane_id() / 8 : lane_id() / 4;
  const uint offset = tile_offset(form, 0, corner + own, lane_k(index % (PER_LINE / 4)));
  const int p = 4 * index / PER_LINE * PER_LINE;
  local const uchar *first = tile_place(tile, offset, tile_offset(form, 0, row, p));
  local const uchar *second = tile_place(tile, offset, tile_offset(form, 0, row + 8, p));
  mma_fragment loaded;
  loaded.first = is_dealt ? *(local const number *)first : load_parts(first);
  if (!is_dealt) loaded.second = load_parts(second);
  return loaded;
}

// Adds a real product of 16 x 4 by 4 x 8. A lane has two neighbouring columns, whose sums lie
// `across` apart.
INLINE void add_real_product(double *sums, const int across, const double2 a, const double b) {
#if NVIDIA_SM >= 90
  __asm__(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[across]), "+d"(sums[2]), "+d"(sums[2 + across])
      : "d"(a.x), "d"(a.y), "d"(b));
#else
  UNROLL
  for (int i = 0; i < 4; i += 2) {
    __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(sums[i]), "+d"(sums[i + across])
            : "d"(i ? a.y : a.x), "d"(b));
  }
#endif
}

// Adds a b to the eight sums of two blocks. The units negate an operand for free.
INLINE void add_product(double *sums, const mma_fragment *a, const mma_fragment *b) {
#if COMPLEX
  const double2 re = (double2)(a->first.x, a->second.x), im = (double2)(a->first.y, a->second.y);
  const number y = conjugate_if(CONJUGATE_B, b->first);
  add_real_product(sums, 4, re, y.x);
  add_real_product(sums + 1, 4, re, y.y);
  add_real_product(sums, 4, im, CONJUGATE_A ? y.y : -y.y);
  add_real_product(sums + 1, 4, im, CONJUGATE_A ? -y.x : y.x);
#else
  add_real_product(sums, 1, (double2)(a->first, a->second), b->first);
  add_real_product(sums + 4, 1, (double2)(a->first, a->second), b->second);
#endif
}
