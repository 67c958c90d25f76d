#include "families/map.h"

void clb_map_kernel_init(clb_kernel *kernel, const char *file, const clb_problem *problem) {
  const clb_view *a = &problem->a;
  const clb_view *b = &problem->b;
  const clb_view *c = &problem->c;
  clb_kernel_init(kernel, file, "map", a->dtype, c->dtype);
  clb_define(kernel, "FORMULA", problem->variant);
  clb_pass_problem(kernel, problem);
  clb_pass_int(kernel, a->conjugate | b->conjugate << 1 | c->conjugate << 2);
  if (problem->variant == CLB_MAP_MULTIPLY || problem->variant == CLB_MAP_ROTATE) {
    clb_pass_scalar(kernel, a->dtype, problem->beta);
    clb_pass_view(kernel, b);
    clb_pass_int(kernel, !clb_view_is_empty(b));
  } else if (!clb_view_is_empty(b)) {
    clb_define(kernel, "READS_ALPHA", 1);
    clb_pass_view(kernel, b);
  }
}
