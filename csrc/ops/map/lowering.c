// From tensors to a problem: the checks, overlap, and merging the axes.
#include "dispatch/dispatch.h"
#include "dispatch/replay.h"
#include "ops/map/map.h"
#include "problem/checks.h"

static const clb_function_row *row_of(const clb_mapping *mapping) {
  return &clb_functions[mapping->function];
}

// Whether an operand has an element for each of z's. A w that holds scalars does not.
static bool is_mapped(const clb_mapping *mapping, int place) {
  return mapping->operands[place] && (place != CLB_W || row_of(mapping)->scalars == CLB_GIVEN);
}

static clb_status check_input(const clb_device *device, const clb_mapping *mapping, int place) {
  const char *name = row_of(mapping)->name;
  const clb_tensor *input = mapping->operands[place];
  if (is_mapped(mapping, place) && place >= row_of(mapping)->arity) {
    return clb_fail(CLB_BAD_VALUE, "%s: there are too many inputs", name);
  }
  if (is_mapped(mapping, place) &&
      !clb_extents_equal(&input->shape, &mapping->operands[CLB_Z]->shape)) {
    return clb_fail(CLB_BAD_VALUE, "%s: an input's shape is not the output's", name);
  }
  if (input->dtype == mapping->dtype) return CLB_OK;
  if (clb_dtype_parts(input->dtype) > clb_dtype_parts(mapping->dtype)) {
    return clb_fail(CLB_BAD_TYPE, "%s: a complex input cannot become real", name);
  }
  return clb_device_require(device, input->dtype);
}

clb_status clb_check_distinct(const char *name, const clb_tensor *output) {
  if (!clb_tensor_overlaps_itself(output, 1)) return CLB_OK;
  return clb_fail(CLB_BAD_VALUE, "%s: an output's elements overlap each other", name);
}

clb_status clb_check_mapping(const clb_device *device, const clb_mapping *mapping) {
  const clb_function_row *function = row_of(mapping);
  const clb_tensor *z = mapping->operands[CLB_Z];
  CLB_TRY(clb_check_expression(device, function->name, &function->z, mapping->dtype));
  if (z->dtype != mapping->dtype) CLB_TRY(clb_device_require(device, z->dtype));
  CLB_TRY(clb_check_scalars(function->name, mapping->dtype, mapping->alpha, mapping->beta));
  for (int t = 0; t < CLB_Z; t++) {
    if (mapping->operands[t]) CLB_TRY(check_input(device, mapping, t));
  }
  const clb_tensor *x = mapping->operands[CLB_X];
  if (function->x && (!x || x->dtype != z->dtype)) {
    return clb_fail(CLB_BAD_TYPE, "%s: both outputs must have one dtype", function->name);
  }
  if (function->x) CLB_TRY(clb_check_distinct(function->name, x));
  return clb_check_distinct(function->name, z);
}

// The host takes the loops that one launch has no room for.
static clb_status dispatch_loops(clb_call *call, clb_map_problem *map, const clb_loop *loops,
                                 int count) {
  if (count <= CLB_MAX_LOOPS) {
    clb_set_loops(&map->outer, loops, count);
    return clb_dispatch(call, &map->base);
  }
  const clb_loop *last = &loops[count - 1];
  for (int64_t i = 0; i < last->size; i++) {
    clb_map_problem part = *map;
    for (int t = 0; t < CLB_PLACES; t++) part.lines[t].offset += i * last->strides[t];
    CLB_TRY(dispatch_loops(call, &part, loops, count - 1));
  }
  return CLB_OK;
}

// A CPU pays more for finding a short line than for striding along the longest loop.
static void prefer_long_lines(clb_loop *loops, int count) {
  enum { SHORTEST_LINE = 16 };
  if (loops->size >= SHORTEST_LINE) return;
  clb_loop *longest = loops;
  for (int i = 1; i < count; i++) longest = loops[i].size > longest->size ? &loops[i] : longest;
  const clb_loop line = *longest;
  *longest = *loops;
  *loops = line;
}

static clb_status dispatch(clb_call *call, const clb_mapping *mapping) {
  const clb_tensor *const *operands = mapping->operands;
  const clb_tensor *w = operands[CLB_W];
  const clb_tensor *const mapped[] = {operands[CLB_X], operands[CLB_Y],
                                      is_mapped(mapping, CLB_W) ? w : NULL, operands[CLB_Z]};
  clb_loop loops[CLB_MAX_AXES];
  const int count = clb_merge_axes(mapped, CLB_Z, UINT32_MAX, loops);
  if (count > 1 && call->queue->device->type == CLB_CPU) prefer_long_lines(loops, count);
  clb_map_problem map = {{.operation = &clb_map_operation},
                         row_of(mapping),
                         mapping->dtype,
                         mapping->alpha,
                         .beta = mapping->beta};
  map.lines[CLB_X].dtype = mapping->dtype;  // a problem has its first input's, even of a constant
  for (int t = 0; t < CLB_PLACES; t++) {
    if (mapped[t]) map.lines[t] = clb_tensor_column(mapped[t], loops->size, loops->strides[t]);
  }
  if (w && !mapped[CLB_W]) {
    map.lines[CLB_W] = clb_tensor_column(w, 1, w->shape.ndim ? w->strides[0] : 0);
  }
  return dispatch_loops(call, &map, loops + 1, count - 1);
}

static clb_status copy_apart(clb_call *call, const clb_tensor *from, const clb_tensor *to) {
  return dispatch(call, &(clb_mapping){CLB_MAP_COPY, to->dtype, .operands = {from, [CLB_Z] = to}});
}

clb_status clb_copy_to_temporary(clb_call *call, const clb_tensor *from, clb_tensor *to) {
  CLB_TRY(clb_take_temporary(call, (int64_t)clb_tensor_bytes(to), &to->buffer));
  return clb_tensor_bytes(to) ? copy_apart(call, from, to) : CLB_OK;
}

clb_status clb_set_aside(clb_call *call, clb_tensor *tensor) {
  const clb_extents shape = tensor->shape;
  for (int i = 0; i < shape.ndim; i++) {
    if (tensor->strides[i] == 0) tensor->shape.sizes[i] = 1;
  }
  const clb_tensor from = *tensor;
  clb_tensor_pack(tensor);
  const clb_status status = clb_copy_to_temporary(call, &from, tensor);
  for (int i = 0; i < shape.ndim; i++) tensor->strides[i] *= from.strides[i] != 0;
  tensor->shape = shape;
  return status;
}

// Whether an operand must move out of the outputs' way. Each element is read before it is written,
// so an input may be z itself. Of two outputs that overlap, z moves, and is written back last.
static bool must_move(const clb_mapping *mapping, int place) {
  const clb_tensor *const *of = mapping->operands;
  if (!of[place]) return false;
  if (row_of(mapping)->x) {
    return place != CLB_X && (clb_tensors_may_overlap(of[place], of[CLB_X]) ||
                              (place != CLB_Z && clb_tensors_may_overlap(of[place], of[CLB_Z])));
  }
  return place != CLB_Z && clb_tensors_may_overlap(of[place], of[CLB_Z]) &&
         !(is_mapped(mapping, place) && clb_is_same_tensor(of[place], of[CLB_Z]));
}

static clb_status lower(clb_call *call, const clb_mapping *given) {
  clb_mapping mapping = *given;
  clb_tensor copies[CLB_PLACES];
  for (int t = 0; t < CLB_PLACES; t++) {
    if (!must_move(given, t)) continue;
    copies[t] = *given->operands[t];
    mapping.operands[t] = &copies[t];
    CLB_TRY(clb_set_aside(call, &copies[t]));
  }
  CLB_TRY(dispatch(call, &mapping));
  const clb_tensor *z = given->operands[CLB_Z];
  return mapping.operands[CLB_Z] == z ? CLB_OK : copy_apart(call, mapping.operands[CLB_Z], z);
}

clb_status clb_map(clb_call *call, const clb_mapping *mapping) {
  call->served = (clb_choice){0};
  CLB_TRY(clb_check_mapping(call->queue->device, mapping));
  if (clb_extents_size(&mapping->operands[CLB_Z]->shape) == 0) return CLB_OK;
  const int kept = call->temporary_count;
  const clb_status status = lower(call, mapping);
  clb_release_temporaries(call, kept);
  return status;
}

static clb_status map(clb_call *call, const void *mapping) {
  return clb_map(call, mapping);
}

clb_status clb_map_or_replay(clb_call *call, const clb_mapping *mapping) {
  struct {
    clb_scalar alpha, beta;
    int64_t function, dtype, filled_places;
  } options = {mapping->alpha, mapping->beta, mapping->function, mapping->dtype, 0};
  for (int i = 0; i < CLB_PLACES; i++) options.filled_places |= !!mapping->operands[i] << i;
  clb_request request;
  clb_request_init(&request, map, mapping, &options, sizeof options);
  for (int i = 0; i < CLB_PLACES; i++) {
    if (mapping->operands[i]) clb_request_add_tensor(&request, mapping->operands[i]);
  }
  return clb_run_or_replay(call, &request);
}
