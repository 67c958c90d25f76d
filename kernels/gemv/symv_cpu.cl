// SymvCpu: y = alpha a x + beta y for a full or packed triangle, reading each element once.
//
// A task takes a run of lines. It has `pitch` numbers of the workspace for its part of x, and as
// many for its sums. Where the tasks' sums overlap, or y is x, they are added up in order once all
// are known: by the last task to finish, or by a second launch.

#include "common/cpu_tickets.cl"
#include "lines/cpu_lines.cl"

// What a launch does with its sums, as in csrc/ops/gemv/symv_cpu.c.
#define WRITE_OWN 0
#define LAST_JOINS 1
#define LEAVE 2
#define ONLY_JOIN 3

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

OUTLINE void multiply(const lines *whole, const column *x, const task *work) {
  read_column(work->x, x, work->low, work->high);
  for (int i = work->low; i < work->high; i++) work->sums[i] = 0;
  lines a = *whole;
  drop_diagonal(&a);
  multiply_by_lines(whole, &a, work);
}

// Adds up the tasks' sums from `first` up to `end`, in those of the task that reaches all places.
OUTLINE const global number *join_sums(const lines *a, const int first, const int end,
                                       const int tasks, global number *workspace,
                                       const long pitch) {
  const int widest = a->before > 0 ? tasks - 1 : 0;
  global number *totals = task_of(a, widest, tasks, workspace, pitch).sums;
  for (int index = 0; index < tasks; index++) {
    const task work = task_of(a, index, tasks, workspace, pitch);
    if (index == widest) continue;
    for (int i = max(first, work.low); i < min(end, work.high); i++) totals[i] += work.sums[i];
  }
  return totals;
}

KERNEL(1)
symv(PRODUCT_ARGUMENTS, const long pitch, const int role, global uint *counter) {
  const lines a = GIVEN_LINES;
  const column x = GIVEN_COLUMN(x);
  const result y = GIVEN_RESULT;
  const int index = get_group_id(0), tasks = get_num_groups(0);
  const task work = task_of(&a, index, tasks, workspace, pitch);
  if (role != ONLY_JOIN) multiply(&a, &x, &work);
  if (role == WRITE_OWN) {
    write_results(&y, work.first, work.end, work.sums);
  } else if (role == ONLY_JOIN || (role == LAST_JOINS && finishes_last(counter))) {
    const span share =
        cut(a.length, LANES, role == ONLY_JOIN ? tasks : 1, role == ONLY_JOIN ? index : 0);
    const int first = share.first, end = first + share.count;
    write_results(&y, first, end, join_sums(&a, first, end, tasks, workspace, pitch));
  }
}
