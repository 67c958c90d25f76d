// A call as BLAS states it, with a layout, leading dimensions and increments. Both C interfaces
// and pyclblast fill one in, describe it, see to its buffers, and run it.
#pragma once

#include "routines/blas/blas.h"

// CBLAS and CLBlast number their options alike.
enum { CLB_ROW_MAJOR = 101, CLB_COLUMN_MAJOR };
enum { CLB_NO_TRANS = 111, CLB_TRANS, CLB_CONJUGATE_TRANS };
enum { CLB_UPPER = 121, CLB_LOWER };
enum { CLB_NON_UNIT = 131, CLB_UNIT };
enum { CLB_ON_LEFT = 141, CLB_ON_RIGHT };

// Arguments have BLAS's names, but that a packed matrix is a, and that
// - rot's c and s are alpha and beta, and rotm's param is a;
// - rotg's s is x, and rotmg's d1, d2, x1, y1 and param are a, b, x, y and c.
// DOT and GER are also dotu and geru.
// clang-format off
typedef enum {
  CLB_BLAS_ROTG, CLB_BLAS_ROTMG, CLB_BLAS_ROT, CLB_BLAS_ROTM,
  CLB_BLAS_SWAP, CLB_BLAS_SCAL, CLB_BLAS_COPY, CLB_BLAS_AXPY,
  CLB_BLAS_DOT, CLB_BLAS_DOTC, CLB_BLAS_NRM2, CLB_BLAS_ASUM, CLB_BLAS_SUM,
  CLB_BLAS_AMAX, CLB_BLAS_AMIN, CLB_BLAS_MAX, CLB_BLAS_MIN,

  CLB_BLAS_GEMV, CLB_BLAS_GBMV,
  CLB_BLAS_SYMV, CLB_BLAS_SBMV, CLB_BLAS_SPMV, CLB_BLAS_HEMV, CLB_BLAS_HBMV, CLB_BLAS_HPMV,
  CLB_BLAS_TRMV, CLB_BLAS_TBMV, CLB_BLAS_TPMV, CLB_BLAS_TRSV, CLB_BLAS_TBSV, CLB_BLAS_TPSV,
  CLB_BLAS_GER, CLB_BLAS_GERC,
  CLB_BLAS_SYR, CLB_BLAS_SPR, CLB_BLAS_HER, CLB_BLAS_HPR,
  CLB_BLAS_SYR2, CLB_BLAS_SPR2, CLB_BLAS_HER2, CLB_BLAS_HPR2,

  CLB_BLAS_GEMM, CLB_BLAS_SYMM, CLB_BLAS_HEMM,
  CLB_BLAS_SYRK, CLB_BLAS_HERK, CLB_BLAS_SYR2K, CLB_BLAS_HER2K,
  CLB_BLAS_TRMM, CLB_BLAS_TRSM,
} clb_classic_routine;
// clang-format on

// The arguments that can be wrong. An operand stands for its step.
typedef enum {
  CLB_ARG_NONE,
  CLB_ARG_LAYOUT,
  CLB_ARG_SIDE,
  CLB_ARG_TRIANGLE,
  CLB_ARG_TRANS_A,
  CLB_ARG_TRANS_B,
  CLB_ARG_DIAGONAL,
  CLB_ARG_M,
  CLB_ARG_N,
  CLB_ARG_K,
  CLB_ARG_KL,
  CLB_ARG_KU,
  CLB_ARG_A,  // from here on, in the order of a call's operands
  CLB_ARG_B,
  CLB_ARG_C,
  CLB_ARG_X,
  CLB_ARG_Y,
  CLB_ARG_RESULT,
} clb_argument;

enum { CLB_READS = 1, CLB_WRITES = 2, CLB_UPDATES = CLB_READS | CLB_WRITES };

typedef struct {
  clb_buffer buffer;
  int64_t offset;  // of its lowest element, in elements of its own dtype
  int64_t step;    // the increment or leading dimension, if it has one

  // Describing the call fills in the rest.
  clb_view view;   // as it is stored: a row-major matrix shows as its column-major transpose
  int64_t extent;  // the elements from the lowest to the highest, or INT64_MAX if those are more
  int access;      // zero if the call touches none of them
} clb_operand;

enum { CLB_CLASSIC_OPERANDS = 6 };

// Leave zero what the routine does not take.
typedef struct {
  clb_classic_routine routine;
  clb_dtype dtype;
  clb_math math;
  bool takes_empty_lines;  // a leading dimension may then be 0, where BLAS wants at least 1
  bool has_narrow_index;   // see clb_reduce_problem
  int layout, side, triangle, trans_a, trans_b, diagonal;
  int64_t m, n, k, kl, ku;
  clb_scalar alpha, beta;

  // clb_classic_run may replay a call, so it depends only on what is above and on the views.
  const clb_window *window;  // of a routine beyond BLAS
  union {
    struct {
      clb_operand a, b, c, x, y;
      clb_operand result;  // one element: real for nrm2 and asum, and int64 for an index
    };
    clb_operand operands[CLB_CLASSIC_OPERANDS];
  };

  // Describing the call fills in the rest.
  clb_structure structure;  // of its special matrix, as the arguments state it
  clb_argument fault;       // the first wrong argument, in BLAS's order
} clb_classic;

// describe.c

// Checks the arguments as reference BLAS does, describes the operands, and returns the fault.
// Level 1 takes an increment of zero, though running refuses to write one element twice.
clb_argument clb_classic_describe(clb_classic *call);

// Its parts, for routines beyond BLAS. Each records a fault unless there is one already.
void clb_classic_check_option(clb_classic *call, clb_argument argument);
int64_t clb_classic_check_size(clb_classic *call, clb_argument argument);  // returns it, or 0
// Refuses an increment of zero.
void clb_classic_vector(clb_classic *call, clb_operand *vector, int64_t length, int access);
// A matrix in the call's layout, which is rows x cols once `trans` has been applied.
void clb_classic_matrix(clb_classic *call, clb_operand *matrix, int trans, int64_t rows,
                        int64_t cols, int access);

// These make a described operand the first of a batch, and widen its extent to match. A negative
// stride or offset makes that INT64_MAX.
void clb_classic_repeat(clb_operand *operand, int64_t count, int64_t stride);
void clb_classic_spread(clb_operand *operand, int64_t count, const int64_t *offsets);

// Checks of a described operand, for the interfaces whose buffers have a size. These refuse an
// increment of zero in level 1 too. `room` is the buffer's length, in the units of the offset.
bool clb_classic_has_bad_step(const clb_classic *call, clb_argument operand);
bool clb_classic_fits(const clb_operand *operand, int64_t room);

// run.c

// Runs a described call with no fault, on its operands' views.
clb_status clb_classic_run(clb_call *core, const clb_classic *call);
// The same for a batch of axpy or gemm by lists. Offsets count from each operand's view.
typedef struct {
  int64_t count;
  const clb_scalar *alphas, *betas;
  const int64_t *offsets[CLB_CLASSIC_OPERANDS];
} clb_classic_lists;
clb_status clb_classic_run_listed(clb_call *core, const clb_classic *call,
                                  const clb_classic_lists *lists);
// op(matrix), whatever the layout.
clb_view clb_classic_apply(const clb_classic *call, const clb_operand *matrix, int trans);
