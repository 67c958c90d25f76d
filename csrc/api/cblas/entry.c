#include "api/cblas/entry.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Netlib's error handlers renumber the parameters of a row-major call while this is set. Ours are
// numbered as the caller wrote them, so it is cleared first.
__attribute__((visibility("default"))) int RowMajorStrg;

void cblas_xerbla(int parameter, const char *function, const char *format, ...) {
  if (parameter != 0) {
    (void)fprintf(stderr, "Parameter %d to routine %s was incorrect\n", parameter, function);
  }
  va_list arguments;
  va_start(arguments, format);
  (void)vfprintf(stderr, format, arguments);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void clb_cblas_report(const char *function, clb_status status) {
  if (status != CLB_OK) cblas_xerbla(0, function, "%s: %s\n", function, clb_last_error());
}

// Counts from 1, in a text such as "(int n, const float *x, int incx)".
static int place_of(const char *name, const char *parameters) {
  const size_t length = strlen(name);
  int place = 1;
  for (const char *at = parameters; *at; at++) {
    if (*at == ' ' && strncmp(at + 1, name, length) == 0 && strchr(",)", at[1 + length])) break;
    place += *at == ',';
  }
  return place;
}

static void refuse(const char *function, const char *parameters, clb_argument fault) {
  static const char option[] = "is none of the values that it may have";
  static const char size[] = "is negative";
  static const char dimension[] = "is less than 1, or than the length of a stored row or column";
  static const char increment[] = "is zero";
  const char *complaint = fault >= CLB_ARG_X   ? increment
                          : fault >= CLB_ARG_A ? dimension
                          : fault >= CLB_ARG_M ? size
                                               : option;
  // In the order of clb_argument.
  static const char names[][8] = {"",     "layout", "side", "uplo", "trans", "trans_b",
                                  "diag", "m",      "n",    "k",    "kl",    "ku",
                                  "lda",  "ldb",    "ldc",  "incx", "incy"};
  RowMajorStrg = 0;
  cblas_xerbla(place_of(names[fault], parameters), function, "%s %s\n", names[fault], complaint);
}

void clb_cblas_call(const char *function, const char *parameters, clb_classic *call) {
  const clb_argument fault = clb_classic_describe(call);
  if (fault == CLB_ARG_NONE) {
    clb_cblas_report(function, clb_run_on_host_memory(call, clb_classic_run));
  } else {
    refuse(function, parameters, fault);
  }
}
