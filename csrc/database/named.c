#include "database/named.h"

#include <inttypes.h>

// Ends the error with the family's parameters, but for those to leave out.
static void list(const clb_family *family, const bool *leave_out) {
  const char *separator = "";
  for (int i = 0; i < family->parameter_count; i++) {
    if (leave_out != NULL && leave_out[i]) continue;
    clb_extend_error("%s %s", separator, family->parameters[i].name);
    separator = ",";
  }
}

static clb_status meet_unknown(clb_named *named, const char *name) {
  const clb_family *family = named->family;
  clb_guess guess = {.typed = name};
  for (int i = 0; i < family->parameter_count; i++) {
    clb_guess_offer(&guess, family->parameters[i].name);
  }
  if (named->is_lenient) {
    for (int i = 0; i < family->parameter_count; i++) {
      if (family->parameters[i].name == guess.nearest) named->misspelt[i] = name;
    }
    return CLB_OK;
  }
  if (guess.nearest != NULL) {
    return clb_fail(CLB_BAD_VALUE, "%s has no parameter '%.64s'. Did you mean '%s'?", family->name,
                    name, guess.nearest);
  }
  clb_set_error("%s has no parameter '%.64s'; it has", family->name, name);
  list(family, NULL);
  return CLB_BAD_VALUE;
}

clb_status clb_named_set(clb_named *named, const char *name, int64_t value) {
  const clb_family *family = named->family;
  for (int i = 0; i < family->parameter_count; i++) {
    const clb_parameter *parameter = &family->parameters[i];
    if (!clb_same_name(name, parameter->name)) continue;
    if (named->given[i] && !named->is_lenient) {
      return clb_fail(CLB_BAD_VALUE, "%s's %s is given twice", family->name, parameter->name);
    }
    if (value < parameter->least || value > parameter->most) {
      return clb_fail(CLB_BAD_VALUE, "%s's %s is %" PRId64 ", but must be from %d to %d",
                      family->name, parameter->name, value, parameter->least, parameter->most);
    }
    named->given[i] = true;
    named->parameters.values[i] = (int)value;
    return CLB_OK;
  }
  return meet_unknown(named, name);
}

static clb_status refuse_partial(const clb_named *named, const char *advice) {
  const clb_family *family = named->family;
  clb_set_error("%s is missing", family->name);
  list(family, named->given);
  for (int i = 0; i < family->parameter_count; i++) {
    if (named->given[i] || named->misspelt[i] == NULL) continue;
    clb_extend_error(". Did you mean '%s' for '%.64s'?", family->parameters[i].name,
                     named->misspelt[i]);
    return CLB_BAD_VALUE;
  }
  if (advice != NULL) clb_extend_error("; %s", advice);
  return CLB_BAD_VALUE;
}

clb_status clb_named_finish(clb_named *named, const char *advice, clb_parameters *parameters) {
  const clb_family *family = named->family;
  bool complete = true;
  for (int i = 0; i < family->parameter_count; i++) {
    if (!named->given[i] && family->parameters[i].optional) {
      named->parameters.values[i] = family->parameters[i].least;
      named->given[i] = true;
    }
    complete = complete && named->given[i];
  }
  if (!complete) return refuse_partial(named, advice);
  *parameters = named->parameters;
  return CLB_OK;
}
