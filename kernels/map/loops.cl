// Finding a line of N-axis operands from its number. See csrc/ops/map/loops.h.

#include "common/prelude.cl"

#define MAX_LOOPS 6

// The operands' places, which are also their bits in `conjugates`.
#define X 0
#define Y 1
#define W 2
#define Z 3
#define IS_CONJUGATED(line, place) ((line).conjugates >> place & 1)

// A count of elements for each operand.
typedef struct {
  long x, y, w, z;
} distances;

typedef struct {
  long count, size;
  struct {
    long size;
    distances strides;
  } at[MAX_LOOPS];
} loops;

INLINE distances advanced(const distances at, const long count, const distances by) {
  const distances moved = {at.x + count * by.x, at.y + count * by.y, at.w + count * by.w,
                           at.z + count * by.z};
  return moved;
}

// Unrolled, since a GPU would copy an argument to memory in order to index it.
INLINE distances locate(distances at, const loops nest, ulong index) {
  UNROLL
  for (int i = 0; i < MAX_LOOPS; i++) {
    if (i < nest.count) {
      const ulong outer = i + 1 < nest.count ? index / nest.at[i].size : 0;
      at = advanced(at, index - outer * nest.at[i].size, nest.at[i].strides);
      index = outer;
    }
  }
  return at;
}

// As clb_pass_steps passes them, after the length of a line.
#define LINE_ARGUMENTS \
  const long n, const int conjugates, const distances offsets, const distances steps

// A FLAT program serves a single line, and goes without the loops.
#if FLAT
#define LOOPS_ARGUMENT(nest)
#define SIZE_OF(nest) 1
#define LOCATE(at, nest, index) (at)
#else
#define LOOPS_ARGUMENT(nest) const loops nest,
#define SIZE_OF(nest) nest.size
#define LOCATE(at, nest, index) locate(at, nest, index)
#endif
