// Copying blocks of a and b into the order in which tiles read them, widened to `number`.

#include "common/cpu_vectors.cl"

// A tile of c. A complex row takes two rows of registers: see join_parts().
#define ROWS (TILE_ROWS / PARTS)
#define COLS (TILE_VECTORS * LANES)

typedef vector tile_sums[ROWS][TILE_VECTORS][PARTS];

#define FOR_EACH_VECTOR(rows, vectors)    \
  UNROLL                                  \
  for (int i = 0; i < (rows); i++) UNROLL \
  for (int v = 0; v < (vectors); v++)

INLINE void clear_tile(tile_sums sums) {
  FOR_EACH_VECTOR(ROWS, TILE_VECTORS) sums[i][v][0] = sums[i][v][PARTS - 1] = 0;
}

#define REAL4_LANES (4 / PARTS)
#define BAND (2 * REAL4_LANES)  // the rows that are read side by side

typedef JOIN(REAL, 8) octet;
typedef octet loose_octet __attribute__((aligned(sizeof(real))));

// With a constant count, no loop remains.
INLINE void copy_run(global number *restrict to, const global input *restrict from,
                     const int count) {
  int i = 0;
  for (; i + LANES <= count; i += LANES) *(global loose_vector *)(to + i) = load_vector(from + i);
  for (; i < count; i++) to[i] = widen(from[i]);
}

// Turns BAND runs of REAL4_LANES numbers into REAL4_LANES runs of BAND. No shuffle crosses from one
// half of an octet to the other, which would be slower. No literal is made of smaller vectors,
// since Oclgrind crashes on those.
INLINE void transpose_patch(global number *restrict to, const long to_stride,
                            const global input *restrict from, const long from_stride) {
  octet in[REAL4_LANES];
  UNROLL
  for (int i = 0; i < REAL4_LANES; i++) {
    in[i].lo = load_real4(from + i * from_stride);
    in[i].hi = load_real4(from + (REAL4_LANES + i) * from_stride);
  }
#if !COMPLEX
  const octet a = in[0], b = in[1], c = in[2], d = in[3];
  in[0] = (octet)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
  in[1] = (octet)(c.s0, d.s0, c.s1, d.s1, c.s4, d.s4, c.s5, d.s5);
  in[2] = (octet)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
  in[3] = (octet)(c.s2, d.s2, c.s3, d.s3, c.s6, d.s6, c.s7, d.s7);
#endif
  UNROLL
  for (int i = 0; i < REAL4_LANES; i += 2) {
    const octet x = in[i], y = in[i + 1];
    const octet first = (octet)(x.s0, x.s1, y.s0, y.s1, x.s4, x.s5, y.s4, y.s5);
    const octet second = (octet)(x.s2, x.s3, y.s2, y.s3, x.s6, x.s7, y.s6, y.s7);
    *(global loose_octet *)(to + i * to_stride) = first;
    *(global loose_octet *)(to + (i + 1) * to_stride) = second;
  }
}

INLINE void gather(global number *restrict to, const int to_stride, const block from) {
  for (int i = 0; i < from.rows; i++) {
    UNROLL_BY(1) for (int j = 0; j < from.cols; j++) {
      to[i * to_stride + j] = widen(from.start[i * from.row_stride + j * from.col_stride]);
    }
  }
}

INLINE void copy_rows(global number *restrict to, const int to_stride, const block from) {
  for (int i = 0; i < from.rows; i++) {
    const global input *row = from.start + i * from.row_stride;
    copy_run(to + i * to_stride, row, from.cols);
  }
}

// At an edge, the last patch steps back to overlap the one before it.
INLINE void transpose_columns(global number *restrict to, const int to_stride, const block from) {
  for (int next_col = 0; next_col < from.cols; next_col += BAND) {
    const int j = MIN(next_col, from.cols - BAND);
    const global input *band = from.start + j * from.col_stride;
    for (int next_row = 0; next_row < from.rows; next_row += REAL4_LANES) {
      const int i = MIN(next_row, from.rows - REAL4_LANES);
      // Four patches span a cache line, and between them ask for that line of the next band.
      const global input *ahead = band + (BAND + i / REAL4_LANES % 4 * BAND / 4) * from.col_stride;
      UNROLL
      for (int q = 0; q < BAND / 4; q++) PREFETCH(ahead + q * from.col_stride + i);
      transpose_patch(to + i * to_stride + j, to_stride, band + i, from.col_stride);
    }
  }
}

// Makes a row-major copy of a block, with its rows `to_stride` apart.
OUTLINE void pack_rows(global number *to, const int to_stride, const block *from) {
  if (from->col_stride == 1) {
    copy_rows(to, to_stride, *from);
  } else if (from->row_stride == 1 && from->rows >= REAL4_LANES && from->cols >= BAND) {
    transpose_columns(to, to_stride, *from);
  } else {
    gather(to, to_stride, *from);
  }
}

// Fills the whole slivers from rows that have no gaps, a band at a time: one sliver at a time would
// take a single cache line from each row.
INLINE void deal_rows(global number *restrict to, const block from) {
  for (int first = 0; first < from.rows; first += BAND) {
    const int end = MIN(first + BAND, from.rows);
    for (int j = 0; j + COLS <= from.cols; j += COLS) {
      for (int i = first; i < end; i++) {
        const global input *run = from.start + i * from.row_stride + j;
        prefetch_bytes(run + BAND * from.row_stride, COLS * sizeof(input));
        copy_run(to + j * from.rows + i * COLS, run, COLS);
      }
    }
  }
}

// Cuts a block into row-major slivers of COLS columns, and lays them one after another. The last
// has only as many vectors as it needs.
OUTLINE void pack_slivers(global number *to, const block *from) {
  int j = 0;
  if (from->col_stride == 1) {
    deal_rows(to, *from);
    j = from->cols / COLS * COLS;
  }
  for (; j < from->cols; j += COLS) {
    block sliver = *from;
    sliver.start += j * from->col_stride;
    sliver.cols = MIN(COLS, from->cols - j);
    global number *packed = to + j * from->rows;
    const int vectors = CEIL_DIV(sliver.cols, LANES);
    if (sliver.cols % LANES != 0) {
      // Stale values would reach no result, but they could be subnormal, and slow.
      for (int i = 1; i <= from->rows; i++) ((global vector *)packed)[i * vectors - 1] = 0;
    }
    pack_rows(packed, vectors * LANES, &sliver);
  }
}

// Packing mostly waits for memory, and tiles leave the memory idle. So each tile asks for a few
// cache lines of what is to be packed next.
typedef struct {
  const global char *run;
  long stride;
  int run_bytes, offset;
  int lines_left, lines_per_tile;
} lookahead;

// A walk over a block, which ends after `tiles` tiles.
INLINE lookahead look_at(const block ahead, const int tiles) {
  const bool by_rows = ahead.col_stride == 1;
  const int runs = by_rows ? ahead.rows : ahead.row_stride == 1 ? ahead.cols : 0;
  const int run_bytes = (by_rows ? ahead.cols : ahead.rows) * sizeof(input);
  const int lines = runs * CEIL_DIV(run_bytes, LINE_BYTES);
  const lookahead walk = {
      .run = (const global char *)ahead.start,
      .stride = (by_rows ? ahead.row_stride : ahead.col_stride) * sizeof(input),
      .run_bytes = run_bytes,
      .lines_left = lines,
      .lines_per_tile = CEIL_DIV(lines, tiles),
  };
  return walk;
}

INLINE void look_further(lookahead *kept) {
  lookahead walk = *kept;
  const int lines = MIN(walk.lines_per_tile, walk.lines_left);
  for (int i = 0; i < lines; i++) {
    PREFETCH_FAR(walk.run + walk.offset);
    walk.offset += LINE_BYTES;
    if (walk.offset >= walk.run_bytes) {
      walk.run += walk.stride;
      walk.offset = 0;
    }
  }
  walk.lines_left -= lines;
  *kept = walk;
}
