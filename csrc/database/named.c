#include "database/named.h"

#include <inttypes.h>

// Ends a message with the family's parameters, but for those to leave out, and fails with it.
static clb_status fail_listing(clb_text *message, const clb_family *family, const bool *leave_out) {
  const char *separator = " ";
  for (int i = 0; i < family->parameter_count; i++) {
    if (leave_out != NULL && leave_out[i]) continue;
    clb_text_add(message, "%s%s", separator, family->parameters[i].name);
    separator = ", ";
  }
  clb_status status = clb_text_status(message);
  if (status == CLB_OK) status = clb_fail(CLB_BAD_VALUE, "%s", message->data);
  clb_text_free(message);
  return status;
}

clb_status clb_named_set(clb_named *named, const char *name, int64_t value) {
  const clb_family *family = named->family;
  for (int i = 0; i < family->parameter_count; i++) {
    const clb_parameter *parameter = &family->parameters[i];
    if (!clb_same_name(name, parameter->name)) continue;
    if (named->given[i]) {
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
  clb_text message = {0};
  clb_text_add(&message, "%s has no parameter '%.64s'; it has", family->name, name);
  return fail_listing(&message, family, NULL);
}

clb_status clb_named_finish(clb_named *named, clb_parameters *parameters) {
  const clb_family *family = named->family;
  bool complete = true;
  for (int i = 0; i < family->parameter_count; i++) {
    if (!named->given[i] && family->parameters[i].optional) {
      named->parameters.values[i] = family->parameters[i].least;
      named->given[i] = true;
    }
    complete = complete && named->given[i];
  }
  if (complete) {
    *parameters = named->parameters;
    return CLB_OK;
  }
  clb_text message = {0};
  clb_text_add(&message, "%s is missing", family->name);
  return fail_listing(&message, family, named->given);
}
