#include "tuner/field.h"

static const struct {
  clb_operation operation;
  clb_shape shape;
} routines[] = {
    {CLB_GEMM, {.m = 1024, .n = 1024, .k = 1024, .batch = 1}},
    {CLB_GEMV, {.m = 2048, .n = 2048, .k = 1, .batch = 1}},
    {CLB_AXPY, {.m = 1, .n = 1 << 22, .k = 1, .batch = 1}},
};

static clb_status gather_families(const clb_device *device, clb_field *field) {
  for (clb_fit fit = CLB_BEST_FIT; fit > CLB_DECLINES; fit--) {
    for (const clb_family *const *family = clb_families; *family; family++) {
      if ((*family)->pick || clb_family_fit(*family, device, &field->problem) != fit) continue;
      if (field->count < CLB_MAX_RIVALS) field->families[field->count++] = *family;
    }
  }
  if (field->count > 0) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "no kernel serves %s %s on %s",
                  clb_dtype_name(field->problem.a.dtype),
                  clb_operation_name(field->problem.operation), device->name);
}

static clb_status find_routine(const clb_tuning *tuning, clb_field *field) {
  const clb_sample *sample = &tuning->sample;
  for (int i = 0; i < CLB_COUNT(routines); i++) {
    const clb_operation operation = routines[i].operation;
    if (!clb_same_name(tuning->name, clb_operation_name(operation))) continue;
    clb_shape shape;
    CLB_TRY(clb_device_require(tuning->device, sample->dtype));
    CLB_TRY(clb_sample_shape(operation, routines[i].shape, sample->shape, &shape));
    field->problem = clb_problem_make(operation, sample->dtype, sample->math, shape);
    return gather_families(tuning->device, field);
  }
  return clb_fail(CLB_BAD_VALUE, "%s; the routines are gemm, gemv and axpy", clb_last_error());
}

static clb_status check_request(const clb_tuning *tuning) {
  if (tuning->fraction && !(*tuning->fraction > 0 && *tuning->fraction <= 1)) {
    return clb_fail(CLB_BAD_VALUE, "fraction is %g, but must be above 0 and at most 1",
                    *tuning->fraction);
  }
  if (tuning->seconds && !(*tuning->seconds > 0)) {
    return clb_fail(CLB_BAD_VALUE, "seconds is %g, but must be above 0", *tuning->seconds);
  }
  if (tuning->sample.dtype != CLB_INT64) return CLB_OK;
  return clb_fail(CLB_BAD_TYPE, "dtype is int64, but must be a floating-point or complex type");
}

clb_status clb_field_find(const clb_tuning *tuning, clb_field *field) {
  *field = (clb_field){0};
  CLB_TRY(check_request(tuning));
  const clb_family *family = NULL;
  if (clb_family_find(tuning->name, &family) != CLB_OK) return find_routine(tuning, field);
  field->named = field->families[field->count++] = family;
  return clb_sample_problem(tuning->device, family, &tuning->sample, &field->problem);
}

int64_t clb_field_size(const clb_device *device, const clb_field *field) {
  int64_t size = 0;
  for (int i = 0; i < field->count; i++) {
    size += clb_space_size(&(clb_space){device, &field->problem, field->families[i]});
  }
  return size;
}

clb_status clb_field_in_force(const clb_device *device, const clb_field *field,
                              clb_choice *choice) {
  if (!field->named) return clb_choose(device, &field->problem, choice);
  *choice = clb_choose_parameters(device, &field->problem, field->named);
  return CLB_OK;
}

double clb_problem_work(const clb_problem *problem) {
  const clb_view *a = &problem->a;
  const double outputs = (double)clb_view_size(&problem->c);
  if (problem->operation == CLB_GEMM) {
    return (clb_dtype_is_complex(a->dtype) ? 8e-9 : 2e-9) * outputs * (double)a->cols;
  }
  double elements = (double)clb_view_size(a) + outputs;
  if (problem->operation == CLB_GEMV) elements += (double)a->cols;
  if (problem->operation == CLB_AXPY) elements += outputs;
  return 1e-9 * elements * (double)clb_dtype_size(a->dtype);
}

const char *clb_rate_unit(clb_operation operation) {
  return operation == CLB_GEMM ? "GFLOP/s" : "GB/s";
}
