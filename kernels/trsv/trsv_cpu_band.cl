// TrsvCpu on a band: solves a x = b by substitution on one core.
//
// The unknowns go in pieces of `pitch`, which is at least the band's width. The workspace holds the
// sums of one piece, its unknowns, and those of the piece before. An unknown takes the place of its
// right-hand side.

#include "trsv/cpu_band_by_diagonals.cl"
#include "trsv/cpu_band_by_lines.cl"

KERNEL(1)
tbsv(SOLVE_ARGUMENTS) {
  const lines given = GIVEN_LINES;
  const band a = band_of(&given, given.is_dotted);
  const column b = GIVEN_COLUMN(b);
  const long direction = is_backward ? -1 : 1;
  const course way = {
      direction,          direction * (a.row_stride + a.col_stride), -direction * a.col_stride,
      a.high - a.low - 1, given.diagonal == UNIT_DIAGONAL,           a.conjugate};
  const int pieces = CEIL_DIV(a.bottom, (long)pitch);
  for (int i = 0; i < pieces; i++) {
    const int top = (is_backward ? pieces - 1 - i : i) * pitch, bottom = min(a.bottom, top + pitch);
    const int last_top = top - direction * pitch;
    global number *sums = workspace - top, *found = sums + (1L + i % 2) * pitch;
    const band rows = with_rows(a, top, bottom), square = with_cols(rows, top, bottom);
    read_column(found, &b, top, bottom);
    for (int row = top; row < bottom; row++) sums[row] = 0;
    if (i > 0) {
      const band across = with_cols(rows, last_top, last_top + pitch);
      add_diagonals(&across, workspace + (2L - i % 2) * pitch - last_top, sums);
    }
    if (suits_lines(&square, &way)) {
      solve_by_lines(&square, &way, found, sums);
    } else {
      solve_by_diagonals(&square, &way, found, sums);
    }
    write_unknowns(x, x_at, top, bottom, found);
  }
}
