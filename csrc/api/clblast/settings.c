// What holds for the whole process: the caches, the math mode, and each thread's last error.
#include <stdatomic.h>

#include "api/clblast/call.h"
#include "routines/caches.h"

enum { UNSET = -1 };
static _Atomic int chosen_math = UNSET;

_Static_assert((int)CLBlastMathIeee == CLB_MATH_IEEE && (int)CLBlastMathFast == CLB_MATH_FAST,
               "the modes are numbered alike");

clb_status clb_api_math(clb_math *math) {
  if (chosen_math == UNSET) {
    CLB_TRY(clb_math_parse(NULL, math));
    atomic_compare_exchange_strong(&chosen_math, &(int){UNSET}, (int)*math);
  }
  *math = (clb_math)chosen_math;
  return CLB_OK;
}

CLBlastStatusCode CLBlastSetMath(CLBlastMath math) {
  if ((unsigned)math >= CLB_MATH_COUNT) {
    return clb_fail(CLBlastInvalidValue, "math is none of its enum's values");
  }
  chosen_math = (int)math;
  return CLBlastSuccess;
}

CLBlastStatusCode CLBlastGetMath(CLBlastMath *math) {
  if (!math) return clb_fail(CLBlastInvalidValue, "math is NULL");
  clb_math current = CLB_MATH_ACCURATE;
  const clb_status status = clb_api_math(&current);
  if (status == CLB_OK) *math = (CLBlastMath)current;
  return clb_api_status(status);
}

CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
  clb_device *found = NULL;
  const clb_status status = clb_device_of(device, &found);
  return clb_api_status(status == CLB_OK ? clb_fill_cache(found) : status);
}

CLBlastStatusCode CLBlastClearCache(void) {
  return clb_api_status(clb_release_memory());
}

const char *CLBlastGetLastError(void) {
  return clb_last_error();
}
