// Fragments of 16-bit or tf32 tiles: 16 rows of a or columns of b, over 32 bytes of k.

#include "nvidia/mma_tiles.cl"

#define FRAGMENT_K (32 / STORED_SIZE)

#if STORED_SIZE == 4
#define MMA_TYPES "k8.row.col.f32.tf32.tf32.f32"
#elif INPUT == FLOAT16
#define MMA_TYPES "k16.row.col.f32.f16.f16.f32"
#else
#define MMA_TYPES "k16.row.col.f32.bf16.bf16.f32"
#endif

typedef struct {
  uint quarters[4];
} fragment;

// Every 8 lanes point to the lines of one quarter, in the order in which mma takes them.
INLINE fragment load_fragment(const tile_form form, local const uchar *corner,
                              const int2 conjugate) {
  const int line = lane_id() % 8, quarter = lane_id() / 8;
  const int row = 8 * (form.is_b ? quarter / 2 : quarter % 2) + (form.along_k ? line : 0);
  const int p = FRAGMENT_K / 2 * (form.is_b ? quarter % 2 : quarter / 2) + (form.along_k ? 0 : line);
  const uint from = shared_address(corner + tile_offset(form, 0, row, p));
  fragment loaded;
  uint *q = loaded.quarters;
#define LOAD_MATRICES(order)                                                       \
  PTX("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
      : "=r"(q[0]), "=r"(q[1]), "=r"(q[2]), "=r"(q[3])                             \
      : "r"(from)                                                                  \
      : "memory")
  if (form.along_k) {
    LOAD_MATRICES("");
  } else {
    LOAD_MATRICES(".trans");
  }
  UNROLL
  for (int i = 0; i < 4 && STORED_SIZE == 4; i++) {
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(q[i]) : "f"(as_float(q[i])));
  }
  return loaded;
}

// Adds a times the first or the second 8 columns of b to a block's four sums.
INLINE void multiply_block(float *sums, const fragment *a, const fragment *b, const int block) {
  const uint *x = a->quarters, *y = b->quarters + 2 * block;
  __asm__("mma.sync.aligned.m16n8" MMA_TYPES
          " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
}
