// The epilogue on a GPU's short vectors.

#include "common/vectors.cl"
#include "gemm/epilogue.cl"

// As update(), for a vector as scatter() takes it.
INLINE void update_vector(global output *c, const long stride, const epilogue e, const number *sums,
                          const int inside, const bool is_aligned, const int count) {
  number results[MAX_WIDTH];
  output stored[MAX_WIDTH];
  UNROLL
  for (int i = 0; i < count; i++) results[i] = SCALED(e, scale, sums[i]);
  if (reads_output(e)) {
    GATHER(load_outputs, stored, c, stride, inside, is_aligned, count);
    UNROLL
    for (int i = 0; i < count; i++)
      results[i] = WITH_OLD(e, scale, results[i], widen_output(stored[i]));
  }
  UNROLL
  for (int i = 0; i < count; i++) stored[i] = narrow(results[i]);
  scatter(c, stride, stored, inside, is_aligned, count);
}
