// Overriding, retrieving and tuning a kernel's parameters.
#include <inttypes.h>

#include "api/clblast/call.h"
#include "database/named.h"
#include "database/overrides.h"
#include "tuner/tuner.h"

_Static_assert(3 * CLB_MAX_PARAMETERS <= CLBLAST_MAX_PARAMETERS, "three kernels' parameters fit");

// What a call is about.
typedef struct {
  clb_device *device;
  const clb_family *family;
  clb_sample sample;
} subject;

static clb_status read_precision(CLBlastPrecision precision, clb_dtype *dtype) {
  static const CLBlastPrecision of_dtype[] = {
      [CLB_FLOAT16] = CLBlastPrecisionHalf,
      [CLB_FLOAT32] = CLBlastPrecisionSingle,
      [CLB_FLOAT64] = CLBlastPrecisionDouble,
      [CLB_COMPLEX64] = CLBlastPrecisionComplexSingle,
      [CLB_COMPLEX128] = CLBlastPrecisionComplexDouble,
  };
  for (*dtype = 0; precision != 0 && *dtype < CLB_COUNT(of_dtype); ++*dtype) {
    if (of_dtype[*dtype] == precision) return CLB_OK;
  }
  return clb_fail(CLB_BAD_VALUE, "precision is %d, but must be 16, 32, 64, 3232 or 6464",
                  (int)precision);
}

static clb_status read_subject(cl_device_id id, const char *name, CLBlastPrecision precision,
                               subject *about) {
  *about = (subject){0};
  if (clb_family_find(name ? name : "", &about->family) != CLB_OK) {
    return CLBlastInvalidOverrideKernel;
  }
  CLB_TRY(read_precision(precision, &about->sample.dtype));
  CLB_TRY(clb_api_math(&about->sample.math));
  return clb_device_of(id, &about->device);
}

static clb_status override(const subject *about, size_t count, const char **names,
                           const size_t *values) {
  if (count > 0 && (!names || !values)) {
    return clb_fail(CLB_BAD_VALUE, "the names or the values are NULL");
  }
  clb_named named = {.family = about->family, .is_lenient = true};
  for (size_t i = 0; i < count; i++) {
    if (names[i]) CLB_TRY(clb_named_set(&named, names[i], (int64_t)values[i]));
  }
  static const char advice[] =
      "to change only some, start from what CLBlastRetrieveParameters gives, or in C++ "
      "RetrieveParameters";
  clb_override wanted = {about->device, about->family, about->sample.dtype,
                         .pin = CLB_ALWAYS_PINNED};
  if (clb_named_finish(&named, advice, &wanted.parameters) != CLB_OK) {
    return CLBlastMissingOverrideParameter;
  }
  CLB_TRY(clb_override_begin(&wanted));
  clb_override_settle(wanted.serial);
  return CLB_OK;
}

CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision, size_t num_parameters,
                                            const char **parameters_names,
                                            const size_t *parameters_values) {
  subject about;
  clb_status status = read_subject(device, kernel_name, precision, &about);
  if (status == CLB_OK) {
    status = override(&about, num_parameters, parameters_names, parameters_values);
  }
  return clb_api_status(status);
}

static clb_status empty(CLBlastParameters *parameters) {
  if (!parameters) return clb_fail(CLB_BAD_VALUE, "parameters is NULL");
  parameters->count = 0;
  return CLB_OK;
}

static void append(CLBlastParameters *parameters, const clb_choice *choice) {
  for (int i = 0; i < choice->family->parameter_count; i++) {
    parameters->names[parameters->count] = choice->family->parameters[i].name;
    parameters->values[parameters->count++] = (size_t)choice->parameters.values[i];
  }
}

static clb_status retrieve(const subject *about, CLBlastParameters *parameters) {
  CLB_TRY(empty(parameters));
  clb_any_problem problem;
  CLB_TRY(clb_sample_problem(about->device, about->family, &about->sample, &problem));
  const clb_choice choice = clb_choose_parameters(about->device, &problem.base, about->family);
  append(parameters, &choice);
  return CLB_OK;
}

CLBlastStatusCode CLBlastRetrieveParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision,
                                            CLBlastParameters *parameters) {
  subject about;
  const clb_status status = read_subject(device, kernel_name, precision, &about);
  return clb_api_status(status == CLB_OK ? retrieve(&about, parameters) : status);
}

// Listens to a search until it has said how long that takes, if it is long.
static bool forecast(void *listener, const clb_tuned *so_far, const clb_outcome *trial) {
  (void)trial;
  clb_tuning *tuning = listener;
  tuning->report = NULL;
  const double hours = clb_trial_cost(&so_far->problem.base) * (double)so_far->trial_limit / 3600;
  if (hours >= 0.1) {
    clb_warn("tuning %s takes %" PRId64
             " trials and roughly %.1f hours; a smaller fraction takes less",
             tuning->name, so_far->trial_limit, hours);
  }
  return true;
}

static clb_status tune_one(clb_tuning tuning, const char *name, CLBlastParameters *parameters) {
  tuning.name = name;
  tuning.report = forecast;
  tuning.listener = &tuning;
  clb_tuned tuned;
  CLB_TRY(clb_tune(&tuning, &tuned));
  append(parameters, &tuned.best.choice);
  return CLB_OK;
}

static clb_status tune(clb_api_call *call, const char *name, CLBlastPrecision precision,
                       clb_shape shape, double fraction, CLBlastParameters *parameters) {
  CLB_TRY(empty(parameters));
  if (shape.m < 0 || shape.n < 0 || shape.k < 0) {
    return clb_fail(CLBlastInvalidDimension, "a size is negative");
  }
  CLB_TRY(clb_api_open(call));
  clb_queue *queue = call->core.queue;
  subject about;
  CLB_TRY(read_subject(queue->device->id, name, precision, &about));
  about.sample.shape = shape;
  const clb_tuning tuning = {
      .device = about.device, .queue = queue, .sample = about.sample, .fraction = &fraction};

  CLB_TRY(clb_api_begin(call));
  CLB_TRY(tune_one(tuning, about.family->name, parameters));
  if (!clb_same_name(about.family->name, "Xgemv")) return CLB_OK;
  CLB_TRY(tune_one(tuning, "XgemvFast", parameters));
  return tune_one(tuning, "XgemvFastRot", parameters);
}

CLBlastStatusCode CLBlastTune(cl_command_queue *queue, const char *kernel_name,
                              CLBlastPrecision precision, size_t m, size_t n, size_t k,
                              double fraction, CLBlastParameters *parameters) {
  clb_api_call call = {.queue = queue};
  const clb_shape shape = {.m = (int64_t)m, .n = (int64_t)n, .k = (int64_t)k};
  return clb_api_end(&call, tune(&call, kernel_name, precision, shape, fraction, parameters));
}
