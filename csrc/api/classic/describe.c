// From BLAS's arguments to views. Each routine's arguments are visited in the order in which it
// takes them, since the first wrong one is to be reported.
#include "api/classic/classic.h"
#include "runtime/system/integers.h"

static void require(clb_classic *call, bool holds, clb_argument argument) {
  if (!holds && call->fault == CLB_ARG_NONE) call->fault = argument;
}

static clb_argument argument_of(const clb_classic *call, const clb_operand *operand) {
  return (clb_argument)(CLB_ARG_A + (operand - call->operands));
}

void clb_classic_check_option(clb_classic *call, clb_argument argument) {
  const struct {
    int value, least, most;
  } options[] = {
      [CLB_ARG_LAYOUT] = {call->layout, CLB_ROW_MAJOR, CLB_COLUMN_MAJOR},
      [CLB_ARG_SIDE] = {call->side, CLB_ON_LEFT, CLB_ON_RIGHT},
      [CLB_ARG_TRIANGLE] = {call->triangle, CLB_UPPER, CLB_LOWER},
      [CLB_ARG_TRANS_A] = {call->trans_a, CLB_NO_TRANS, CLB_CONJUGATE_TRANS},
      [CLB_ARG_TRANS_B] = {call->trans_b, CLB_NO_TRANS, CLB_CONJUGATE_TRANS},
      [CLB_ARG_DIAGONAL] = {call->diagonal, CLB_NON_UNIT, CLB_UNIT},
  };
  const int value = options[argument].value;
  require(call, options[argument].least <= value && value <= options[argument].most, argument);
}

int64_t clb_classic_check_size(clb_classic *call, clb_argument argument) {
  const int64_t sizes[] = {call->m, call->n, call->k, call->kl, call->ku};
  const int64_t size = sizes[argument - CLB_ARG_M];
  require(call, size >= 0, argument);
  return clb_max(size, 0);
}

// a b + c, for sizes, or INT64_MAX if that is less.
static int64_t saturated(int64_t a, int64_t b, int64_t c) {
  int64_t sum = 0;
  return __builtin_mul_overflow(a, b, &sum) || __builtin_add_overflow(sum, c, &sum) ? INT64_MAX
                                                                                    : sum;
}

static void lay_out(clb_operand *operand, clb_view view, int64_t extent, int access) {
  view.buffer = operand->buffer;
  view.offset += operand->offset;
  view.batch = 1;
  operand->view = view;
  operand->extent = clb_view_is_empty(&view) ? 0 : extent;
  operand->access = operand->extent == 0 ? 0 : access;
}

static void contiguous(clb_operand *operand, clb_dtype dtype, int64_t length, int access) {
  lay_out(operand, (clb_view){.dtype = dtype, .rows = length, .cols = 1, .row_stride = 1}, length,
          access);
}

// With a negative increment, the first element is the highest in memory.
static void strided(const clb_classic *call, clb_operand *vector, int64_t length, int access) {
  const int64_t step = length > 1 ? clb_max(vector->step, -INT64_MAX) : 1;
  const int64_t extent = saturated(length - 1, clb_abs(step), 1);
  const int64_t first = step < 0 && extent < INT64_MAX ? extent - 1 : 0;
  const clb_view view = {
      .dtype = call->dtype, .offset = first, .rows = length, .cols = 1, .row_stride = step};
  lay_out(vector, view, extent, access);
}

void clb_classic_vector(clb_classic *call, clb_operand *vector, int64_t length, int access) {
  require(call, vector->step != 0, argument_of(call, vector));
  strided(call, vector, length, access);
}

static void columns(clb_classic *call, clb_operand *matrix, int64_t rows, int64_t cols,
                    int access) {
  const int64_t least_step = call->takes_empty_lines ? rows : clb_max(rows, 1);
  require(call, matrix->step >= least_step, argument_of(call, matrix));
  const int64_t step = cols > 1 ? matrix->step : rows;
  const clb_view view = {
      .dtype = call->dtype, .rows = rows, .cols = cols, .row_stride = 1, .col_stride = step};
  lay_out(matrix, view, saturated(cols - 1, step, rows), access);
}

void clb_classic_matrix(clb_classic *call, clb_operand *matrix, int trans, int64_t rows,
                        int64_t cols, int access) {
  const bool is_turned = (call->layout == CLB_ROW_MAJOR) != (trans != CLB_NO_TRANS);
  columns(call, matrix, is_turned ? cols : rows, is_turned ? rows : cols, access);
}

static void widen(clb_operand *operand, int64_t count, int64_t distance) {
  if (count == 0 || operand->extent == 0) return;
  operand->extent = distance < 0 ? INT64_MAX : saturated(count, distance, operand->extent);
}

void clb_classic_repeat(clb_operand *operand, int64_t count, int64_t stride) {
  operand->view.batch = count;
  operand->view.batch_stride = count > 1 && operand->extent > 0 ? stride : 0;
  if (count == 0) operand->extent = 0;
  widen(operand, count - 1, stride);
}

void clb_classic_spread(clb_operand *operand, int64_t count, const int64_t *offsets) {
  int64_t farthest = 0;
  for (int64_t i = 0; i < count && farthest >= 0; i++) {
    if (offsets[i] < 0 || offsets[i] > farthest) farthest = offsets[i];
  }
  if (count == 0) operand->extent = 0;
  widen(operand, 1, farthest);
}

bool clb_classic_has_bad_step(const clb_classic *call, clb_argument operand) {
  const clb_operand *it = &call->operands[operand - CLB_ARG_A];
  const bool is_vector = operand == CLB_ARG_X || operand == CLB_ARG_Y;
  return call->fault == operand || (is_vector && it->extent > 0 && it->step == 0);
}

bool clb_classic_fits(const clb_operand *operand, int64_t room) {
  return operand->offset >= 0 && operand->offset <= room &&
         operand->extent <= room - operand->offset;
}

// Level 2's matrix, in any storage.
static void special(clb_classic *call, int64_t m, int64_t n, int access) {
  const clb_structure *is = &call->structure;
  if (is->storage == CLB_FULL) {
    clb_classic_matrix(call, &call->a, CLB_NO_TRANS, m, n, access);
  } else if (is->storage == CLB_BAND) {
    const int64_t diagonals = saturated(1, is->below, saturated(1, is->above, 1));
    columns(call, &call->a, diagonals, call->layout == CLB_ROW_MAJOR ? m : n, access);
  } else {
    const int64_t twice = saturated(n, n, n);
    contiguous(&call->a, call->dtype, twice < INT64_MAX ? twice / 2 : twice, access);
  }
}

static int input_access(const clb_classic *call) {
  return clb_scalar_is(call->alpha, 0) ? 0 : CLB_READS;
}

static int output_access(const clb_classic *call) {
  return clb_scalar_is(call->beta, 0) ? CLB_WRITES : CLB_UPDATES;
}

static void describe_rotation(clb_classic *call) {
  const clb_dtype dtype = call->dtype;
  contiguous(&call->a, dtype, 1, CLB_UPDATES);
  if (call->routine == CLB_BLAS_ROTG) {
    contiguous(&call->b, dtype, 1, clb_dtype_is_complex(dtype) ? CLB_READS : CLB_UPDATES);
    contiguous(&call->c, clb_dtype_real(dtype), 1, CLB_WRITES);
    contiguous(&call->x, dtype, 1, CLB_WRITES);
  } else {
    contiguous(&call->b, dtype, 1, CLB_UPDATES);
    contiguous(&call->x, dtype, 1, CLB_UPDATES);
    contiguous(&call->y, dtype, 1, CLB_READS);
    contiguous(&call->c, dtype, 5, CLB_UPDATES);  // the entries that the flag implies stay
  }
}

static void describe_map(clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const bool only_reads_x = routine == CLB_BLAS_COPY || routine == CLB_BLAS_AXPY;
  strided(call, &call->x, n, only_reads_x ? CLB_READS : CLB_UPDATES);
  if (routine == CLB_BLAS_SCAL) return;
  strided(call, &call->y, n, routine == CLB_BLAS_COPY ? CLB_WRITES : CLB_UPDATES);
  if (routine == CLB_BLAS_ROTM) contiguous(&call->a, call->dtype, 5, CLB_READS);
}

static void describe_reduction(clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  strided(call, &call->x, n, CLB_READS);
  if (routine <= CLB_BLAS_DOTC) strided(call, &call->y, n, CLB_READS);
  const bool is_real = routine == CLB_BLAS_NRM2 || routine == CLB_BLAS_ASUM;
  const clb_dtype number = is_real ? clb_dtype_real(call->dtype) : call->dtype;
  contiguous(&call->result, routine >= CLB_BLAS_AMAX ? CLB_INT64 : number, 1, CLB_WRITES);
}

static void describe_general_product(clb_classic *call) {
  clb_classic_check_option(call, CLB_ARG_TRANS_A);
  const int64_t m = clb_classic_check_size(call, CLB_ARG_M);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  call->structure.below = clb_classic_check_size(call, CLB_ARG_KL);
  call->structure.above = clb_classic_check_size(call, CLB_ARG_KU);
  // Unlike gemm, these leave y alone if the sums are empty.
  const int64_t some = m > 0 && n > 0;
  const bool is_plain = call->trans_a == CLB_NO_TRANS;
  special(call, m, n, some ? input_access(call) : 0);
  clb_classic_vector(call, &call->x, some * (is_plain ? n : m), input_access(call));
  clb_classic_vector(call, &call->y, some * (is_plain ? m : n), output_access(call));
}

static void describe_square_product(clb_classic *call) {
  const bool is_in_place = call->structure.form == CLB_TRIANGULAR;
  clb_classic_check_option(call, CLB_ARG_TRIANGLE);
  if (is_in_place) clb_classic_check_option(call, CLB_ARG_TRANS_A);
  if (is_in_place) clb_classic_check_option(call, CLB_ARG_DIAGONAL);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const int64_t k = clb_classic_check_size(call, CLB_ARG_K);
  *(call->structure.lower ? &call->structure.below : &call->structure.above) = k;
  special(call, n, n, is_in_place ? CLB_READS : input_access(call));
  clb_classic_vector(call, &call->x, n, is_in_place ? CLB_UPDATES : input_access(call));
  if (!is_in_place) clb_classic_vector(call, &call->y, n, output_access(call));
}

static void describe_rank_update(clb_classic *call) {
  const bool is_general = call->structure.form == CLB_GENERAL;
  if (!is_general) clb_classic_check_option(call, CLB_ARG_TRIANGLE);
  const int64_t m = clb_classic_check_size(call, is_general ? CLB_ARG_M : CLB_ARG_N);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const int access = m > 0 && n > 0 ? input_access(call) : 0;
  clb_classic_vector(call, &call->x, m, access);
  if (is_general || call->routine >= CLB_BLAS_SYR2) clb_classic_vector(call, &call->y, n, access);
  special(call, m, n, access ? CLB_UPDATES : 0);
}

static void describe_gemm(clb_classic *call) {
  clb_classic_check_option(call, CLB_ARG_TRANS_A);
  clb_classic_check_option(call, CLB_ARG_TRANS_B);
  const int64_t m = clb_classic_check_size(call, CLB_ARG_M);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const int64_t k = clb_classic_check_size(call, CLB_ARG_K);
  clb_classic_matrix(call, &call->a, call->trans_a, m, k, input_access(call));
  clb_classic_matrix(call, &call->b, call->trans_b, k, n, input_access(call));
  clb_classic_matrix(call, &call->c, CLB_NO_TRANS, m, n, output_access(call));
}

static void describe_sided_product(clb_classic *call) {
  const bool is_in_place = call->structure.form == CLB_TRIANGULAR;
  clb_classic_check_option(call, CLB_ARG_SIDE);
  clb_classic_check_option(call, CLB_ARG_TRIANGLE);
  if (is_in_place) clb_classic_check_option(call, CLB_ARG_TRANS_A);
  if (is_in_place) clb_classic_check_option(call, CLB_ARG_DIAGONAL);
  const int64_t m = clb_classic_check_size(call, CLB_ARG_M);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const int64_t side = call->side == CLB_ON_LEFT ? m : n;
  const int access = input_access(call);
  clb_classic_matrix(call, &call->a, CLB_NO_TRANS, side, side, access);
  clb_classic_matrix(call, &call->b, CLB_NO_TRANS, m, n, access | (is_in_place ? CLB_WRITES : 0));
  if (!is_in_place) clb_classic_matrix(call, &call->c, CLB_NO_TRANS, m, n, output_access(call));
}

static void describe_triangle_update(clb_classic *call) {
  clb_classic_check_option(call, CLB_ARG_TRIANGLE);
  clb_classic_check_option(call, CLB_ARG_TRANS_A);
  const int wrong_trans = call->structure.form == CLB_HERMITIAN ? CLB_TRANS : CLB_CONJUGATE_TRANS;
  require(call, call->trans_a != wrong_trans || !clb_dtype_is_complex(call->dtype),
          CLB_ARG_TRANS_A);
  const int64_t n = clb_classic_check_size(call, CLB_ARG_N);
  const int64_t k = clb_classic_check_size(call, CLB_ARG_K);
  clb_classic_matrix(call, &call->a, call->trans_a, n, k, input_access(call));
  if (call->routine >= CLB_BLAS_SYR2K) {
    clb_classic_matrix(call, &call->b, call->trans_a, n, k, input_access(call));
  }
  clb_classic_matrix(call, &call->c, CLB_NO_TRANS, n, n, output_access(call));
}

#define ROW(name, describe, form, storage) \
  [CLB_BLAS_##name] = {describe_##describe, CLB_##form, CLB_##storage}

// Levels 2 and 3.
static const struct {
  void (*describe)(clb_classic *call);
  clb_form form;
  clb_storage storage;
} routines[] = {
    ROW(GEMV, general_product, GENERAL, FULL),
    ROW(GBMV, general_product, GENERAL, BAND),
    ROW(SYMV, square_product, SYMMETRIC, FULL),
    ROW(SBMV, square_product, SYMMETRIC, BAND),
    ROW(SPMV, square_product, SYMMETRIC, PACKED),
    ROW(HEMV, square_product, HERMITIAN, FULL),
    ROW(HBMV, square_product, HERMITIAN, BAND),
    ROW(HPMV, square_product, HERMITIAN, PACKED),
    ROW(TRMV, square_product, TRIANGULAR, FULL),
    ROW(TBMV, square_product, TRIANGULAR, BAND),
    ROW(TPMV, square_product, TRIANGULAR, PACKED),
    ROW(TRSV, square_product, TRIANGULAR, FULL),
    ROW(TBSV, square_product, TRIANGULAR, BAND),
    ROW(TPSV, square_product, TRIANGULAR, PACKED),
    ROW(GER, rank_update, GENERAL, FULL),
    ROW(GERC, rank_update, GENERAL, FULL),
    ROW(SYR, rank_update, SYMMETRIC, FULL),
    ROW(SPR, rank_update, SYMMETRIC, PACKED),
    ROW(HER, rank_update, HERMITIAN, FULL),
    ROW(HPR, rank_update, HERMITIAN, PACKED),
    ROW(SYR2, rank_update, SYMMETRIC, FULL),
    ROW(SPR2, rank_update, SYMMETRIC, PACKED),
    ROW(HER2, rank_update, HERMITIAN, FULL),
    ROW(HPR2, rank_update, HERMITIAN, PACKED),
    ROW(GEMM, gemm, GENERAL, FULL),
    ROW(SYMM, sided_product, SYMMETRIC, FULL),
    ROW(HEMM, sided_product, HERMITIAN, FULL),
    ROW(TRMM, sided_product, TRIANGULAR, FULL),
    ROW(TRSM, sided_product, TRIANGULAR, FULL),
    ROW(SYRK, triangle_update, SYMMETRIC, FULL),
    ROW(HERK, triangle_update, HERMITIAN, FULL),
    ROW(SYR2K, triangle_update, SYMMETRIC, FULL),
    ROW(HER2K, triangle_update, HERMITIAN, FULL),
};

clb_argument clb_classic_describe(clb_classic *call) {
  const clb_classic_routine routine = call->routine;
  if (routine <= CLB_BLAS_ROTMG) {
    describe_rotation(call);
  } else if (routine <= CLB_BLAS_AXPY) {
    describe_map(call);
  } else if (routine <= CLB_BLAS_MIN) {
    describe_reduction(call);
  } else {
    call->structure = (clb_structure){.form = routines[routine].form,
                                      .storage = routines[routine].storage,
                                      .lower = call->triangle == CLB_LOWER,
                                      .unit_diagonal = call->diagonal == CLB_UNIT};
    clb_classic_check_option(call, CLB_ARG_LAYOUT);
    routines[routine].describe(call);
  }
  return call->fault;
}
