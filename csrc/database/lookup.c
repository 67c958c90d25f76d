#include "database/lookup.h"

#include "database/memo.h"
#include "database/rejections.h"
#include "database/shapes.h"
#include "database/store.h"

// Rows rank by a penalty. Each kind outweighs all that follow it, and last comes the distance.
enum {
  PER_SOURCE = 1 << 14,
  OTHER_CLASS = 1 << 12,
  UNMEASURED = 1 << 11,
  OTHER_MATH = 1 << 10,
  OTHER_DTYPE = 1 << 9,
  OTHER_WINDOW = 1 << 8,
};

static const double clear_gain = 0.96;
// The fastest family can change within a class, but seldom within one doubling of the work.
static const double near_distance = 1;

// How a row stands to the problem.
typedef struct {
  clb_source source;
  bool same_class, same_layout, same_math, looser_math;
} relation;

typedef struct lookup {
  const clb_device *device;
  const clb_problem *problem;
  const clb_family *family;  // or NULL for any
  bool (*admits)(const struct lookup *search, const clb_row *row, const relation *is);
  const clb_parameters *excluded;
  int excluded_count;

  clb_shape shape;
  clb_math effective[CLB_MATH_COUNT];
  const clb_row *best;
  clb_source best_source;
  double best_penalty;
} lookup;

bool clb_is_usable(const clb_device *device, const clb_problem *problem, const clb_family *family,
                   const clb_parameters *parameters) {
  return !clb_is_rejected(device, clb_dtype_of(problem), family, parameters) &&
         clb_family_check(family, device, problem, parameters) == CLB_OK;
}

// A row that was not measured suits every class, layout and math.
static relation relate(const lookup *search, const clb_row *row, clb_source source) {
  if (!row->is_measured) return (relation){source, true, true, true, false};
  const clb_math wanted = search->effective[search->problem->math];
  return (relation){
      .source = source,
      .same_class = clb_same_class(row->family->operation, &row->shape, &search->shape),
      .same_layout = row->shape.trans_a == search->shape.trans_a &&
                     row->shape.trans_b == search->shape.trans_b,
      .same_math = search->effective[row->math] == wanted,
      .looser_math = search->effective[row->math] > wanted,
  };
}

static double penalty_of(const lookup *search, const clb_row *row, const relation *is) {
  const double distance =
      row->is_measured ? clb_shape_distance(&row->shape, &search->shape) : UNMEASURED;
  return is->source * PER_SOURCE + !is->same_class * OTHER_CLASS + !is->same_math * OTHER_MATH +
         (row->dtype != clb_dtype_of(search->problem)) * OTHER_DTYPE +
         !clb_same_window(&row->shape, &search->shape) * OTHER_WINDOW + distance;
}

// bfloat16 moves and multiplies as float16 does, so it shares the rows that are shipped.
static bool serves_dtype(const clb_row *row, clb_source source, clb_dtype dtype) {
  return row->dtype == dtype ||
         (row->dtype == CLB_FLOAT16 && dtype == CLB_BFLOAT16 && source != CLB_FROM_SAVED);
}

// Of rows that tie, the last wins: it was measured against the earlier ones.
static void consider(void *context, const clb_row *row, clb_source source, const char *path) {
  (void)path;
  lookup *search = context;
  const clb_problem *problem = search->problem;
  if (search->family != NULL && row->family != search->family) return;
  if (row->family->operation != problem->operation) return;
  if (!serves_dtype(row, source, clb_dtype_of(problem))) return;
  const relation is = relate(search, row, source);
  const double penalty = penalty_of(search, row, &is);
  if (search->best != NULL && penalty > search->best_penalty) return;
  if (!search->admits(search, row, &is)) return;
  if (!clb_is_usable(search->device, problem, row->family, &row->parameters)) return;
  search->best = row;
  search->best_source = source;
  search->best_penalty = penalty;
}

static lookup find_best(lookup search) {
  search.shape = clb_shape_of(search.problem);
  clb_any_problem room;
  clb_problem *under = clb_problem_copy(search.problem, &room);
  for (under->math = 0; under->math < CLB_MATH_COUNT; under->math++) {
    search.effective[under->math] = clb_effective_math(search.device, under);
  }
  clb_store_visit(search.device, consider, &search);
  return search;
}

static bool is_exact(const relation *is) {
  return is->same_class && is->same_layout && is->same_math;
}

static bool is_near(const lookup *search, const clb_row *row) {
  return !row->is_measured || clb_shape_distance(&row->shape, &search->shape) <= near_distance;
}

static bool has_won(const lookup *search, const clb_row *row) {
  return row->chooses &&
         clb_family_fit(row->family, search->device, search->problem) != CLB_DECLINES;
}

// No row is measured on inputs of two dtypes, where other families compete.
static bool is_saved_chooser(const lookup *search, const clb_row *row, const relation *is) {
  return is->source == CLB_FROM_SAVED && is_exact(is) && is_near(search, row) &&
         !search->shape.is_mixed && has_won(search, row);
}

// A family that won under a looser math, and is allowed under this one, would win here too.
static bool is_shipped_chooser(const lookup *search, const clb_row *row, const relation *is) {
  return (is->source == CLB_FROM_DEVICE || is->source == CLB_FROM_ARCHITECTURE) && is->same_class &&
         (is->same_math || is->looser_math) && has_won(search, row);
}

const clb_row *clb_lookup_chooser(const clb_device *device, const clb_problem *problem,
                                  bool is_saved) {
  const lookup search = {device, problem,
                         .admits = is_saved ? is_saved_chooser : is_shipped_chooser};
  return find_best(search).best;
}

static bool may_supply_parameters(const lookup *search, const clb_row *row, const relation *is) {
  (void)search;
  if (is->source == CLB_FROM_SAVED) return is_exact(is);
  return is->same_class || !row->family->follows_shape;
}

clb_choice clb_lookup_parameters(const clb_device *device, const clb_problem *problem,
                                 const clb_family *family) {
  const lookup found =
      find_best((lookup){device, problem, family, .admits = may_supply_parameters});
  const clb_device limited = clb_device_for_family(device, clb_dtype_of(problem), family);
  const clb_choice derived = {family, family->defaults(&limited, problem),
                              .source = CLB_FROM_LIMITS};
  if (found.best == NULL) return derived;
  const clb_choice best = {family, found.best->parameters, .source = found.best_source};
  if (!family->estimate || (best.source == CLB_FROM_SAVED && is_near(&found, found.best))) {
    return best;
  }
  // A class holds shapes whose last wave of a row's tiles would leave much of the device idle.
  const double row_time = family->estimate(device, problem, best.parameters.values);
  const double derived_time = family->estimate(device, problem, derived.parameters.values);
  return derived_time < clear_gain * row_time ? derived : best;
}

static bool is_new(const lookup *search, const clb_row *row, const relation *is) {
  (void)is;
  for (int i = 0; i < search->excluded_count; i++) {
    if (clb_parameters_equal(&row->parameters, &search->excluded[i])) return false;
  }
  return true;
}

int clb_known_parameters(const clb_device *device, const clb_problem *problem,
                         const clb_family *family, clb_parameters *known, int capacity) {
  lookup search = {device, problem, family, is_new, .excluded = known};
  clb_lock(&clb_database_lock);
  for (const clb_row *next = NULL;
       search.excluded_count < capacity && (next = find_best(search).best);) {
    known[search.excluded_count++] = next->parameters;
  }
  clb_unlock(&clb_database_lock);
  return search.excluded_count;
}
