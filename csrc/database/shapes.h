// Classes of shapes: problems that are alike enough to share a measurement.
#pragma once

#include "problem/problem.h"

// Looks at the sizes, and at whether there is a batch, but not at the layout.
bool clb_same_class(const clb_operation *operation, const clb_shape *a, const clb_shape *b);
// A row that states no window stands for every one.
bool clb_same_window(const clb_shape *a, const clb_shape *b);
// How many doublings lie between two shapes. Another layout counts for a part of one.
double clb_shape_distance(const clb_shape *a, const clb_shape *b);
