// The steps of jacobi.cl on one core, in vectors.
//
// A column of the workspace holds a's odd rows, its even rows, a vector of zeros, and then z's
// rows. So neighbouring rows lie in the same lanes of two vectors, and the rotation of two columns
// serves both matrices in one pass.

#include "common/cpu_lanes.cl"
#include "factor/rotation.cl"

typedef struct {
  global number *start;
  int size;
  int span, pitch;  // of the odd or the even rows, and of a column: whole vectors
} columns;

// Of a step's pairs, field by field. The lanes after the last pair are STAYING.
typedef struct {
  number cosines[MOST_PAIRS], sines[MOST_PAIRS];  // a complex cosine is in both parts
  real firsts[MOST_PAIRS], seconds[MOST_PAIRS];
} plans;

INLINE global number *in_a(const columns m, const int row, const int col) {
  return m.start + col * m.pitch + (row & 1 ? 0 : m.span) + (row >> 1);
}

INLINE global number *in_z(const columns m, const int row, const int col) {
  return m.start + col * m.pitch + 2 * m.span + LANES + row;
}

INLINE bool plan_step(plans *restrict to, const columns m, const int first) {
  const int pairs = (m.size - first) / 2, apart = 2 * m.pitch + 1;
  const global number *upper = in_a(m, first, first), *lower = in_a(m, first + 1, first + 1);
  for (int i = pairs / LANES * LANES; i < m.span; i += LANES) {
    *(loose_vector *)&to->cosines[i] = STAYING.cosine;
    *(loose_vector *)&to->sines[i] = repeated(STAYING.sine);
  }
  for (int i = 0; i < pairs; i++) {
    to->firsts[i] = real_part(upper[i * apart]), to->seconds[i] = real_part(lower[i * apart]);
    to->sines[i] = lower[i * apart - m.pitch];
  }
  int rotates = 0;
  for (int i = 0; i < pairs; i++) {
    const plan own = plan_for(to->firsts[i], to->seconds[i], to->sines[i]);
    to->cosines[i] = own.by.cosine, to->sines[i] = own.by.sine;
    to->firsts[i] = own.first, to->seconds[i] = own.second;
    rotates |= own.rotates;
  }
  return rotates;
}

// As rotate_and_swap(), with a rotation in each lane.
INLINE void rotate_lanes(global number *first, global number *second, const vector cosine,
                         const vector sine) {
  const vector x = *(global loose_vector *)first, y = *(global loose_vector *)second;
  vector new_first = MULTIPLY_ADD(spread_part(sine, 0), x, cosine * y);
  vector new_second = MULTIPLY_ADD(-spread_part(sine, 0), y, cosine * x);
#if COMPLEX
  new_first = MULTIPLY_ADD(-spread_part(sine, 1), times_i(x), new_first);
  new_second = MULTIPLY_ADD(-spread_part(sine, 1), times_i(y), new_second);
#endif
  *(global loose_vector *)first = new_first, *(global loose_vector *)second = new_second;
}

INLINE void rotate_rows(const columns m, const plans *step, const int first) {
  for (int i = 0; i < m.span; i += LANES) {
    const vector cosine = *(const loose_vector *)&step->cosines[i];
    const vector sine = conjugate_vector_if(true, *(const loose_vector *)&step->sines[i]);
    global number *x = in_a(m, first + 2 * i, 0), *y = in_a(m, first + 2 * i + 1, 0);
    for (int j = 0; j < m.size; j++) rotate_lanes(x + j * m.pitch, y + j * m.pitch, cosine, sine);
  }
}

INLINE void rotate_columns(const columns m, const plans *step, const int first) {
  for (int pair = 0, j = first; j + 1 < m.size; pair++, j += 2) {
    const vector cosine = real_part(step->cosines[pair]), sine = repeated(step->sines[pair]);
    global number *x = m.start + j * m.pitch, *y = x + m.pitch;
    for (int i = 0; i < m.pitch; i += LANES) rotate_lanes(x + i, y + i, cosine, sine);
    *in_a(m, j, j) = from_real(step->firsts[pair]), *in_a(m, j + 1, j) = 0;
    *in_a(m, j, j + 1) = 0, *in_a(m, j + 1, j + 1) = from_real(step->seconds[pair]);
  }
}

// Whether it rotated anything.
OUTLINE bool sweep(const columns m) {
  bool rotates = false;
  for (int i = 0; i < m.size; i++) {
    plans step;
    rotates |= plan_step(&step, m, i % 2);
    rotate_rows(m, &step, i % 2);
    rotate_columns(m, &step, i % 2);
  }
  return rotates;
}

OUTLINE void load(const columns m, const stored a) {
  for (int i = 0; i < m.size * m.pitch; i += LANES) *(global vector *)(m.start + i) = 0;
  for (int i = 0; i < m.size; i++) {
    for (int j = 0; j < m.size; j++) *in_a(m, i, j) = STORED_AT(a, i, j);
    *in_z(m, i, i) = from_real(1);
  }
}

OUTLINE void store(const stored z, const columns m) {
  for (int i = 0; i < m.size; i++) {
    for (int j = 0; j < m.size; j++) STORED_AT(z, i, j) = *in_z(m, i, j);
  }
}

KERNEL(1)
diagonalise(const int size, const int batch, global number *a, const layout a_at, global number *z,
            const layout z_at, const int sweeps, global number *workspace, const int span,
            const int pitch) {
  const columns m = {workspace + get_group_id(0) * size * pitch, size, span, pitch};
  for (long index = get_group_id(0); index < batch; index += get_num_groups(0)) {
    load(m, member(a, a_at, index));
    for (int done = 1; sweep(m) && done < sweeps; done++) continue;
    store(member(z, z_at, index), m);
  }
}
