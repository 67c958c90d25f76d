// A rectangular part of a band. Vectors that go with it are indexed by its rows or its columns.

#include "lines/cpu_lines.cl"

typedef struct {
  const global input *origin;
  long row_stride, col_stride;
  int top, bottom, left, right;
  int low, high;  // col - row is from `low` up to `high`
  bool conjugate;
} band;

// The lines as rows or as columns, without those that store nothing. So the first and the last
// corner are stored, and if the strides are positive, the whole rectangle lies in the buffer.
INLINE band band_of(const lines *a, const bool as_rows) {
  const int count = min(a->count, a->length + a->before), length = min(a->length, count + a->after);
  const band rows = {a->origin,    a->stride,          a->step, 0, count, 0, length, -a->before,
                     a->after + 1, a->conjugate_dotted};
  const band columns = {a->origin, a->step,       a->stride,         0, length, 0, count,
                        -a->after, a->before + 1, a->conjugate_added};
  return as_rows ? rows : columns;
}

// Keeps only the diagonals from `near` up to `far` of a triangle, counted from the main one.
INLINE band between(band a, const int near, const int far) {
  const bool is_upper = a.high > 1;
  a.low = is_upper ? near : max(a.low, 1 - far);
  a.high = is_upper ? min(a.high, far) : 1 - near;
  return a;
}

INLINE band with_rows(band a, const int top, const int bottom) {
  a.top = max(a.top, top);
  a.bottom = min(a.bottom, bottom);
  return a;
}

INLINE band with_cols(band a, const int left, const int right) {
  a.left = max(a.left, left);
  a.right = min(a.right, right);
  return a;
}

INLINE const global input *address_in(const band *a, const int row, const int col) {
  return a->origin + row * a->row_stride + col * a->col_stride;
}

INLINE bool runs_diagonally(const band *a) {
  return a->row_stride + a->col_stride == 1;
}

INLINE bool runs_in_lines(const band *a) {
  return min(a->row_stride, a->col_stride) > 0 && (a->row_stride == 1 || a->col_stride == 1);
}

// A mask of the lanes from `first` + shift up to `end` + shift.
INLINE lane_places lanes_within(const int first, const int end, const int shift) {
  const lane_places places = lane_numbers() - shift;
  return places >= first & places < end;
}
