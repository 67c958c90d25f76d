// Finds the fastest parameters of a family, or the fastest family of a routine, for one problem.
#pragma once

#include "database/row.h"
#include "tuner/tuning.h"

// Changes no later call.
clb_status clb_tune(const clb_tuning *tuning, clb_tuned *tuned);
// Roughly, the seconds that a trial keeps a worker busy.
double clb_trial_cost(const clb_problem *problem);
// The result as a row, which chooses its family if that beat another.
clb_row clb_tuned_row(const clb_device *device, const clb_tuned *tuned);
