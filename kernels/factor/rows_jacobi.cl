// Jacobi's method in the order of jacobi.cl, for a group that has one matrix of up to WIDTH rows.
//
// A step has one barrier, and three kinds of work-items. The last WIDTH each hold a row of z in
// registers. The others each take a pair of a's rows, in local memory: the first PAIRS rotate the
// block beside the diagonal and plan the next step from it, and the rest share the other blocks.

#include "common/vectors.cl"
#include "factor/rotation.cl"

#define PAIRS (WIDTH / 2)
#define SHARES ((GROUP_SIZE - WIDTH) / PAIRS - 1)

// The element that lies d to the left of the diagonal, around the edge too. Those up to d = PAIRS
// are half of a, and the next is scratch. After `begin`, the plans hold the diagonal. Even rows
// come before odd ones, so that neighbouring pairs lie in neighbouring banks.
#define AT(a, row, d) (a)[(row) / 2 + (row) % 2 * PAIRS + (d) * (WIDTH + 1)]

// Each pair's rotation, and its diagonal afterwards. Steps take turns with two of these.
typedef struct {
  rotation by[PAIRS];
  real first[PAIRS], second[PAIRS];
} step_plan;

// In an odd step, the last pair wraps around.
INLINE uint2 members_of(const uint pair, const uint odd) {
  return (uint2)(2 * pair + odd, (2 * pair + odd + 1) % WIDTH);
}

INLINE uint pair_before(const uint pair, const uint distance) {
  return (pair - distance) % PAIRS;
}

// The block that lies `distance` pairs to the left of the diagonal.
INLINE pair_block load_block(const local number *a, const uint2 i, const uint distance) {
  const uint d = 2 * distance;
  return (pair_block){{{AT(a, i.x, d), AT(a, i.x, d - 1)}, {AT(a, i.y, d + 1), AT(a, i.y, d)}}};
}

INLINE void store_block(local number *a, const uint2 i, const uint distance, const pair_block b) {
  const uint d = 2 * distance;
  AT(a, i.x, d) = b.x[0][0], AT(a, i.x, d - 1) = b.x[0][1];
  AT(a, i.y, d + 1) = b.x[1][0], AT(a, i.y, d) = b.x[1][1];
}

// For the pair from row i on, whose coupling it rotates too. Returns whether it needs a rotation.
INLINE bool plan_pair(local step_plan *to, const uint i, const int n, const real first,
                      const real second, number *coupling) {
  const plan own = plan_for(first, second, *coupling);
  const bool stays = i + 1 >= n;
  const rotation by = stays ? STAYING : own.by;
  // By fields, since Oclgrind takes a complex rotation's padding for uninitialised data.
  to->by[i / 2].cosine = by.cosine, to->by[i / 2].sine = by.sine;
  to->first[i / 2] = stays ? first : own.first, to->second[i / 2] = stays ? second : own.second;
  *coupling = stays ? -*coupling : 0;
  return !stays && own.rotates;
}

// The block beside the diagonal holds the coupling of a pair of the next step.
INLINE bool look_ahead(local number *a, local step_plan steps[2], const uint odd, const int n) {
  const local step_plan *step = steps + odd;
  const uint2 i = members_of(ITEM, odd);
  const uint before = pair_before(ITEM, 1);
  pair_block b = rotated(load_block(a, i, 1), step->by[ITEM], step->by[before]);
  const bool rotates = plan_pair(steps + !odd, (i.x - 1) % WIDTH, n, step->second[before],
                                 step->first[ITEM], &b.x[0][1]);
  store_block(a, i, 1, b);
  return rotates;
}

// Pairs that lie half way around from each other share their block.
INLINE void rotate_opposite(local number *a, const local step_plan *step, const uint odd) {
  const uint opposite = ITEM + PAIRS / 2;
  const uint2 i = members_of(ITEM, odd), j = members_of(opposite, odd);
  AT(a, i.y, PAIRS + 1) = conjugate(AT(a, j.x, PAIRS - 1));
  const pair_block b = rotated(load_block(a, i, PAIRS / 2), step->by[ITEM], step->by[opposite]);
  store_block(a, i, PAIRS / 2, b);
  AT(a, j.x, PAIRS) = conjugate(b.x[0][0]), AT(a, j.y, PAIRS) = conjugate(b.x[1][1]);
  AT(a, j.x, PAIRS - 1) = conjugate(b.x[1][0]);
}

// The compiler moves no read ahead of a write, so each block is prefetched.
INLINE void rotate_share(local number *a, const local step_plan *step, const uint odd) {
  // The bound changes nothing, but tells the compiler which turns need no test.
  const uint pair = ITEM % PAIRS, share = min((uint)ITEM / PAIRS - 1, SHARES - 1U);
  const uint2 i = members_of(pair, odd);
  const rotation down = step->by[pair];
  pair_block next;
  if (2 + share < PAIRS / 2) next = load_block(a, i, 2 + share);
  UNROLL_ON_GPU
  for (uint nearest = 2; nearest < PAIRS / 2; nearest += SHARES) {
    const uint distance = nearest + share;
    if (distance >= PAIRS / 2) break;
    const pair_block b = rotated(next, down, step->by[pair_before(pair, distance)]);
    if (distance + SHARES < PAIRS / 2) next = load_block(a, i, distance + SHARES);
    store_block(a, i, distance, b);
  }
}

// `odd` is a constant, and with it the registers' indices.
INLINE void rotate_vectors(number z[WIDTH], const local step_plan *step, const uint odd) {
  UNROLL_ON_GPU
  for (int pair = 0; pair < PAIRS; pair++) {
    const uint2 j = members_of(pair, odd);
    rotate_and_swap(z + j.x, z + j.y, step->by[pair]);
  }
}

// Returns whether this work-item planned a rotation.
INLINE bool take_step(local number *a, number z[WIDTH], local step_plan steps[2], const uint odd,
                      const int n) {
  bool rotates = false;
  if (ITEM < PAIRS) {
    rotates = look_ahead(a, steps, odd, n);
    if (ITEM < PAIRS / 2) rotate_opposite(a, steps + odd, odd);
  } else if (ITEM < GROUP_SIZE - WIDTH) {
    rotate_share(a, steps + odd, odd);
  } else if (odd) {
    rotate_vectors(z, steps + 1, 1);
  } else {
    rotate_vectors(z, steps, 0);
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  return rotates;
}

// Loads a, with zeros around it, and plans the first step.
INLINE void begin(local number *a, local step_plan *step, const stored given, const int n) {
  UNROLL_ON_GPU
  for (uint first = 0; first < WIDTH * (PAIRS + 1); first += GROUP_SIZE) {
    const uint row = (first + ITEM) / (PAIRS + 1), d = (first + ITEM) % (PAIRS + 1);
    const uint col = (row - d) % WIDTH;
    const number element = row < n && col < n ? STORED_AT(given, row, col) : 0;
    if (row < WIDTH) AT(a, row, d) = element;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);  // z may take a's place
  if (ITEM < PAIRS) {
    const uint2 i = members_of(ITEM, 0);
    number coupling = AT(a, i.y, 1);
    plan_pair(step, i.x, n, real_part(AT(a, i.x, 0)), real_part(AT(a, i.y, 0)), &coupling);
    AT(a, i.y, 1) = coupling;
  }
  GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
}

KERNEL(GROUP_SIZE)
diagonalise(const int n, global number *given, const layout given_at, global number *vectors,
            const layout vectors_at, const int sweeps, const int is_aligned) {
  local number a[(PAIRS + 2) * (WIDTH + 1)];
  local step_plan steps[2] __attribute__((aligned(16)));
  local int rotating_sweeps;
  if (ITEM == 0) rotating_sweeps = 0;
  begin(a, steps, member(given, given_at, get_group_id(0)), n);
  const int row = ITEM - (GROUP_SIZE - WIDTH);
  number z[WIDTH];
  UNROLL_ON_GPU
  for (int c = 0; c < WIDTH; c++) z[c] = from_real(c == row);
  int sweep = 0, step = 0;
  do {
    bool rotates = false;
    sweep++;
    do {
      rotates |= take_step(a, z, steps, step % 2, n);
    } while (++step < sweep * n);
    if (rotates) atomic_max(&rotating_sweeps, sweep);
    GROUP_BARRIER(CLK_LOCAL_MEM_FENCE);
  } while (sweep < sweeps && rotating_sweeps == sweep);
  const stored to = member(vectors, vectors_at, get_group_id(0));
  UNROLL_ON_GPU
  for (int c = 0; c < WIDTH; c += VW) {
    scatter(&STORED_AT(to, row, c), to.col_stride, z + c, row >= 0 && row < n ? n - c : 0,
            is_aligned, VW);
  }
}
