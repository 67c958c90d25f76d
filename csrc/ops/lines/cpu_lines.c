#include "ops/lines/cpu_lines.h"

enum { LEAST_SHARE_BYTES = 256 << 10 };  // of the matrix, for one work-item

const clb_parameter clb_cpu_lines_parameters[PARAMETER_COUNT] = {
    [VECTOR_WIDTH] = {"VECTOR_WIDTH", 2, 16, CLB_VALUES(2, 4, 8, 16)},
    [STREAMS] = {"STREAMS", 1, 16, CLB_VALUES(2, 4, 6, 8)},
    [ITEMS_PER_CORE] = {"ITEMS_PER_CORE", 1, 64, CLB_VALUES(1, 2, 4)},
};

clb_parameters clb_cpu_lines_defaults(const clb_device *device, const clb_problem *problem) {
  const clb_dtype dtype = clb_dtype_of(problem);
  // Each stream keeps its sums and its factor in registers.
  const int streams = clb_cpu_sums(device) / clb_dtype_parts(dtype) >= 16 ? 8 : 4;
  return (clb_parameters){{[VECTOR_WIDTH] = clb_cpu_vector_width(device, dtype),
                           [STREAMS] = streams,
                           [ITEMS_PER_CORE] = 1}};
}

const char *clb_cpu_lines_violation(const clb_device *device, const clb_problem *problem,
                                    const int *values) {
  (void)device, (void)problem;
  return clb_is_power_of_two(values[VECTOR_WIDTH]) ? NULL : "VECTOR_WIDTH must be a power of two";
}

clb_status clb_take_numbers(clb_call *call, clb_dtype dtype, int64_t count, clb_buffer *workspace) {
  return clb_take_temporary(call, count * clb_widened_size(dtype), workspace);
}

void clb_cpu_lines_kernel(clb_kernel *kernel, const char *file, const char *entry, clb_dtype dtype,
                          const int *values) {
  clb_kernel_init(kernel, file, entry, dtype, dtype);
  clb_define(kernel, "VECTOR_WIDTH", values[VECTOR_WIDTH]);
  clb_define(kernel, "STREAMS", values[STREAMS]);
}

int64_t clb_cpu_lines_tasks(const clb_call *call, const clb_lines *lines, int least_lines,
                            const int *values) {
  const int64_t workers = clb_cpu_workers(call->queue->device, values[ITEMS_PER_CORE],
                                          clb_lines_bytes(lines) / LEAST_SHARE_BYTES);
  return clb_clamp(lines->view.rows / least_lines, 1, workers);
}
