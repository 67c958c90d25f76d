// Blue's scaling. A sum of squares beyond EDGE or 1 / EDGE is taken again, of elements that FACTOR
// has brought nearer to 1.

#include "common/prelude.cl"

#if IS_DOUBLE(INPUT)
#define EDGE 0x1p600
#define FACTOR 0x1p600
#else
#define EDGE 0x1p80f
#define FACTOR 0x1p85f
#endif

INLINE real factor_for(const real squares) {
  return squares > EDGE ? 1 / FACTOR : squares < 1 / EDGE ? FACTOR : 1;
}
