#include "database/row.h"

#include <string.h>

#include "database/named.h"
#include "database/shapes.h"

static const double most_seconds = 1e8;  // far below where its nanoseconds would overflow

static clb_status read_dtype(const char *word, clb_dtype *dtype) {
  for (*dtype = 0; *dtype < CLB_DTYPE_COUNT; ++*dtype) {
    if (clb_same_name(word, clb_dtype_name(*dtype))) return CLB_OK;
  }
  return clb_fail(CLB_BAD_VALUE, "'%s' is not a dtype", word);
}

static clb_status read_layout(const char *word, clb_shape *shape) {
  static const char *const layouts[] = {"NN", "NT", "TN", "TT"};
  for (int i = 0; i < CLB_COUNT(layouts); i++) {
    shape->trans_a = layouts[i][0] == 'T';
    shape->trans_b = layouts[i][1] == 'T';
    if (clb_same_name(word, layouts[i])) return CLB_OK;
  }
  return clb_fail(CLB_BAD_VALUE, "layout is '%s', but must be NN, NT, TN or TT", word);
}

static clb_status read_size(const char *name, const char *word, int64_t *size) {
  CLB_TRY(clb_read_integer(name, word, size));
  return *size > 0 ? CLB_OK : clb_fail(CLB_BAD_VALUE, "%s must be at least 1", name);
}

static clb_status read_window(const char *word, int window[2]) {
  clb_span rest = clb_span_of(word);
  for (int i = 0; i < 2; i++) {
    clb_span side = i == 0 ? clb_take_until(&rest, strchr(word, 'X') ? 'X' : 'x') : rest;
    char digits[CLB_WORD_SIZE];
    int64_t taps = 0;
    clb_take_word(&side, digits);
    if (read_size("kernel_size", digits, &taps) != CLB_OK || taps > CLB_MAX_SIDE) {
      return clb_fail(CLB_BAD_VALUE, "kernel_size is '%s', but must be such as 3x3", word);
    }
    window[i] = (int)taps;
  }
  return CLB_OK;
}

static clb_status read_problem_field(const char *name, const char *word, clb_row *row) {
  if (clb_same_name(name, "m")) return read_size(name, word, &row->shape.m);
  if (clb_same_name(name, "n")) return read_size(name, word, &row->shape.n);
  if (clb_same_name(name, "k")) return read_size(name, word, &row->shape.k);
  if (clb_same_name(name, "batch")) return read_size(name, word, &row->shape.batch);
  if (clb_same_name(name, "kernel_size")) return read_window(word, row->shape.window);
  if (clb_same_name(name, "layout")) return read_layout(word, &row->shape);
  if (clb_same_name(name, "math")) return clb_math_parse(word, &row->math);
  return clb_fail(CLB_BAD_VALUE, "'%s' is not one of m, n, k, batch, kernel_size, layout and math",
                  name);
}

static clb_status read_result_field(const char *name, const char *word, clb_row *row) {
  if (clb_same_name(name, "us")) {
    CLB_TRY(clb_read_decimal(name, word, &row->seconds));
    row->seconds *= 1e-6;
    if (row->seconds <= most_seconds) return CLB_OK;
    return clb_fail(CLB_BAD_VALUE, "us is '%s', which is years", word);
  }
  if (clb_same_name(name, "chooses")) {
    row->chooses = clb_same_name(word, "yes");
    if (row->chooses || clb_same_name(word, "no")) return CLB_OK;
    return clb_fail(CLB_BAD_VALUE, "chooses is '%s', but must be yes or no", word);
  }
  return clb_fail(CLB_BAD_VALUE, "'%s' is neither us nor chooses", name);
}

static clb_status read_fields(clb_span text, clb_row *row,
                              clb_status (*read)(const char *, const char *, clb_row *)) {
  while (!clb_span_is_blank(text)) {
    char name[CLB_WORD_SIZE];
    char word[CLB_WORD_SIZE];
    CLB_TRY(clb_take_pair(&text, name, word));
    CLB_TRY(read(name, word, row));
  }
  return CLB_OK;
}

static clb_status read_parameters(clb_span text, clb_row *row) {
  clb_named named = {.family = row->family};
  while (!clb_span_is_blank(text)) {
    char name[CLB_WORD_SIZE];
    char word[CLB_WORD_SIZE];
    int64_t value = 0;
    CLB_TRY(clb_take_pair(&text, name, word));
    CLB_TRY(clb_read_integer(name, word, &value));
    CLB_TRY(clb_named_set(&named, name, value));
  }
  return clb_named_finish(&named, NULL, &row->parameters);
}

clb_status clb_row_parse(clb_span line, clb_row *row) {
  *row = (clb_row){0};
  const char *const end = line.end;
  clb_span problem = clb_take_until(&line, '|');
  if (problem.end == end) return clb_fail(CLB_BAD_VALUE, "no '|' comes before the parameters");
  const clb_span parameters = clb_take_until(&line, '|');
  const clb_span result = line;

  char word[CLB_WORD_SIZE];
  clb_take_word(&problem, word);
  CLB_TRY(clb_family_find(word, &row->family));
  clb_take_word(&problem, word);
  CLB_TRY(read_dtype(word, &row->dtype));
  CLB_TRY(read_parameters(parameters, row));

  row->is_measured = !clb_span_is_blank(problem);
  // A line that was cut short may have lost digits of its last parameter.
  if (row->is_measured == clb_span_is_blank(result)) {
    return clb_fail(CLB_BAD_VALUE, "a row has both a shape and a time, or neither");
  }
  if (row->is_measured) row->shape = (clb_shape){.m = 1, .n = 1, .k = 1, .batch = 1};
  CLB_TRY(read_fields(problem, row, read_problem_field));
  return read_fields(result, row, read_result_field);
}

bool clb_row_replaces(const clb_row *row, const clb_row *other) {
  return row->family == other->family && row->dtype == other->dtype && row->math == other->math &&
         row->is_measured == other->is_measured && clb_same_window(&row->shape, &other->shape) &&
         (!row->is_measured || clb_shape_distance(&row->shape, &other->shape) == 0);
}
