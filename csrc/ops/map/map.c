#include "ops/map/map.h"

#include "dispatch/dispatch.h"
#include "ops/copy/copy.h"
#include "problem/checks.h"
#include "problem/example.h"
#include "problem/halves.h"

// Of the routine that a formula serves, and of its z.
static const struct {
  const char *routine, *output;
} names[] = {
    [CLB_MAP_ADD] = {"axpy", "y"},  [CLB_MAP_SCALE] = {"scal", "x"},
    [CLB_MAP_COPY] = {"copy", "y"}, [CLB_MAP_MULTIPLY] = {"had", "z"},
    [CLB_MAP_SWAP] = {"swap", "y"}, [CLB_MAP_ROTATE] = {"rot", "y"},
};

static bool writes_both(const clb_map_problem *map) {
  return map->formula == CLB_MAP_SWAP || map->formula == CLB_MAP_ROTATE;
}

static clb_status check(const clb_device *device, const clb_problem *problem) {
  const clb_map_problem *map = clb_as_map(problem);
  const char *routine = names[map->formula].routine;
  const char *output = names[map->formula].output;
  const clb_view *x = &map->x;
  CLB_TRY(clb_check_arithmetic(device, routine, x->dtype));
  CLB_TRY(clb_check_scalars(routine, x->dtype, map->alpha, map->beta));
  CLB_TRY(clb_check_vector(routine, "x", x, x->rows, x->dtype));
  if (map->formula == CLB_MAP_MULTIPLY) {
    CLB_TRY(clb_check_vector(routine, "y", &map->y, x->rows, x->dtype));
  }
  CLB_TRY(clb_check_vector(routine, output, &map->z, x->rows, x->dtype));
  if (writes_both(map)) CLB_TRY(clb_check_writable(routine, "x", x));
  return clb_check_writable(routine, output, &map->z);
}

// Brings an alpha on the device to the type that the kernel reads, and to where it stays as it is.
static clb_status prepare_factor(clb_call *call, clb_map_problem *map) {
  const clb_dtype dtype = clb_dtype_widened(map->x.dtype);
  const clb_view given = map->factors;
  if (given.dtype == dtype) return clb_protect(call, &map->factors, &map->z);
  map->factors = clb_view_dense(dtype, 1, 1, 1);
  CLB_TRY(clb_take_temporary_view(call, &map->factors));
  return clb_copy(call, given, map->factors);
}

static clb_status lower_one(clb_call *call, clb_map_problem *map) {
  const bool adds_nothing = clb_scalar_is(map->alpha, 0);
  if (adds_nothing && map->formula == CLB_MAP_ADD) return CLB_OK;
  if (adds_nothing && map->formula == CLB_MAP_MULTIPLY) {
    return clb_scalar_is(map->beta, 1) ? CLB_OK : clb_omatcopy(call, map->beta, map->z, map->z);
  }
  CLB_TRY(clb_protect_unless_same(call, &map->x, &map->z));
  if (map->formula == CLB_MAP_MULTIPLY) CLB_TRY(clb_protect_unless_same(call, &map->y, &map->z));
  if (!clb_view_is_empty(&map->factors)) CLB_TRY(prepare_factor(call, map));
  return clb_dispatch(call, &map->base);
}

static clb_status lower_both(clb_call *call, clb_map_problem *map) {
  const clb_view z = map->z;
  CLB_TRY(clb_protect(call, &map->factors, &map->x));
  CLB_TRY(clb_protect(call, &map->factors, &z));
  if (!clb_views_may_overlap(&map->x, &z)) return clb_dispatch(call, &map->base);
  CLB_TRY(clb_protect(call, &map->z, &map->x));
  CLB_TRY(clb_dispatch(call, &map->base));
  const clb_map_problem back = clb_map_problem_of(CLB_MAP_COPY, (clb_scalar){1, 0}, map->z, z);
  return clb_dispatch(call, &back.base);
}

static clb_status lower(clb_call *call, clb_problem *problem) {
  clb_map_problem *map = (clb_map_problem *)problem;
  return writes_both(map) ? lower_both(call, map) : lower_one(call, map);
}

static void key(const clb_problem *problem, int64_t words[CLB_KEY_WORDS]) {
  words[0] = clb_as_map(problem)->formula;
}

static clb_shape shape_of(const clb_problem *problem) {
  return (clb_shape){.m = 1, .n = clb_as_map(problem)->z.rows, .k = 1, .batch = 1};
}

static double bytes_of(const clb_problem *problem) {
  return 3 * clb_view_bytes(&clb_as_map(problem)->z);
}

static void make(clb_problem *problem, clb_dtype dtype, clb_shape shape) {
  clb_map_problem *map = (clb_map_problem *)problem;
  map->x = map->z = clb_view_dense(dtype, 1, shape.n, 1);
  map->alpha.re = 1;
}

// An axpy whose sums are exact.
static void make_example(const clb_problem *problem, clb_example *example) {
  clb_generator from = clb_generator_for(clb_dtype_of(problem));
  clb_randomise(&from, (clb_periods){.rows = CLB_M_PERIOD, .cols = 1}, &example->a);
  clb_randomise(&from, example->a.periods, &example->c_before);
  example->c_after = example->a;
  for (int i = 0; i < CLB_M_PERIOD; i++) {
    example->c_after.values[i][0] += example->c_before.values[i][0];
  }
}

static clb_status cut(clb_call *call, const clb_problem *whole, int64_t room,
                      clb_any_problem halves[2]) {
  (void)call, (void)room;
  const clb_axis axis = clb_axis_to_cut(clb_output_of(whole));
  for (int i = 0; i < 2 && axis != CLB_NO_AXIS; i++) {
    clb_map_problem *half = clb_problem_copy(whole, &halves[i]);
    half->x = clb_half(half->x, axis, i);
    half->y = clb_half(half->y, axis, i);
    half->z = clb_half(half->z, axis, i);
  }
  return CLB_OK;
}

const clb_operation clb_map_operation = {
    .name = "axpy",
    .size = sizeof(clb_map_problem),
    .inputs = {offsetof(clb_map_problem, x), offsetof(clb_map_problem, y)},
    .output = offsetof(clb_map_problem, z),
    .check = check,
    .lower = lower,
    .key = key,
    .shape = shape_of,
    .sizes = "n",
    .class_edges = {3 << 13, 3 << 19},
    .bytes = bytes_of,
    .make = make,
    .example = make_example,
    .tuning_shape = {.m = 1, .n = 1 << 22, .k = 1, .batch = 1},
    .cut = cut,
};

void clb_map_kernel_init(clb_kernel *kernel, const char *file, const clb_map_problem *map) {
  const clb_view *x = &map->x;
  const clb_view *second = map->formula == CLB_MAP_MULTIPLY ? &map->y : &map->factors;
  clb_kernel_init(kernel, file, "map", x->dtype, map->z.dtype);
  clb_define(kernel, "FORMULA", (int)map->formula);
  clb_pass_long(kernel, x->rows);
  clb_pass_scalar(kernel, x->dtype, map->alpha);
  clb_pass_view(kernel, x);
  clb_pass_view(kernel, &map->z);
  clb_pass_int(kernel, x->conjugate | second->conjugate << 1 | map->z.conjugate << 2);
  if (map->formula == CLB_MAP_MULTIPLY || map->formula == CLB_MAP_ROTATE) {
    clb_pass_scalar(kernel, x->dtype, map->beta);
    clb_pass_view(kernel, second);
    clb_pass_int(kernel, !clb_view_is_empty(second));
  } else if (!clb_view_is_empty(second)) {
    clb_define(kernel, "READS_ALPHA", 1);
    clb_pass_view(kernel, second);
  }
}
