// A small product with a structured matrix, in one launch. A work-group takes a column of c, and a
// team of its work-items one element of it. FORM is that of a, or in an update that of c, to which
// it adds UPDATES products.

#include "gemm/epilogue.cl"

// As clb_form numbers them.
#define TRIANGULAR 1
#define HERMITIAN 3

typedef struct {
  global const input *data;
  layout at;
  bool conjugate;
} matrix;

INLINE number element(const matrix of, const int row, const int col) {
  return conjugate_if(of.conjugate, widen(of.data[position(of.at, 0, row, col)]));
}

INLINE number adjoint(const number x) {
  return conjugate_if(FORM == HERMITIAN, x);
}

INLINE bool is_own_adjoint(const number x) {
  return !COMPLEX || FORM != HERMITIAN || part_of(x, 1) == 0;
}

// A Hermitian matrix's diagonal is real, whatever is stored there.
INLINE number on_diagonal(const number x) {
#if COMPLEX && FORM == HERMITIAN
  return from_real(x.x);
#else
  return x;
#endif
}

// A team's members take the terms in turns. Each reads so many before it uses any.
#define AT_ONCE 8
#define FOR_EACH_TERM(i) UNROLL_ON_GPU for (int i = 0, p = first; i < AT_ONCE; i++, p += team)

// Of a b' at (row, col).
INLINE number sum_outer(const matrix a, const matrix b, const int row, const int col,
                        const int first, const int team, const int k) {
  number x[AT_ONCE], y[AT_ONCE], sum = 0;
  FOR_EACH_TERM(i) x[i] = element(a, row, min(p, k - 1)), y[i] = element(b, col, min(p, k - 1));
  FOR_EACH_TERM(i) sum = p < k ? multiply_add(x[i], adjoint(y[i]), sum) : sum;
  return sum;
}

// Only the stored triangle is read. Nothing beside a triangular one meets b, whose Inf would make
// NaN of a zero.
INLINE number sum_row(const matrix a, const matrix b, const int row, const int col, const int first,
                      const int team, const int k, const bool is_lower,
                      const bool has_unit_diagonal) {
  number x[AT_ONCE], y[AT_ONCE], sum = 0;
  FOR_EACH_TERM(i) {
    const int other = min(p, k - 1), late = max(row, other), early = min(row, other);
    x[i] = element(a, is_lower ? late : early, is_lower ? early : late);
    y[i] = element(b, other, col);
  }
  FOR_EACH_TERM(i) {
    const bool is_stored = is_lower ? p <= row : p >= row;
    const number factor = p == row ? on_diagonal(x[i]) : is_stored ? x[i] : adjoint(x[i]);
    const number next =
        p == row && has_unit_diagonal ? sum + y[i] : multiply_add(factor, y[i], sum);
    sum = p < k && (is_stored || FORM != TRIANGULAR) ? next : sum;
  }
  return sum;
}

// An update makes c's lower triangle alpha a b' + beta c, and a second adds alpha' b a'. c may be
// b, for a triangular a. A null b lies in a's buffer in an update, and else in c's.
KERNEL(GROUP_SIZE)
multiply_small(const int m, const int k, EPILOGUE_ARGUMENTS, global const input *a,
               const layout a_at, global const input *b, const layout b_at, global output *c,
               const layout c_at, const int2 conjugate, const int is_lower,
               const int has_unit_diagonal) {
  local number shares[GROUP_SIZE];
  // Neighbours share few rows and few terms, so they read few cache lines in either layout.
  const uint item = get_local_id(0), team = GROUP_SIZE / m, member = item % team;
  const int row = item / team, col = get_group_id(0);
  const bool has_element = row < m && !(UPDATES && row < col);
  const matrix x = {a, a_at, conjugate.x}, y = {b ? b : UPDATES ? a : c, b_at, conjugate.y};
  const epilogue e = GIVEN_EPILOGUE(0);
  // alpha scales the whole sum, unless the two updates have different ones.
  const bool scales_terms = UPDATES == 2 && !is_own_adjoint(e.alpha);
  const number inner = scales_terms ? e.alpha : from_real(1);
  number sum = 0;
  UNROLL_BY(1)
  for (int first = member; first < k && has_element; first += AT_ONCE * team) {
    if (!UPDATES) sum += sum_row(x, y, row, col, first, team, k, is_lower, has_unit_diagonal);
    if (UPDATES) sum += scale(inner, sum_outer(x, y, row, col, first, team, k));
    if (UPDATES == 2) sum += scale(adjoint(inner), sum_outer(y, x, row, col, first, team, k));
  }
  shares[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (member > 0 || !has_element) return;
  for (int i = 1; i < MIN(team, k); i++) sum += shares[item + i];
#if UPDATES
  c += position(c_at, 0, row, col);
  if (!scales_terms) sum = scale(e.alpha, sum);
  if (reads_output(e)) sum += scale(e.beta, widen_output(*c));
  *c = narrow(row == col ? on_diagonal(sum) : sum);
#else
  UPDATE(c, c_at, 0, row, col, sum);
#endif
}
