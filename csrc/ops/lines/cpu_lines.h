// What SymvCpu, GerCpu and TrsvCpu share: they take a matrix's lines as long streams through
// memory.
#pragma once

#include "ops/lines/lines.h"
#include "problem/cpu.h"

// TrsvCpu runs on one core, and has only the first two.
enum { VECTOR_WIDTH, STREAMS, ITEMS_PER_CORE, PARAMETER_COUNT };
enum { MOST_LANES = 16 };  // vectors in the workspace are whole at both ends

extern const clb_parameter clb_cpu_lines_parameters[PARAMETER_COUNT];
clb_parameters clb_cpu_lines_defaults(const clb_device *device, const clb_problem *problem);
const char *clb_cpu_lines_violation(const clb_device *device, const clb_problem *problem,
                                    const int *values);

void clb_cpu_lines_kernel(clb_kernel *kernel, const char *file, const char *entry, clb_dtype dtype,
                          const int *values);
// The work-items to launch, each of which gets at least `least_lines`.
int64_t clb_cpu_lines_tasks(const clb_call *call, const clb_lines *lines, int least_lines,
                            const int *values);
// A workspace of `count` of the numbers that a dtype is computed in.
clb_status clb_take_numbers(clb_call *call, clb_dtype dtype, int64_t count, clb_buffer *workspace);
