// Packs float64 or complex128 operands as int8 matrices: their RESIDUES, or their MAGNITUDES. Each
// matrix of a batch becomes PLANE_COUNT of those, whose lines have `depth` bytes and end in zeros.

#define RUN 4  // the bytes that a work-item writes at once
#define TILE_REALS (METHOD == RESIDUES ? 128 * PARTS * SPAN : 128)
#define TILE_LINES (4096 / TILE_REALS)
#define RUN_REALS (RUN * TILE_REALS / 128)
#define PLANE_COUNT (METHOD == RESIDUES ? MODULUS_COUNT * MODULUS_PRODUCTS : PARTS)

#include "gemm/matrix/emulated/modulo.cl"
#include "gemm/matrix/emulated/strassen.cl"
#include "gemm/matrix/guard.cl"
#include "gemm/matrix/moduli.cl"
#include "gemm/matrix/pack_tile.cl"

#if METHOD == RESIDUES

#define OFFSET (1UL << 62)  // lifts the integers above zero, so that their bytes are digits

#define WORD(bytes) ((bytes)[0] | (bytes)[1] << 8 | (bytes)[2] << 16 | (bytes)[3] << 24)

// A number under FOLDED that is congruent to `factor` (x - OFFSET). All but x are constants.
#define FOLDED 522000
INLINE uint fold(const ulong x, const uint factor, const uint modulus) {
  uint weights[8];
  UNROLL
  for (int i = 0; i < 8; i++) weights[i] = (uint)((1UL << 8 * i) % modulus) * factor % modulus;
  const uint sum = (modulus - (uint)(OFFSET % modulus)) * factor % modulus;
  return add_byte_products(add_byte_products(sum, x, WORD(weights)), x >> 32, WORD(weights + 4));
}

// Residues are not negative, which costs the units less power and so lets them run faster.
INLINE void write_residues(global uint *place, const long plane_stride, const ulong *x) {
  UNROLL
  for (int i = 0; i < MODULUS_COUNT; i++) {
    const uint modulus = MODULI[i];
    uint residues[PARTS][RUN];
    UNROLL
    for (int j = 0; j < RUN; j++) {
      const uint re = fold(x[PARTS * j] + OFFSET, 1, modulus);
#if COMPLEX
      const uint im = fold(x[2 * j + 1] + OFFSET, ROOTS[i], modulus);
      residues[0][j] = modulo(re + im, modulus);
      residues[1][j] = modulo(re - im + CEIL_DIV(FOLDED, modulus) * modulus, modulus);
#else
      residues[0][j] = modulo(re, modulus);
#endif
    }
    UNROLL
    for (int part = 0; part < PARTS; part++, place += plane_stride) {
      *place = join_bytes(residues[part]);
    }
  }
}

INLINE void write_run(global uint *place, const long plane_stride, const double *run,
                      const float norm, const bool is_b, const int depth) {
  ulong x[RUN_REALS];
  UNROLL
  for (int j = 0; j < RUN_REALS; j++) x[j] = convert_long_sat_rte(run[j]);
  write_residues(place, plane_stride, x);
}

#else

// Magnitudes are rounded down. Those of a line of zeros pass, since its sums are exact. A complex
// product's imaginary part pairs each part of a with the other part of b.
INLINE void write_run(global uint *place, const long plane_stride, const double *run,
                      const float norm, const bool is_b, const int depth) {
  const float factor = MAGNITUDE_STEPS * sqrt((float)depth) / norm;
  uint sizes[RUN], swapped[RUN];
  UNROLL
  for (int j = 0; j < RUN; j++) {
    sizes[j] = norm == 0 ? CHAR_MAX : (uint)fmin(fabs((float)run[j]) * factor, CHAR_MAX);
    swapped[j ^ 1] = sizes[j];
  }
  *place = join_bytes(sizes);
  if (COMPLEX) place[plane_stride] = is_b ? join_bytes(swapped) : join_bytes(sizes);
}

#endif

INLINE double scale_of(const guard by, const piece own, const int line) {
  return double_power_of_two(shift_of(by, METHOD, own.is_b, own.batch, line));
}

#if STRASSEN

// A work-item's two lines hold a run of each block. Past the edge, the second is of zeros.
INLINE void write_block(global uint *place, const long plane_stride,
                        double runs[OWN_LINES][RUN_REALS], const piece own, const guard by,
                        const int depth) {
  if (own.left.x <= 0) return;
  ulong4 blocks[2][2];
  UNROLL
  for (int i = 0; i < 4; i++) {
    const double scale = scale_of(by, own, min(own.first_line + i / 2, own.side - 1));
    blocks[i / 2][i % 2] = as_ulong4(convert_long4_sat_rte(scale * vload4(i % 2, runs[i / 2])));
  }
  UNROLL_BY(1)
  for (int product = 0; product < MODULUS_PRODUCTS; product++, place += plane_stride) {
    ulong factor[RUN];
    vstore4(strassen_factor(product, own.is_b, blocks), 0, factor);
    write_residues(place, MODULUS_PRODUCTS * plane_stride, factor);
  }
}

#else

// The runs move up, since only constants can index registers and the code of one is long.
INLINE void write_block(global uint *place, const long plane_stride,
                        double runs[OWN_LINES][RUN_REALS], const piece own, const guard by,
                        const int depth) {
  const int end = own.first_line + min(OWN_LINES, own.left.x);
  UNROLL_BY(1)
  for (int line = own.first_line; line < end; line++, place += depth / RUN) {
    const double factor = scale_of(by, own, line);
    double run[RUN_REALS];
    UNROLL
    for (int j = 0; j < RUN_REALS; j++) {
      run[j] = factor * runs[0][j];
      UNROLL
      for (int i = 1; i < OWN_LINES; i++) runs[i - 1][j] = runs[i][j];
    }
    write_run(place, plane_stride, run, summary_of(by, own.is_b, own.batch, line)->norm, own.is_b,
              depth);
  }
}

#endif

KERNEL(GROUP_SIZE)
residues(OPERAND_ARGUMENTS GUARD_ARGUMENTS, const int pieces, const int depth,
         global uint *restrict packed_a, global uint *restrict packed_b) {
  const guard by = GIVEN_GUARD;
  FOR_EACH_TURN(turn) {
    const piece own = own_block(FIND_TILE(turn, depth * (TILE_REALS / 128)));
    if (!is_wanted(by, METHOD, own.is_b, own.batch, own.first_line)) continue;
    double runs[OWN_LINES][RUN_REALS];
    read_block(runs, own);
    const long pitch = depth / RUN, plane_stride = CEIL_DIV(own.side, SPAN) * pitch;
    const long offset = own.batch * PLANE_COUNT * plane_stride + own.first_line / SPAN * pitch;
    write_block((own.is_b ? packed_b : packed_a) + offset + own.first_k / RUN_K, plane_stride, runs,
                own, by, depth);
  }
}
