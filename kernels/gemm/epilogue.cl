// The epilogue: what becomes of a product's whole sums on their way to c. Every gemm and gemv
// family ends here, by one of the `update` functions or, with a layout of its own, by the two
// stages.

#include "common/prelude.cl"

typedef struct {
  number alpha, beta;
} epilogue;

// As clb_pass_epilogue passes them.
#define EPILOGUE_ARGUMENTS const number alpha, const number beta
#define GIVEN_EPILOGUE ((epilogue){alpha, beta})

// The stages serve numbers and a CPU's vectors alike, given the `scale` for their type. The second
// applies only if the epilogue reads c.
#define SCALED(e, scale, sum) scale((e).alpha, sum)
#define WITH_OLD(e, scale, x, old) ((x) + scale((e).beta, old))

INLINE bool scales_sums(const epilogue e) {
  return !equals(e.alpha, 1);
}

INLINE bool reads_output(const epilogue e) {
  return !equals(e.beta, 0);
}

// For a later block of k, where c already holds the result of the earlier ones.
INLINE epilogue continued(epilogue e) {
  e.beta = from_real(1);
  return e;
}

INLINE void update(global output *c, const epilogue e, const number sum) {
  number result = SCALED(e, scale, sum);
  if (reads_output(e)) result = WITH_OLD(e, scale, result, widen_output(*c));
  *c = narrow(result);
}
