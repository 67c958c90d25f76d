// p a = l u with partial pivoting, for at most WIDTH rows. A row stays with its work-item, and a
// swap changes only the place where it will be stored.

#include "factor/panel_rows.cl"

// Each work-item searches by itself, which costs less than more barriers would.
INLINE int find_pivot(const local real *keys, const int j) {
  real key = 0;
  int pivot = j;
  UNROLL_ON_GPU
  for (int i = 0; i < WIDTH; i++) {
    if (i >= j && keys[i] > key) key = keys[i], pivot = i;
  }
  return pivot;
}

INLINE void eliminate(number x[WIDTH], const local number *u, const int j) {
  x[j] = divide(x[j], equals(u[j], 0) ? from_real(1) : u[j]);
  UNROLL_ON_GPU
  for (int c = 0; c < WIDTH; c++) {
    if (c > j) x[c] = add_product(x[c], x[j], -u[c]);
  }
}

INLINE void factorise(const team t, number x[WIDTH]) {
  local real *keys = (local real *)t.shared;
  local number *u = t.shared + GROUP_SIZE;
  int place = t.lane, own_pivot = 0;
  UNROLL_ON_GPU
  for (int j = 0; j < WIDTH; j++) {
    keys[place] = j < t.count ? magnitude(x[j]) : 0;
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    const int pivot = find_pivot(keys, j);
    own_pivot = t.lane == j ? pivot : own_pivot;
    place = swapped(place, j, pivot);
    if (place == j) {
      UNROLL_ON_GPU
      for (int c = 0; c < WIDTH; c += VW) {
        if (c + VW > j) store_local(u + c, x + c, VW);
      }
    }
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
    if (place > j) eliminate(x, u, j);
  }
  GROUP_BARRIER(CLK_GLOBAL_MEM_FENCE);  // the place may be where another has read its row
  store_row(t, place, 0, x, WIDTH);
  if (t.lane < t.count) t.pivots[t.lane] = t.first_row + own_pivot;
}
