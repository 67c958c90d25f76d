// c = a + b, a - b, a b or a / b, element by element, on views of any strides.
//
// A team of `lanes` neighbouring work-items takes a piece of a row, SPAN elements each, BLOCK at a
// time. The operator is an argument, so that one program serves all four.

#include "common/divide.cl"

// As in csrc/ops/map/arithmetic.h.
#define PLUS 0
#define MINUS 1
#define TIMES 2

typedef struct {
  global input *data;
  long step;
  bool conjugate, is_constant;
} operand;

// With a constant step and count, a CPU's compiler makes vector loads and stores of these.
INLINE void load_each(number *to, const global input *from, const long step, const int count) {
  input stored[BLOCK];  // all are read before any is widened, to overlap their latency
  UNROLL
  for (int i = 0; i < BLOCK; i++) stored[i] = i < count ? from[i * step] : 0;
  UNROLL
  for (int i = 0; i < BLOCK; i++) to[i] = widen(stored[i]);
}

INLINE void store_each(global input *to, const number *from, const long step, const int count) {
  UNROLL
  for (int i = 0; i < BLOCK; i++) {
    if (i < count) to[i * step] = narrow(from[i]);
  }
}

INLINE void load(number *to, const operand x, const number constant_value, const long first,
                 const int count) {
  if (x.is_constant || x.step == 0) {
    const number value = x.is_constant ? constant_value : widen(*x.data);
    UNROLL
    for (int i = 0; i < BLOCK; i++) to[i] = value;
  } else if (WGS == 1 && x.step == 1 && count == BLOCK) {
    load_each(to, x.data + first, 1, BLOCK);
  } else {
    load_each(to, x.data + first * x.step, x.step, count);
  }
  UNROLL
  for (int i = 0; i < BLOCK; i++) to[i] = conjugate_if(x.conjugate, to[i]);
}

INLINE void store(const operand x, number *from, const long first, const int count) {
  UNROLL
  for (int i = 0; i < BLOCK; i++) from[i] = conjugate_if(x.conjugate, from[i]);
  if (WGS == 1 && x.step == 1 && count == BLOCK) {
    store_each(x.data + first, from, 1, BLOCK);
  } else {
    store_each(x.data + first * x.step, from, x.step, count);
  }
}

// The correction in divide() loses the sign of a zero.
INLINE number quotient(const number x, const number y) {
#if COMPLEX
  return divide(x, y);
#else
  return copysign(divide(x, y), x / y);
#endif
}

#define EACH(formula) \
  UNROLL              \
  for (int i = 0; i < BLOCK; i++) x[i] = (formula)

INLINE void combine(const int sign, number *x, const number *y) {
  if (sign == PLUS) {
    EACH(x[i] + y[i]);
  } else if (sign == MINUS) {
    EACH(x[i] - y[i]);
  } else if (sign == TIMES) {
    EACH(scale(y[i], x[i]));
  } else {
    EACH(quotient(x[i], y[i]));
  }
}

// `flags` has two bits for each of a, b and c: whether it is conjugated, and whether a constant.
#define OPERAND(x, at, place)                                                        \
  {                                                                                  \
    x + position(at, batch, row, col), at.col_stride *lanes, flags >> 2 * place & 1, \
        flags >> 2 * place & 2                                                       \
  }

KERNEL(WGS)
arithmetic(const int sign, const int flags, const int team_size, const long batches,
           const long rows, const long cols, const number constant_value, global input *a,
           const layout a_at, global input *b, const layout b_at, global input *c,
           const layout c_at) {
  const int lanes = WGS == 1 ? 1 : team_size;
  const long team = (long)get_group_id(0) * (WGS / lanes) + (int)get_local_id(0) / lanes;
  const long pieces = CEIL_DIV(cols, (long)SPAN * lanes);
  const long line = team / pieces, batch = line / rows, row = line - batch * rows;
  const long col = (team - line * pieces) * SPAN * lanes + (int)get_local_id(0) % lanes;
  if (batch >= batches || col >= cols) return;

  const operand left = OPERAND(a, a_at, 0), right = OPERAND(b, b_at, 1);
  const operand result = OPERAND(c, c_at, 2);
  const int count = CEIL_DIV((int)min(cols - col, (long)SPAN * lanes), lanes);
  UNROLL_BY(1)
  for (int first = 0; first < count; first += BLOCK) {
    const int inside = min(count - first, BLOCK);
    number x[BLOCK], y[BLOCK];
    load(x, left, constant_value, first, inside);
    load(y, right, constant_value, first, inside);
    combine(sign, x, y);
    store(result, x, first, inside);
  }
}
