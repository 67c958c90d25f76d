// SymvCpu: y = alpha a x + beta y for a structured matrix, reading each element once.
//
// A task takes a run of lines. It has `pitch` numbers of the workspace for its part of x, and as
// many for its sums. Where the tasks' sums overlap, a second launch adds them up in order.

#include "level2/cpu_lines.cl"

#define PIECE_SIZE 1024  // of the vectors that stay in the cache
#define OWN_SIZE (32 * STREAMS)

typedef struct {
  int first, end;  // the lines
  int low, high;   // those and all of their places, from a vector's start
  global number *x, *sums;
} task;

INLINE task task_of(const lines *a, const int index, const int tasks, global number *workspace,
                    const long pitch) {
  task work = {first_line_of(a, index, tasks), first_line_of(a, index + 1, tasks)};
  work.low = first_place(a, work.first) & -LANES;
  work.high = max(work.end, end_place(a, work.end - 1));
  work.x = workspace + 2 * index * pitch - work.low;
  work.sums = work.x + pitch;
  return work;
}

// `a` lacks the diagonal that `whole` has. The lines' own sums wait in `own`, since a vector's load
// stalls behind the store of one of its numbers.
INLINE void sweep_lines(const lines *whole, const lines *a, const task *work, const bool is_dotted,
                        const bool is_added) {
  bundle them = bundle_of(whole, work->x, work->sums);
  number own[OWN_SIZE];
  for (int top = work->first; top < work->end; top += OWN_SIZE) {
    const int bottom = min(work->end, top + OWN_SIZE);
    for (int first = top; first < bottom; first += STREAMS) {
      const int count = min(STREAMS, bottom - first);
      FOR_EACH_STREAM(is_added ? STREAMS : 0) them.factors[s] = work->x[first + min(s, count - 1)];
      sweep(&them, a, first, count, 0, a->length, is_dotted, is_added);
      FOR_EACH_STREAM(STREAMS) {
        number sum = is_dotted ? them.dots[s] : 0;
        if (a->diagonal != NO_DIAGONAL && s < count) {
          sum += scale(diagonal_at(a, them.starts[s] + (first + s) * a->step), work->x[first + s]);
        }
        own[first - top + s] = sum;
      }
    }
    for (int i = top; i < bottom; i++) work->sums[i] += own[i - top];
  }
}

OUTLINE void multiply_by_lines(const lines *restrict whole, const lines *restrict a,
                               const task *restrict work) {
  if (a->is_dotted && a->is_added) {
    sweep_lines(whole, a, work, true, true);
  } else if (a->is_dotted) {
    sweep_lines(whole, a, work, true, false);
  } else {
    sweep_lines(whole, a, work, false, true);
  }
}

// sums += elements x, one by one. The next diagonal lies `ahead`.
OUTLINE void add_diagonal(global number *restrict sums, const global input *elements,
                          const long stride, const long ahead, const bool conjugate,
                          const global number *restrict x, const int count) {
  int i = 0;
  for (; stride == 1 && i + LANES <= count; i += LANES) {
    vector parts[PARTS] = {0};
    PREFETCH(elements + i + ahead);
    add_products(parts, load_numbers(x + i), load_vector(elements + i));
    store_numbers(sums + i, load_numbers(sums + i) + join_parts(parts, false, conjugate));
  }
  UNROLL_BY(1) for (; i < count; i++) {
    sums[i] = multiply_add(conjugate_if(conjugate, widen(elements[i * stride])), x[i], sums[i]);
  }
}

OUTLINE void multiply_by_diagonals(const lines *a, const task *work) {
  const long stride = a->stride + a->step;
  for (int top = work->first; top < work->end; top += PIECE_SIZE) {
    const int bottom = min(work->end, top + PIECE_SIZE);
    for (int offset = max(-a->before, 1 - bottom); offset <= min(a->after, a->length - 1 - top);
         offset++) {
      const int line = max(top, -offset), place = line + offset;
      const int count = min(bottom - line, a->length - place);
      const global input *elements = line_start(a, line) + place * a->step;
      if (a->is_dotted)
        add_diagonal(work->sums + line, elements, stride, a->step, a->conjugate_dotted,
                     work->x + place, count);
      if (a->is_added)
        add_diagonal(work->sums + place, elements, stride, a->step, a->conjugate_added,
                     work->x + line, count);
    }
  }
}

OUTLINE void multiply(const lines *whole, const column *x, const task *work,
                      const bool by_diagonals) {
  read_column(work->x, x, work->low,
              min(work->high, whole->is_dotted ? whole->length : whole->count));
  for (int i = work->low; i < work->high; i++) work->sums[i] = 0;
  lines a = *whole;
  drop_diagonal(&a);
  if (by_diagonals) {
    multiply_by_diagonals(&a, work);
    for (int i = work->first; a.diagonal != NO_DIAGONAL && i < work->end; i++) {
      work->sums[i] += scale(diagonal_element(&a, i), work->x[i]);
    }
  } else {
    multiply_by_lines(whole, &a, work);
  }
}

typedef struct {
  global output *start;
  long stride;
  number alpha, beta;
} result;

// Sets y from `first` up to `end`, from the sums of some tasks.
OUTLINE void finish(const result *y, const int first, const int end, const lines *a,
                    const int2 from_tasks, const int tasks, global number *workspace,
                    const long pitch) {
  number piece[PIECE_SIZE];
  for (int top = first; top < end; top += PIECE_SIZE) {
    const int count = min(PIECE_SIZE, end - top);
    for (int i = 0; i < count; i++) piece[i] = 0;
    for (int index = from_tasks.x; index < from_tasks.y; index++) {
      const task work = task_of(a, index, tasks, workspace, pitch);
      for (int i = max(top, work.low); i < min(top + count, work.high); i++)
        piece[i - top] += work.sums[i];
    }
    int i = 0;
    for (; y->stride == 1 && i + LANES <= count; i += LANES) {
      update_vector(y->start + top + i, y->alpha, *(const loose_vector *)(piece + i), y->beta);
    }
    UNROLL_BY(1)
    for (; i < count; i++) update(y->start + (top + i) * y->stride, y->alpha, piece[i], y->beta);
  }
}

KERNEL(1)
symv(LINES_ARGUMENTS, COLUMN_ARGUMENTS(x), global output *y_buffer, const layout y_at,
     const number alpha, const number beta, global number *workspace, const long pitch,
     const int by_diagonals, const int is_second_launch) {
  const lines a = GIVEN_LINES;
  const column x = GIVEN_COLUMN(x);
  const result y = {y_buffer + y_at.offset, y_at.row_stride, alpha, beta};
  const int index = get_group_id(0), tasks = get_num_groups(0);
  const task work = task_of(&a, index, tasks, workspace, pitch);
  if (!is_second_launch) multiply(&a, &x, &work, by_diagonals);
  if (!a.is_added) {
    finish(&y, work.first, work.end, &a, (int2)(index, index + 1), tasks, workspace, pitch);
  } else if (is_second_launch || tasks == 1) {
    const span share = cut(a.length, LANES, tasks, index);
    finish(&y, share.first, share.first + share.count, &a, (int2)(0, tasks), tasks, workspace,
           pitch);
  }
}
