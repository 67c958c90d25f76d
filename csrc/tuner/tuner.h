// Finds the fastest parameters of a family, or the fastest family of a routine, for one problem.
#pragma once

#include "tuner/tuning.h"

// Changes no later call. The caller frees the result, even after a failure.
clb_status clb_tune(const clb_tuning *tuning, clb_tuned *tuned);
void clb_tuned_free(clb_tuned *tuned);
// The result as a row, which chooses its family if that beat another.
clb_row clb_tuned_row(const clb_device *device, const clb_tuned *tuned);
