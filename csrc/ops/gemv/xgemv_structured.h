// Xgemv's way with a structured matrix, under that family's parameters.
#pragma once

#include "ops/gemv/gemv.h"

clb_status clb_run_structured_gemv(clb_call *call, const clb_gemv_problem *gemv, int group_size,
                                   int turns, int in_flight);
