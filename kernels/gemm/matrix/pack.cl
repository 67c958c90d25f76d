// Packs a, the transpose of b or both, into lines of `depth` reals that end in zeros.

#define TILE_LINES 64
#define TILE_REALS 64
#define RUN_REALS RUN

#include "gemm/matrix/runs.cl"
#include "gemm/matrix/pack_tile.cl"

// A complex column of b becomes (re, -im) for the product's real part and (im, re) for its
// imaginary.
INLINE void write_column(const target to, const long line, const int first, const part *run,
                         const int shift) {
  part conjugated[RUN], swapped[RUN];
  UNROLL
  for (int j = 0; j < RUN; j++) conjugated[j] = j % 2 ? -run[j] : run[j], swapped[j] = run[j ^ 1];
  write_run(to, 2 * line, first, conjugated, shift);
  write_run(to, 2 * line + 1, first, swapped, shift);
}

INLINE void write_block(const target to, const part runs[OWN_LINES][RUN], const piece own,
                        const guard by) {
  const int first = PARTS * own.first_k;
  UNROLL
  for (int i = 0; i < OWN_LINES; i++) {
    if (i >= own.left.x || first >= to.depth) break;
    const long line = (long)own.batch * own.side + own.first_line + i;
    const int shift = shift_of(by, METHOD, own.is_b, own.batch, own.first_line + i);
#if SPLIT && !GUARDED
    mark_large_values(by, own.is_b, runs[i], to.depth);
#endif
    if (COMPLEX && own.is_b) {
      write_column(to, line, first, runs[i], shift);
    } else {
      write_run(to, line, first, runs[i], shift);
    }
  }
}

// Applies the shifts of balance.cl, where it has found some.
INLINE void balance_block(part runs[OWN_LINES][RUN], const piece own, const guard by, const int k) {
#if GUARDED && METHOD == BFLOAT16_SPLIT
  if (!by.header->is_balanced) return;
  global const char *shifts = by.balancing_shifts + (long)own.batch * k + own.first_k;
  UNROLL
  for (int j = 0; j < RUN; j++) {
    const int shift = j / PARTS < own.left.y ? shifts[j / PARTS] : 0;
    UNROLL
    for (int i = 0; i < OWN_LINES; i++) runs[i][j] *= power_of_two(own.is_b ? -shift : shift);
  }
#endif
}

KERNEL(GROUP_SIZE)
pack(OPERAND_ARGUMENTS GUARD_ARGUMENTS, const int pieces, const int depth, const int step,
     global stored *restrict packed_a, global stored *restrict packed_b) {
  const guard by = GIVEN_GUARD;
  FOR_EACH_TURN(turn) {
    const piece own = own_block(FIND_TILE(turn, depth));
    if (!is_wanted(by, METHOD, own.is_b, own.batch, own.first_line)) continue;
    part runs[OWN_LINES][RUN];
    read_block(runs, own);
    balance_block(runs, own, by, k);
    write_block((target){own.is_b ? packed_b : packed_a, depth, step}, runs, own, by);
  }
}
