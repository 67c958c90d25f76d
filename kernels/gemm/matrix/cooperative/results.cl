// A tile's sums leave through a box in local memory, BOX_M rows at a time. So the work-group writes
// along c's rows in vectors, whichever sums each lane held.

#include "gemm/matrix/cooperative/fragments.cl"

#define BOX_M HOP_M
#define BOX_PITCH (TILE_N + (IS_DOUBLE(INPUT) ? 0 : 4))  // a few doubles span the banks anyway
#define BOX_SIZE (BOX_M * BOX_PITCH * (int)sizeof(real))

// The elements that a work-item finishes at a time. A triangle's edge could cut a vector anywhere.
#define WIDTH (INPUT == UINT8 ? 2 : IN_C ? 1 : 16 / (int)sizeof(output))

typedef struct {
  local const real *sums;
  int2 corner, c_size;  // its first row and column in c, and all that c has
} box;

// The strip is found by choices, as registers have no index. So the epilogue is compiled only once.
INLINE void fill_box(local real *to, const warp_sums *sums, const int strip) {
  const uint lane = lane_id();
  UNROLL
  for (int j = 0; j < ACROSS; j++) {
    VECTOR_UNION(REAL, SUMS) c = {sums->of[0][j]};
    UNROLL
    for (int i = 1; i < DOWN; i++) c.all = i <= strip ? sums->of[i][j] : c.all;
    UNROLL
    for (uint i = 0; i < SUMS; i++) {
      const uint2 at = warp_corner() + (uint2)(C_PLACE);
      (to + tile_line(A_FORM, at.x) * BOX_PITCH + at.y)[j * HOP_N] = c.each[i];
    }
  }
}

// Reads the box's vector of this index, and gives its row and column in c. Returns how many of its
// elements lie inside c.
INLINE int read_vector(const box from, const uint index, number *sums, int2 *at) {
  const int2 own = (int2)(index / (TASK_N / WIDTH), index % (TASK_N / WIDTH) * WIDTH);
  load_local(sums, (local const number *)(from.sums + own.x * BOX_PITCH) + own.y, WIDTH);
  *at = from.corner + own;
  return at->x < from.c_size.x ? from.c_size.y - at->y : 0;
}

#define FOR_EACH_VECTOR(index) \
  UNROLL_BY(1)                 \
  for (uint index = get_local_id(0); index < BOX_M * TASK_N / WIDTH; index += GROUP_SIZE)

#if INPUT == UINT8

#include "gemm/matrix/emulated/int8_sums.cl"

INLINE void drain_box(const box from, const task mine, const guard by, const epilogue e,
                      global output *c, const layout c_at, const int alignment) {
  const uint modulus = modulus_of(mine.batch);
  bool passes = true;
  FOR_EACH_VECTOR(index) {
    int sums[WIDTH];
    int2 at;
    const int inside = read_vector(from, index, sums, &at);
    if (METHOD == RESIDUES && inside > 0) {
      *(global ushort *)(c + position(c_at, mine.batch, at.x, residue_column(at.y))) =
          residue_of(sums[0], modulus) | residue_of(sums[1], modulus) << 8;
    }
    for (int i = 0; i < WIDTH && METHOD == MAGNITUDES; i++) {
      if (i < inside && is_written(at + (int2)(0, i)))
        passes &= sums[i] >= least_magnitudes(mine.depth);
    }
  }
  if (METHOD == MAGNITUDES) report_magnitudes(by, (int3)(mine.row, mine.col, mine.batch), passes);
}

#else

#include "gemm/epilogue_vectors.cl"

// Undoes the scaling of a split's lines.
INLINE void unscale(number *sums, const guard by, const int batch, const int2 at) {
#if SPLIT
  const int2 row = as_int(1.0f) - halves_of(shift_of(by, METHOD, false, batch, at.x));
  UNROLL
  for (int i = 0; i < WIDTH; i++) {
    const float2 factors = as_float2(row - halves_of(shift_of(by, METHOD, true, batch, at.y + i)));
    sums[i] = sums[i] * factors.x * factors.y;
  }
#endif
}

INLINE void drain_box(const box from, const task mine, const guard by, const epilogue e,
                      global output *c, const layout c_at, const int alignment) {
  FOR_EACH_VECTOR(index) {
    number sums[WIDTH];
    int2 at;
    const int inside = read_vector(from, index, sums, &at);
    if (inside <= 0 || !is_written(at)) continue;
    unscale(sums, by, mine.batch, at);
    update_vector(c + position(c_at, mine.c_batch, at.x, at.y), c_at.col_stride,
                  moved(e, at.x, at.y), sums, inside, alignment >= WIDTH, WIDTH);
  }
}

#endif
