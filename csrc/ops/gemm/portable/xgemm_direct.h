// XgemmDirect's parameters, which are Xconvgemm's too.
#pragma once

#include "ops/gemm/portable/tiling.h"

enum { KWID, MDIMAD, MDIMCD, NDIMBD, NDIMCD, PADA, PADB, VWMD, VWND, WGD, CLB_DIRECT_COUNT };

extern const clb_family clb_xgemm_direct;
extern const clb_parameter clb_direct_parameters[CLB_DIRECT_COUNT];
clb_tiling clb_direct_tiling(const int *v);
