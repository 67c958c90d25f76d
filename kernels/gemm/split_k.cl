// c = alpha (the sum of the slices) + beta c. A slice is dense, and has c's shape and `size`
// elements. LANES work-items share each element's sum, in an order that never varies.

#include "gemm/epilogue.cl"

#define ELEMENTS (GROUP_SIZE / LANES)

KERNEL(GROUP_SIZE)
sum_slices(const int m, const int n, const long size, const int count, EPILOGUE_ARGUMENTS,
           global const number *restrict slices, global output *restrict c, const layout c_at) {
  const int item = get_local_id(0), lane = item / ELEMENTS;
  const long element = (long)get_group_id(0) * ELEMENTS + item % ELEMENTS;
  number sum = 0;
  if (element < size) {
    UNROLL_BY(8)
    for (int slice = lane; slice < count; slice += LANES) sum += slices[slice * size + element];
  }
#if LANES > 1
  local number sums[GROUP_SIZE];
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int other = 1; lane == 0 && other < LANES; other++) sum += sums[item + other * ELEMENTS];
#endif
  if (lane == 0 && element < size) {
    const uint line = (uint)element / n;  // k is split only where c is small
    update(c + position(c_at, line / m, line % m, (uint)element % n), GIVEN_EPILOGUE, sum);
  }
}
