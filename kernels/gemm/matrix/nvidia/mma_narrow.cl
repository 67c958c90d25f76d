// Fragments of 8-bit, 16-bit or tf32 tiles, as warp_tile.cl uses them.

#define FRAGMENT_K (32 / STORED_SIZE)

#if STORED_SIZE == 4
#define MMA_TYPES "k8.row.col.f32.tf32.tf32.f32"
#elif INPUT == INT8 && !WIDENS
#define MMA_TYPES "k32.row.col.s32.s8.s8.s32"
#elif INPUT == UINT8
#define MMA_TYPES "k32.row.col.s32.u8.u8.s32"
#elif STORES_FLOAT16
#define MMA_TYPES "k16.row.col.f32.f16.f16.f32"
#else
#define MMA_TYPES "k16.row.col.f32.bf16.bf16.f32"
#endif

typedef struct {
  uint quarters[4];
} mma_fragment;

#define LOAD_QUARTERS(order, to, from)                                            \
  PTX("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
      : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                        \
      : "r"(shared_address(from))                                                 \
      : "memory")

// Which half of the rows a quarter has, and which of k.
INLINE int2 halves_of_quarter(const tile_form form, const int quarter) {
  return form.is_b ? (int2)(quarter / 2, quarter % 2) : (int2)(quarter % 2, quarter / 2);
}

#if WIDENS
#include "gemm/matrix/nvidia/widened_fragments.cl"
#endif

INLINE mma_fragment load_skewed(tile_form form, local const uchar *tile, const int corner,
                                const int row, const int index) {
  const int2 own = (int2)(corner + lane_id() / 4, lane_id() % 4 * 2);
  local const volatile ushort *first =
      (local const ushort *)(tile + skewed_offset(form, own.x, own.y));
  local const volatile ushort *second =
      (local const ushort *)(tile + skewed_offset(form, own.x, own.y + 1));
  form.skew = 0;
  mma_fragment loaded;
  UNROLL
  for (int i = 0; i < 4; i++) {
    const int2 at = (int2)(row, index * FRAGMENT_K) + 8 * halves_of_quarter(form, i);
    const uint further = skewed_offset(form, at.x, at.y) / 2;
    loaded.quarters[i] = upsample(second[further], first[further]);
  }
  return loaded;
}

// The step's fragment of this index, from row `corner` + `row`.
INLINE mma_fragment load_fragment(const tile_form form, local const uchar *tile, const int corner,
                                  const int row, const int index) {
#if WIDENS
  if (form.size == 1 && form.along_k) return widen_along_k(form, tile, corner, row, index);
  if (form.size == 1) return widen_across_k(form, tile, corner, row, index);
#endif
  if (REALIGNS(form)) return load_skewed(form, tile, corner, row, index);
  // Every 8 lanes point to the lines of one quarter, in the order in which mma takes them.
  const int line = lane_id() % 8;
  const int2 halves = halves_of_quarter(form, lane_id() / 8);
  const int2 own =
      halves * (int2)(8, FRAGMENT_K / 2) + (form.along_k ? (int2)(line, 0) : (int2)(0, line));
  tile = tile_place(tile, tile_offset(form, 0, corner + own.x, own.y),
                    tile_offset(form, 0, row, index * FRAGMENT_K));
  mma_fragment loaded;
  uint *quarters = loaded.quarters;
  if (form.along_k) {
    LOAD_QUARTERS("", quarters, tile);
  } else {
    LOAD_QUARTERS(".trans", quarters, tile);
  }
  UNROLL
  for (int i = 0; i < 4 && STORED_SIZE == 4; i++) {
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(quarters[i]) : "f"(as_float(quarters[i])));
  }
  return loaded;
}

// Adds a b to the eight sums of two blocks.
INLINE void add_product(real *sums, const mma_fragment *a, const mma_fragment *b) {
  const uint *x = a->quarters, *y = b->quarters;
  UNROLL
  for (int block = 0; block < 2; block++, sums += 4, y += 2) {
    __asm__("mma.sync.aligned.m16n8" MMA_TYPES
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : FOUR_SUMS(0)
            : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
  }
}
