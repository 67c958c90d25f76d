// The epilogue on a CPU's vectors.

#include "common/cpu_vectors.cl"
#include "gemm/epilogue.cl"

// What update() would store, for LANES neighbours.
INLINE vector updated_vector(const global output *c, const epilogue e, const vector sums) {
  const vector result = SCALED(e, scale_vector, sums);
  return reads_output(e) ? WITH_OLD(e, scale_vector, result, load_output(c)) : result;
}

INLINE void update_vector(global output *c, const epilogue e, const vector sums) {
  store_output(c, updated_vector(c, e, sums));
}
