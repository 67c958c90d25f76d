// Rebuilds a product's sums from their residues by the Chinese remainder theorem, and ends it with
// the epilogue. A work-group takes ROWS x CELL_N residues of each plane, and a work-item the four
// columns that share a word: two pairs, which lie 8 apart.

#include "gemm/matrix/emulated/strassen.cl"
#include "gemm/matrix/guard.cl"
#include "gemm/matrix/moduli.cl"
#include "gemm/epilogue_vectors.cl"

#define WORDS (CELL_N / 4)
#define PLANE_COUNT (MODULUS_COUNT * MODULUS_PRODUCTS)
#define OWN_COLS (4 * SPAN)  // of c

// A word of each plane, and the shifts of the rows of c that they stand for.
typedef struct {
  uint words[PLANE_COUNT];
  int shifts[SPAN];
} residue_row;

INLINE residue_row read_row(global const uchar *place, const long plane_stride, const guard by,
                            const int batch, const int row) {
  residue_row read;
  UNROLL
  for (int i = 0; i < PLANE_COUNT; i++, place += plane_stride)
    read.words[i] = *(global const uint *)place;
  UNROLL
  for (int i = 0; i < SPAN; i++) read.shifts[i] = shift_of(by, RESIDUES, false, batch, row + i);
  return read;
}

// What a part of a result is congruent to, from one modulus's words. It is under 2^10 in size.
INLINE int residue_at(const uint *words, const int row, const int col, const int part) {
  int bytes[MODULUS_PRODUCTS];
  UNROLL
  for (int i = 0; i < MODULUS_PRODUCTS; i++) bytes[i] = words[i] >> col / SPAN * 8 & 255;
#if STRASSEN
  return strassen_result(bytes, row, col % SPAN);
#elif COMPLEX
  return part ? bytes[0] - bytes[1] : bytes[0] + bytes[1];
#else
  return bytes[0];
#endif
}

// The integer nearest to zero that is congruent to these limbs. Every step but the last two is
// exact, and those are too if a double can hold the result.
INLINE double reduce_limbs(double *x) {
  const double multiple = rint(x[0] * (1.0 / PRODUCT[0]));
  UNROLL
  for (int i = 0; i < LIMBS; i++) x[i] = fma(multiple, -(double)PRODUCT[i], x[i]);
  const double carry = rint(x[2] / LIMB);
  return fma(fma(x[0], LIMB, x[1] + carry), LIMB, fma(carry, -LIMB, x[2]));
}

INLINE double rebuild(const uint *words, const int row, const int col, const int part) {
  double limbs[LIMBS] = {0};
  UNROLL
  for (int i = 0; i < MODULUS_COUNT; i++) {
    const int residue = residue_at(words + MODULUS_PRODUCTS * i, row, col, part);
    UNROLL
    for (int j = 0; j < LIMBS; j++) {
      limbs[j] = fma((double)residue, (double)WEIGHTS[i][part][j], limbs[j]);
    }
  }
  return reduce_limbs(limbs);
}

// The scaling is undone in two steps, since one factor could be out of range.
INLINE number sum_of(const residue_row *own, const int row, const int col, const int col_shift) {
#if COMPLEX
  const number sum = (number)(rebuild(own->words, row, col, 0), rebuild(own->words, row, col, 1));
#else
  const number sum = rebuild(own->words, row, col, 0);
#endif
  const int shift = own->shifts[row] + col_shift;
  return sum * double_power_of_two(-(shift >> 1)) * double_power_of_two((shift >> 1) - shift);
}

// How far a work-item's i-th column of c lies from its first.
INLINE int column_offset(const int i) {
  return i / (2 * SPAN) * 8 * SPAN + i % (2 * SPAN);
}

// `triangle` is 1 if only c's lower one is written, and -1 for the upper.
KERNEL(GROUP_SIZE)
combine(const int m, const int n, const int batches GUARD_ARGUMENTS, EPILOGUE_ARGUMENTS,
        global const uchar *restrict residues, const layout residues_at, global output *restrict c,
        const layout c_at, const int is_aligned, const int triangle) {
  const guard by = GIVEN_GUARD;
  const uint group = get_group_id(0), word = get_local_id(0) % WORDS;
  const uint down = CEIL_DIV(m, SPAN * ROWS), across = CEIL_DIV(n, SPAN * CELL_N);
  const int col =
      SPAN * (group % across * CELL_N + word / 16 * 64 + word % 4 * 16 + word % 16 / 4 * 2);
  const int first_row = group / across % down * SPAN * ROWS, batch = group / across / down;
  if (col >= n || !computes(by, RESIDUES, batch, first_row, col)) return;
  int col_shifts[OWN_COLS];
  UNROLL
  for (int j = 0; j < OWN_COLS; j++)
    col_shifts[j] = shift_of(by, RESIDUES, true, batch, col + column_offset(j));

  const int hop = GROUP_SIZE / WORDS, end_row = min(m, first_row + SPAN * ROWS);
  int row = first_row + SPAN * (get_local_id(0) / WORDS);
  residues += position(residues_at, batch * PLANE_COUNT, row / SPAN, residue_column(col / SPAN));
  // Each row is fetched while the one before is rebuilt.
  residue_row next = read_row(residues, residues_at.batch_stride, by, batch, row);
  UNROLL_BY(1)
  for (int turn = 1; turn <= ROWS / hop && row < end_row; turn++, row += SPAN * hop) {
    const residue_row own = next;
    residues += hop * residues_at.row_stride;
    if (turn < ROWS / hop && row + SPAN * hop < end_row)
      next = read_row(residues, residues_at.batch_stride, by, batch, row + SPAN * hop);
    const int first = triangle < 0 ? row : 0, end = triangle > 0 ? row + 1 : n;
    UNROLL
    for (int pair = 0; pair < SPAN * OWN_COLS / 2; pair++) {
      const int i = pair % SPAN, j = pair / SPAN * 2, left = col + column_offset(j);
      number sums[2] = {sum_of(&own, i, j, col_shifts[j]),
                        sum_of(&own, i, j + 1, col_shifts[j + 1])};
      const int from = max(first, left), count = row + i < m ? min(end, left + 2) - from : 0;
      if (from > left) sums[0] = sums[1];
      update_vector(c + position(c_at, batch, row + i, from), c_at.col_stride,
                    moved(GIVEN_EPILOGUE(batch), row + i, from), sums, count, is_aligned, 2);
    }
  }
}
