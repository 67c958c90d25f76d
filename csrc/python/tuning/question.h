// What the functions about parameters and about tuning share.
#pragma once

#include "python/base/extension.h"

#include "database/named.h"
#include "tuner/tuner.h"

// Reads a clblast._parameters.Question into the device, name and sample. As an "O&" converter, it
// returns 0 for an exception.
int clbpy_read_question(PyObject *question, void *tuning);
// Reads a dict of all of a family's parameters. `advice` is as for clb_named_finish.
bool clbpy_read_values(PyObject *dict, clb_named named, const char *advice,
                       clb_parameters *parameters);
// Reads a family's name and a dict of its parameters.
bool clbpy_read_choice(const char *kernel, PyObject *dict, clb_choice *choice);
// A new dict.
PyObject *clbpy_parameters_object(const clb_family *family, const clb_parameters *parameters);
// A new dict of m, n, k, batch, trans_a and trans_b, and of kernel_size if there is a window.
PyObject *clbpy_shape_object(clb_shape shape);
// The fields of a clblast._saved_rows.Row.
PyObject *clbpy_row_object(const clb_row *row);
