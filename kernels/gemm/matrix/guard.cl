// What the kernels of an emulated product ask of its guard: how each line is scaled, and which
// method computes each cell of c. docs/emulation.md has the reasons.
//
// A line is a row of a or a column of b. With GUARDED, scan.cl has summed up each line and judge.cl
// has given each cell its verdict. A bfloat16 split can do without: it scales all lines alike, and
// only watches for overflow.

#include "gemm/matrix/packed.cl"

INLINE float power_of_two(const int exponent) {
  return as_float((127 + exponent) << 23);
}

// A shift in two, as exponents' bits. Undoing a row's and a column's at once could be out of range.
INLINE int2 halves_of(const int shift) {
  return (int2)(shift >> 1, shift - (shift >> 1)) << 23;
}

#if IS_DOUBLE(INPUT)
INLINE double double_power_of_two(const int exponent) {
  return as_double((long)(1023 + exponent) << 52);
}
#endif

// No sum of `depth` products overflows, if their factors' exponents add up to at most twice this.
INLINE int safe_exponent(const int depth) {
  return ((IS_DOUBLE(INPUT) ? 1021 : 125) - (32 - clz(depth - 1))) / 2;
}

// This lifts the last bit of the smallest float32 to that of the smallest bfloat16.
#define FIXED_SHIFT 16

#if GUARDED

// As in guard.h. Only a task of RESIDUES may meet several cells, as it writes only workspace.
#define CELL_M 128
#define CELL_N 256

// Of a line's finite reals.
typedef struct {
  uint4 large;    // a bit for each sample that is near the largest: see scan.cl
  short most;     // the exponent of the largest
  short spread;   // how far that lies above the exponent of the smallest but zero
  float density;  // the 1-norm, over the 2-norm and the root of the depth; 0 if it is unfit
  float norm;     // the 2-norm, once it is scaled
  int is_integer;
  uchar is_wanted[8];  // by each method. Only a cell's first line says so, for all of them
} line_summary;

typedef struct {
  int method;
  int is_refuted;  // by the product of MAGNITUDES
} verdict;

typedef struct {
  int is_used[METHOD_COUNT];     // by any cell, now or before balancing
  int safe_groups, is_balanced;  // see balance.cl
} guard_header;

typedef struct {
  global guard_header *header;
  global line_summary *lines;  // a's, then b's
  global verdict *verdicts;
  global short *shifts;  // that scale each line: for its first method, and then for bfloat16
  global char *balancing_shifts;  // that scale each column of a, and in reverse each row of b
  long a_lines, all_lines;
  int down, across;  // cells in a matrix of c
  int first_row;     // of c, from which this launch counts its rows
} guard;

// As clb_cells in guard.h.
typedef struct {
  int down, across, batches, first_row;
} cell_grid;

#define HEADER_SIZE 64

// Lines are padded to whole cells.
INLINE guard open_guard(global uchar *memory, const cell_grid cells) {
  const long a_lines = (long)cells.batches * cells.down * CELL_M;
  const long all_lines = a_lines + (long)cells.batches * cells.across * CELL_N;
  global line_summary *lines = (global line_summary *)(memory + HEADER_SIZE);
  global short *shifts = (global short *)(lines + all_lines);
  global verdict *verdicts = (global verdict *)(shifts + 2 * all_lines);
  global char *balancing_shifts =
      (global char *)(verdicts + (long)cells.batches * cells.down * cells.across);
  return (guard){(global guard_header *)memory,
                 lines,
                 verdicts,
                 shifts,
                 balancing_shifts,
                 a_lines,
                 all_lines,
                 cells.down,
                 cells.across,
                 cells.first_row};
}

// The int8 products of one matrix are so many of their kernel's batch.
#ifndef PRODUCTS_EACH
#define PRODUCTS_EACH 1
#endif

// The rows, and the columns, of c that one of theirs stands for: see strassen.cl.
#ifndef STRASSEN
#define STRASSEN 0
#endif
#define SPAN (1 + STRASSEN)

#define GUARD_ARGUMENTS , global uchar *guard_memory, const cell_grid guard_cells
#define GIVEN_GUARD open_guard(guard_memory, guard_cells)

INLINE long index_of(const guard by, const bool is_b, const long batch, const int line) {
  return line +
         (is_b ? by.a_lines + batch * by.across * CELL_N : by.first_row + batch * by.down * CELL_M);
}

INLINE global line_summary *summary_of(const guard by, const bool is_b, const int batch,
                                       const int line) {
  return by.lines + index_of(by, is_b, batch, line);
}

// Those of the following lines follow it.
INLINE global short *shifts_from(const guard by, const int method, const bool is_b, const int batch,
                                 const int line) {
  return by.shifts + (method == BFLOAT16_SPLIT) * by.all_lines + index_of(by, is_b, batch, line);
}

// A cell's first row, its first column and its matrix.
INLINE int3 corner_of(const guard by, const int cell) {
  return (int3)(cell / by.across % by.down * CELL_M, cell % by.across * CELL_N,
                cell / by.across / by.down);
}

INLINE global verdict *verdict_of(const guard by, const long batch, const int row, const int col) {
  return by.verdicts + (batch * by.down + (by.first_row + row) / CELL_M) * by.across + col / CELL_N;
}

INLINE int shift_of(const guard by, const int method, const bool is_b, const int batch,
                    const int line) {
  return *shifts_from(by, method, is_b, batch, line);
}

// Whether a line has to be packed for a method.
INLINE bool is_wanted(const guard by, const int method, const bool is_b, const int batch,
                      const int line) {
  return summary_of(by, is_b, batch, line & -(is_b ? CELL_N : CELL_M))->is_wanted[method];
}

INLINE bool is_used(const guard by, const int method) {
  return by.header->is_used[method];
}

// Asks for all that a cell's method needs.
INLINE void want(const guard by, const int method, const int batch, const int row, const int col) {
  by.header->is_used[method] = true;
  summary_of(by, false, batch, row & -CELL_M)->is_wanted[method] = true;
  summary_of(by, true, batch, col & -CELL_N)->is_wanted[method] = true;
}

// Whether a method works on this element of c.
INLINE bool computes(const guard by, const int method, const int batch, const int row,
                     const int col) {
  global const verdict *cell = verdict_of(by, batch, row, col);
  if (method == MAGNITUDES) return cell->method == method;  // is_refuted is still being written
  const verdict read = *cell;  // at once, as a task may ask about many cells
  return method == (read.method != MAGNITUDES ? read.method : read.is_refuted ? DIRECT : RESIDUES);
}

#else

// Each operand has a mark for each level that a value exceeds. The middle one is safe_exponent().
#define LEVELS 7
#define LEVEL_BITS 8

// The memory is never cleared, so a mark counts only if it holds this call's serial number.
typedef struct {
  global long *marks;
  long serial;
} guard;

#if SPLIT && !SPLITS_IN_LOOP
#define GUARD_ARGUMENTS , global long *marks, const long serial
#define GIVEN_GUARD ((guard){marks, serial})
#else
#define GUARD_ARGUMENTS
#define GIVEN_GUARD ((guard){0})
#endif

INLINE int shift_of(const guard by, const int method, const bool is_b, const int batch,
                    const int line) {
  return FIXED_SHIFT;
}

INLINE bool is_wanted(const guard by, const int method, const bool is_b, const int batch,
                      const int line) {
  return true;
}

INLINE bool is_used(const guard by, const int method) {
  int levels = 0;
  UNROLL
  for (int i = 0; i < 2 * LEVELS && SPLIT && !SPLITS_IN_LOOP; i++)
    levels += by.marks[i] == by.serial;
  return method == (levels < LEVELS ? METHOD : DIRECT);
}

INLINE bool computes(const guard by, const int method, const int batch, const int row,
                     const int col) {
  return is_used(by, method);
}

#endif
