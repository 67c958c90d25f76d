// Matrices at listed offsets in one buffer. Lists are not empty.
#pragma once

#include "runtime/device/view.h"
#include "runtime/system/status.h"

// Member i is the single matrix `view`, moved by offsets[i] elements. With no offsets, it is moved
// by i of the view's batch strides.
typedef struct {
  clb_view view;
  const int64_t *offsets;
} clb_list;

int64_t clb_list_offset(const clb_list *list, int64_t index);
clb_view clb_list_member(const clb_list *list, int64_t index);
// The members from `first` on.
clb_list clb_list_rest(clb_list list, int64_t first);
// Whether the offsets are evenly spaced. If so, *batch holds all the members.
bool clb_list_is_strided(const clb_list *list, int64_t count, clb_view *batch);
// One column from the lowest element of any member to the highest. Members are not empty.
clb_view clb_list_span(const clb_list *list, int64_t count);
// May answer true for members that interleave without touching; never false for ones that touch.
bool clb_lists_may_overlap(const clb_list *a, const clb_list *b, int64_t count);
// Refuses an output of which two members share an element. No member overlaps itself.
clb_status clb_list_check_apart(const clb_list *list, int64_t count, const char *routine,
                                const char *name);
