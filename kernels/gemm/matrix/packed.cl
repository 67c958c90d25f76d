// Operands as matrix units read them. csrc/ops/gemm/matrix/pack.h describes the forms.

#include "common/prelude.cl"

// A CPU only stands in for matrix units, and there unrolling would only cost compile time.
#if defined(__x86_64__) || defined(__aarch64__)
#undef UNROLL
#define UNROLL UNROLL_BY(1)
#endif

// Intel's matrix instructions need the smallest sub-groups. Their lanes also have the most
// registers, without which the packing would spill.
#ifdef INTEL_LANES
#undef VENDOR_HINT
#define VENDOR_HINT(group_size) __attribute__((intel_reqd_sub_group_size(INTEL_LANES)))
#endif

// METHOD is one of these, as clb_gemm_method numbers them.
#define DIRECT 0
#define BFLOAT16_SPLIT 1
#define FLOAT16_SPLIT 2
#define MAGNITUDES 3
#define RESIDUES 4
#define METHOD_COUNT 5

#define SPLIT (METHOD == BFLOAT16_SPLIT || METHOD == FLOAT16_SPLIT)
#define PLANES (METHOD == BFLOAT16_SPLIT ? 3 : METHOD == FLOAT16_SPLIT ? 2 : 1)

#ifndef SPLITS_IN_LOOP
#define SPLITS_IN_LOOP 0
#endif

// A kernel that WIDENS turns 8-bit operands into 16 bits: as it loads its fragments, or with
// WIDENS_TILES in local memory. `stored` is what the units multiply.
#ifndef WIDENS
#define WIDENS 0
#endif
#ifndef WIDENS_TILES
#define WIDENS_TILES 0
#endif
#define STORES_FLOAT16 (METHOD != BFLOAT16_SPLIT && INPUT != BFLOAT16 && INPUT_B != BFLOAT16)

#if IS_8_BIT(INPUT) && !WIDENS
typedef uchar stored;
#define STORED_SIZE 1
#elif SPLIT || IS_16_BIT(INPUT) || WIDENS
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

typedef INPUT_PART part;  // of an operand as it is given
