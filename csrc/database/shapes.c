#include "database/shapes.h"

#include <math.h>

static const double layout_distance = 0.25;

static bool same_bucket(const int64_t edges[CLB_MAX_EDGES], int64_t a, int64_t b) {
  for (int i = 0; i < CLB_MAX_EDGES; i++) {
    if ((a > edges[i]) != (b > edges[i])) return false;
  }
  return true;
}

bool clb_same_class(const clb_operation *operation, const clb_shape *a, const clb_shape *b) {
  const int64_t *edges = operation->class_edges;
  return same_bucket(edges, a->m, b->m) && same_bucket(edges, a->n, b->n) &&
         same_bucket(edges, a->k, b->k) && (a->batch > 1) == (b->batch > 1);
}

bool clb_same_window(const clb_shape *a, const clb_shape *b) {
  if (!a->window[0] || !b->window[0]) return true;
  return a->window[0] == b->window[0] && a->window[1] == b->window[1];
}

static double doublings(int64_t a, int64_t b) {
  return fabs(log2((double)a / (double)b));
}

double clb_shape_distance(const clb_shape *a, const clb_shape *b) {
  const int other_layouts = (a->trans_a != b->trans_a) + (a->trans_b != b->trans_b);
  return doublings(a->m, b->m) + doublings(a->n, b->n) + doublings(a->k, b->k) +
         doublings(a->batch, b->batch) + other_layouts * layout_distance;
}
