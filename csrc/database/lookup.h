// Which stored row suits a problem best. All needs clb_database_lock.
#pragma once

#include "database/choice.h"

// Whether the parameters are valid for the problem, and have not failed before.
bool clb_is_usable(const clb_device *device, const clb_problem *problem, const clb_family *family,
                   const clb_parameters *parameters);

// The best row of those that may choose the family. Without one, the choice has no family.
clb_choice clb_lookup_family(const clb_device *device, const clb_problem *problem);
// The best row for one family's parameters, else its defaults.
clb_choice clb_lookup_parameters(const clb_device *device, const clb_problem *problem,
                                 const clb_family *family);
// As clb_known_parameters.
int clb_lookup_all(const clb_device *device, const clb_problem *problem, const clb_family *family,
                   clb_parameters *found, int capacity);
