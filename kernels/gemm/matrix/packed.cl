// Operands as matrix units read them. csrc/ops/gemm/matrix/pack.h describes the forms.

#include "common/prelude.cl"

#define PLANES (SPLIT ? 3 : 1)

#if SPLIT || IS_16_BIT(INPUT)
typedef ushort stored;
#define STORED_SIZE 2
#elif IS_DOUBLE(INPUT)
typedef input stored;
#define STORED_SIZE (8 * PARTS)
#else
typedef float stored;
#define STORED_SIZE 4
#endif

// The stored columns for each of b's, and the stored elements for each step along k.
#define N_SCALE (INPUT == COMPLEX64 ? 2 : 1)
#define K_SCALE (N_SCALE * PLANES)
