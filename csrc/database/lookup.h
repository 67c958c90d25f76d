// Which stored row suits a problem best. All but the last need clb_database_lock.
#pragma once

#include "database/row.h"
#include "problem/family.h"

// Whether the parameters are valid for the problem, and have not failed before.
bool clb_is_usable(const clb_device *device, const clb_problem *problem, const clb_family *family,
                   const clb_parameters *parameters);

// The best of the saved rows that may choose the family, or of the shipped ones; or NULL.
const clb_row *clb_lookup_chooser(const clb_device *device, const clb_problem *problem,
                                  bool is_saved);
// The best row for one family's parameters, else its defaults.
clb_choice clb_lookup_parameters(const clb_device *device, const clb_problem *problem,
                                 const clb_family *family);

// The distinct valid sets in a family's rows for this device, nearest first. Returns their count.
int clb_known_parameters(const clb_device *device, const clb_problem *problem,
                         const clb_family *family, clb_parameters *known, int capacity);
