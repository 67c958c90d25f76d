// For libFuzzer: any text is read as a database file. The family of each row that is accepted must
// be able to judge and plan with its parameters.
#include <stdlib.h>
#include <string.h>

#include "database/named.h"
#include "database/sample.h"
#include "database/table.h"

#define MEMORY .global_bytes = (int64_t)1 << 36, .max_buffer_bytes = (int64_t)1 << 34
#define LIMITS .has_float64 = true, .max_group_size = 1024, .local_bytes = 48 << 10, MEMORY

static clb_device devices[] = {
    {.type = CLB_GPU,
     .name = "H100 80GB HBM3",
     .vendor = "NVIDIA",
     .architecture = "sm_90",
     .nvidia_sm = 90,
     .compute_units = 132,
     .vector_bytes = 4,
     LIMITS},
    {.type = CLB_CPU,
     .name = "A CPU",
     .architecture = "avx512",
     .compute_units = 8,
     .vector_bytes = 64,
     .level1_bytes = 32 << 10,
     .level2_bytes = 1 << 20,
     LIMITS},
};

static void ignore(const char *message) {
  (void)message;
}

static void plan_with(const clb_row *row, clb_device *device) {
  const clb_family *family = row->family;
  clb_any_problem problem;
  const clb_sample sample = {.dtype = row->dtype, .math = row->math};
  if (clb_sample_problem(device, family, &sample, &problem) != CLB_OK ||
      clb_family_check(family, device, &problem.base, &row->parameters) != CLB_OK) {
    return;
  }
  if (family->estimate) (void)family->estimate(device, &problem.base, row->parameters.values);
  clb_call call = {
      .queue = &(clb_queue){.device = device}, .mode = CLB_PLAN, .workspace_ceiling = INT64_MAX};
  if (family->run) (void)family->run(&call, &problem.base, row->parameters.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  clb_set_warning_handler(ignore);
  char *text = strndup((const char *)data, size);
  clb_table table;
  if (clb_table_parse("input", text, true, &table) == CLB_OK) {
    for (int i = 0; i < table.row_count; i++) {
      for (int d = 0; d < CLB_COUNT(devices); d++) plan_with(&table.rows[i], &devices[d]);
    }
    free(table.rows);
  }
  free(text);
  return 0;
}
