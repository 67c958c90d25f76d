#include "database/choice.h"

#include "database/lookup.h"
#include "database/memo.h"
#include "database/overrides.h"
#include "database/rejections.h"
#include "database/shapes.h"
#include "database/store.h"

typedef struct {
  const clb_device *device;
  const clb_problem *problem;
  bool ignores_overrides, avoids_vendors;
} question;

static clb_fit fit_of(const question *asked, const clb_family *family) {
  if (asked->avoids_vendors && family->is_vendor) return CLB_DECLINES;
  if (clb_is_rejected(asked->device, clb_dtype_of(asked->problem), family, NULL))
    return CLB_DECLINES;
  // A driver's limit on the family's work-groups may leave it no valid parameters.
  const clb_device limited =
      clb_device_for_family(asked->device, clb_dtype_of(asked->problem), family);
  return clb_family_fit(family, &limited, asked->problem);
}

static const clb_override *usable_override(const question *asked, const clb_family *family) {
  if (asked->ignores_overrides) return NULL;
  const clb_override *override =
      clb_override_find(asked->device, family, clb_dtype_of(asked->problem));
  if (override == NULL) return NULL;
  return clb_is_usable(asked->device, asked->problem, family, &override->parameters) ? override
                                                                                     : NULL;
}

static clb_choice parameters_of(const question *asked, const clb_family *family) {
  const clb_override *override = usable_override(asked, family);
  if (override != NULL)
    return (clb_choice){family, override->parameters, .source = CLB_FROM_OVERRIDE};
  return clb_lookup_parameters(asked->device, asked->problem, family);
}

// Follows a family to the kernel that would run. False if none can.
static bool resolve(const question *asked, const clb_family *family, clb_choice *choice) {
  if (fit_of(asked, family) == CLB_DECLINES) return false;
  *choice = parameters_of(asked, family);
  if (family->pick != NULL) {
    family = family->pick(asked->problem, choice->parameters.values);
    if (fit_of(asked, family) == CLB_DECLINES) return false;
    *choice = parameters_of(asked, family);
  }
  return !clb_is_rejected(asked->device, clb_dtype_of(asked->problem), family, &choice->parameters);
}

static bool follow(const question *asked, const clb_row *chooser, clb_choice *choice) {
  if (chooser == NULL) return false;
  // A win on a plain matrix says nothing about a structured one.
  const clb_family *family = chooser->family;
  if (clb_shape_of(asked->problem).is_structured && !family->tuning_shape.is_structured)
    return false;
  return resolve(asked, family, choice);
}

static bool choose_by_fit(const question *asked, clb_choice *choice) {
  clb_fit best = CLB_DECLINES;
  for (const clb_family *const *family = clb_families; *family != NULL; family++) {
    const clb_fit fit = fit_of(asked, *family);
    clb_choice candidate;
    if (fit > best && !clb_is_passed_over(asked->device, asked->problem, *family) &&
        resolve(asked, *family, &candidate)) {
      best = fit;
      *choice = candidate;
    }
  }
  return best != CLB_DECLINES;
}

static bool follow_shipped_row(const question *asked, clb_choice *choice) {
  const clb_row *row = clb_lookup_chooser(asked->device, asked->problem, false);
  return row && !clb_is_passed_over(asked->device, asked->problem, row->family) &&
         follow(asked, row, choice);
}

// The family that serves where the user has saved nothing, or NULL.
static const clb_family *shipped_family(const clb_device *device, const clb_problem *problem) {
  const question asked = {device, problem, .ignores_overrides = true};
  clb_choice choice;
  const bool is_served = follow_shipped_row(&asked, &choice) || choose_by_fit(&asked, &choice);
  return is_served ? choice.family : NULL;
}

// A saved row displaces only the family that it was measured against.
static const clb_row *saved_chooser(const clb_device *device, const clb_problem *problem) {
  const clb_row *row = clb_lookup_chooser(device, problem, true);
  const clb_shape shape = clb_shape_of(problem);
  if (row == NULL || clb_shape_distance(&row->shape, &shape) == 0) return row;
  clb_shape sizes = shape;  // with what the row does not state
  sizes.m = row->shape.m, sizes.n = row->shape.n, sizes.k = row->shape.k;
  sizes.batch = row->shape.batch;
  const clb_any_problem measured =
      clb_problem_make(problem->operation, row->dtype, row->math, sizes);
  return shipped_family(device, problem) == shipped_family(device, &measured.base) ? row : NULL;
}

static bool choose_by_row(const question *asked, clb_choice *choice) {
  if (!follow(asked, saved_chooser(asked->device, asked->problem), choice))
    return follow_shipped_row(asked, choice);
  choice->is_asked_for = true;
  return true;
}

// Returns the latest pin that can serve the problem, or NULL.
static const clb_override *choose_by_pin(const question *asked, clb_choice *choice) {
  const clb_override *latest = NULL;
  for (const clb_family *const *family = clb_families; *family != NULL; family++) {
    if ((*family)->operation != asked->problem->operation) continue;
    const clb_override *override = usable_override(asked, *family);
    if (override == NULL || override->pin == CLB_UNPINNED) continue;
    if (latest != NULL && override->serial < latest->serial) continue;
    clb_choice candidate;
    if (resolve(asked, *family, &candidate)) {
      latest = override;
      *choice = candidate;
      choice->is_asked_for = true;
    }
  }
  return latest;
}

// A family counts as faster if it was measured to be, or if it fits better.
static void warn_if_slower(const question *asked, const clb_override *pin,
                           const clb_family *pinned) {
  clb_choice usual;
  const bool is_measured = choose_by_row(asked, &usual);
  if (!is_measured && !choose_by_fit(asked, &usual)) return;
  if (usual.family == pinned) return;
  if (!is_measured && fit_of(asked, usual.family) <= fit_of(asked, pinned)) return;
  if (!clb_override_may_warn(pin->family)) return;
  clb_warn("the override pins %s, which displaces the faster %s for this %s %s on %s; %s",
           pin->family->name, usual.family->name, clb_dtype_name(pin->dtype),
           pinned->operation->name, asked->device->name,
           pin->pin == CLB_PINNED ? "pass pin=False to set its parameters alone"
                                  : "for that speed, leave out the override");
}

static clb_status decide(const question *asked, clb_choice *choice) {
  const clb_override *pin = choose_by_pin(asked, choice);
  if (pin != NULL) warn_if_slower(asked, pin, choice->family);
  if (pin != NULL || choose_by_row(asked, choice) || choose_by_fit(asked, choice)) return CLB_OK;

  const clb_problem *problem = asked->problem;
  const char *reason = clb_rejection_reason(asked->device, problem);
  return clb_fail(reason != NULL ? CL_BUILD_PROGRAM_FAILURE : CLB_BAD_TYPE,
                  "no kernel can do this %s %s on %s%s%s", clb_dtype_name(clb_dtype_of(problem)),
                  problem->operation->name, asked->device->name, reason != NULL ? "; " : "",
                  reason != NULL ? reason : "");
}

clb_status clb_choose(const clb_device *device, const clb_problem *problem, clb_choice *choice) {
  clb_status status = CLB_OK;
  clb_lock(&clb_database_lock);
  if (!clb_memo_find(device, problem, choice)) {
    status = decide(&(question){device, problem, .ignores_overrides = false}, choice);
    if (status == CLB_OK) clb_memo_keep(device, problem, choice);
  }
  clb_unlock(&clb_database_lock);
  return status;
}

static clb_status decide_afresh(const question *asked, clb_choice *choice) {
  clb_lock(&clb_database_lock);
  const clb_status status = decide(asked, choice);
  clb_unlock(&clb_database_lock);
  return status;
}

clb_status clb_choose_without_overrides(const clb_device *device, const clb_problem *problem,
                                        clb_choice *choice) {
  return decide_afresh(&(question){device, problem, .ignores_overrides = true}, choice);
}

clb_status clb_choose_without_vendors(const clb_device *device, const clb_problem *problem,
                                      clb_choice *choice) {
  return decide_afresh(&(question){device, problem, .avoids_vendors = true}, choice);
}

clb_choice clb_choose_parameters(const clb_device *device, const clb_problem *problem,
                                 const clb_family *family) {
  clb_lock(&clb_database_lock);
  const clb_choice choice =
      parameters_of(&(question){device, problem, .ignores_overrides = false}, family);
  clb_unlock(&clb_database_lock);
  return choice;
}

const clb_family *clb_saved_family(const clb_device *device, const clb_problem *problem) {
  clb_lock(&clb_database_lock);
  const clb_row *row = saved_chooser(device, problem);
  const clb_family *family = row != NULL ? row->family : NULL;
  clb_unlock(&clb_database_lock);
  return family;
}

void clb_choice_reject(const clb_device *device, const clb_problem *problem,
                       const clb_choice *choice, int group_limit) {
  clb_lock(&clb_database_lock);
  clb_rejection_add(device, clb_dtype_of(problem), choice, group_limit);
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
}

void clb_choice_pass_over(const clb_device *device, const clb_problem *problem,
                          const clb_family *family) {
  clb_lock(&clb_database_lock);
  clb_pass_over(device, problem, family);
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
}

void clb_choices_forget(bool with_rejections) {
  clb_lock(&clb_database_lock);
  if (with_rejections) clb_rejections_clear();
  clb_store_forget_saved();
  clb_memo_clear();
  clb_unlock(&clb_database_lock);
}
