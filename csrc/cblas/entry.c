#include "cblas/entry.h"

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

static void refuse(const char *function, const char *parameters, const clb_classic *call) {
  static const char option[] = "is none of the values that it may have";
  static const char size[] = "is negative";
  static const char dimension[] = "is less than 1, or than the length of a stored row or column";
  static const char increment[] = "is zero";
  static const struct {
    const char *name, *complaint;
  } faults[] = {
      [CLB_ARG_LAYOUT] = {"layout", option},
      [CLB_ARG_SIDE] = {"side", option},
      [CLB_ARG_TRIANGLE] = {"uplo", option},
      [CLB_ARG_TRANS_A] = {"trans", option},
      [CLB_ARG_TRANS_B] = {"trans_b", option},
      [CLB_ARG_DIAGONAL] = {"diag", option},
      [CLB_ARG_M] = {"m", size},
      [CLB_ARG_N] = {"n", size},
      [CLB_ARG_K] = {"k", size},
      [CLB_ARG_KL] = {"kl", size},
      [CLB_ARG_KU] = {"ku", size},
      [CLB_ARG_A] = {"lda", dimension},
      [CLB_ARG_B] = {"ldb", dimension},
      [CLB_ARG_C] = {"ldc", dimension},
      [CLB_ARG_X] = {"incx", increment},
      [CLB_ARG_Y] = {"incy", increment},
  };
  const char *name = faults[call->fault].name;
  RowMajorStrg = 0;
  cblas_xerbla(place_of(name, parameters), function, "%s %s\n", name,
               faults[call->fault].complaint);
}

void clb_cblas_call(const char *function, const char *parameters, clb_classic *call) {
  (void)clb_classic_describe(call);
  if (call->fault == CLB_ARG_NONE) {
    clb_cblas_report(function, clb_run_on_host_memory(call, clb_classic_run));
  } else {
    refuse(function, parameters, call);
  }
}
