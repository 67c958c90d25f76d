// A unitary z that brings z^H a z nearer to a diagonal, for a Hermitian a, by Jacobi's rotations.
//
// A step rotates pairs of neighbours, from the first or from the second, and swaps each. After as
// many steps as there are columns, all pairs have met and their order is reversed.

#include "factor/panel.cl"
#include "factor/rotation.cl"

// Each pair has these in the spare numbers.
enum { COSINE, SINE, NEW_FIRST, NEW_SECOND, FIELDS };
#define ROTATION(p, pair, field) (p).spare[(field)*CEIL_DIV((p).cols, 2) + (pair)]

// The work-items that share a pair of columns: about the root of the group's size.
#define LANES (GROUP_SIZE % 32 ? 1 : GROUP_SIZE >= 1024 ? 32 : GROUP_SIZE >= 256 ? 16 : 4)

#define UNROLL_LITTLE UNROLL_BY(1)  // in a large group, loops mostly have one turn

// A pair's two columns. Those that have no neighbour in this step make a last pair, which may have
// one column twice.
INLINE int2 columns_of(const int pair, const int first, const int n) {
  const int i = first + 2 * pair;
  return i + 1 < n ? (int2)(i, i + 1) : (int2)(i < n ? i : 0, i < n && n % 2 ? i : 0);
}

INLINE rotation rotation_of(const panel p, const int pair) {
  return (rotation){real_part(ROTATION(p, pair, COSINE)), ROTATION(p, pair, SINE)};
}

INLINE bool plan_pair(const panel p, const int pair, const int2 at) {
  const plan own =
      plan_for(real_part(AT(p.a, at.x, at.x)), real_part(AT(p.a, at.y, at.y)), AT(p.a, at.y, at.x));
  const bool are_neighbours = at.y == at.x + 1;
  const rotation by = are_neighbours ? own.by : STAYING;
  ROTATION(p, pair, COSINE) = from_real(by.cosine), ROTATION(p, pair, SINE) = by.sine;
  ROTATION(p, pair, NEW_FIRST) = from_real(own.first);
  ROTATION(p, pair, NEW_SECOND) = from_real(own.second);
  return are_neighbours && own.rotates;
}

INLINE void rotate_pairs(const panel p, const int down, const int across, const int first) {
  const int2 i = columns_of(down, first, p.cols), j = columns_of(across, first, p.cols);
  pair_block b = {{{AT(p.a, i.x, j.x), AT(p.a, i.x, j.y)}, {AT(p.a, i.y, j.x), AT(p.a, i.y, j.y)}}};
  b = rotated(b, rotation_of(p, down), rotation_of(p, across));
  if (down == across && i.y == i.x + 1) {
    b.x[0][0] = ROTATION(p, down, NEW_FIRST), b.x[1][1] = ROTATION(p, down, NEW_SECOND);
    b.x[0][1] = b.x[1][0] = 0;
  }
  // In this order, as a column that is there twice has the right sign only as the first.
  AT(p.a, i.y, j.y) = b.x[1][1], AT(p.a, i.y, j.x) = b.x[1][0];
  AT(p.a, i.x, j.y) = b.x[0][1], AT(p.a, i.x, j.x) = b.x[0][0];
}

// In z's rows from `lane` on, `lanes` apart.
INLINE void rotate_vectors(const panel p, const int pair, const int first, const int lane,
                           const int lanes) {
  const int2 j = columns_of(pair, first, p.cols);
  const rotation by = rotation_of(p, pair);
  UNROLL_LITTLE
  for (int k = lane; k < p.cols; k += lanes) {
    number x = AT(p.square, k, j.x), y = AT(p.square, k, j.y);
    rotate_and_swap(&x, &y, by);
    AT(p.square, k, j.y) = y, AT(p.square, k, j.x) = x;
  }
}

// Sets places[0] if it rotates anything. A team of LANES work-items takes a pair of columns.
INLINE void take_step(const panel p, const int first) {
  const int pairs = CEIL_DIV(p.cols, 2), lane = ITEM % LANES;
  UNROLL_LITTLE
  SHARED_FOR(pair, 0, pairs) {
    if (plan_pair(p, pair, columns_of(pair, first, p.cols))) atomic_or(p.places, 1);
  }
  SYNC;
  UNROLL_LITTLE
  for (int across = ITEM / LANES; across < pairs; across += GROUP_SIZE / LANES) {
    UNROLL_LITTLE
    for (int down = lane; down < pairs; down += LANES) rotate_pairs(p, down, across, first);
    rotate_vectors(p, across, first, lane, LANES);
  }
  SYNC;
}

static void factorise(const panel p) {
  SHARED_FOR(i, 0, p.cols) {
    for (int j = 0; j < p.cols; j++) AT(p.square, i, j) = from_real(i == j);
  }
  for (int sweep = 0, goes_on = 1; sweep < p.sweeps && goes_on; sweep++) {
    if (ITEM == 0) *p.places = 0;
    SYNC;
    for (int i = 0; i < p.cols; i++) take_step(p, i % 2);
    goes_on = *p.places;
    SYNC;
  }
  store_matrix(p, p.square);
}
