// Xtrsv: solves a x = b by substitution, a block of TRSV_BLOCK_SIZE unknowns at a time. In one
// launch a single work-group solves a block; in the next, many take that part of x out of the rows
// still to come, whose right-hand sides live in `rest`. One kernel does both, so that nothing can
// fail to build once x is partly written. With CHAINS the two overlap: of the work-groups that
// reach the next block's rows, the last to finish goes on to solve it.
//
// Latency sets the pace, so the layout is compiled in: with DOTTED a's lines are its rows, and with
// PACKED their lengths differ.

#define GROUP_SIZE TRSV_BLOCK_SIZE
#define IN_FLIGHT 16
#define HAS_TEAMS 1
#define HAS_LONG_SUMS 0

#include "lines/teams.cl"
#include "trsv/block.cl"

// Takes the unknowns from `first` up to `end` out of the rows from there up to `reached`.
INLINE void eliminate(const equations *given, const column *x, const int first, const int end,
                      const int reached, const int lanes, const bool runs_diagonally,
                      local number *shares) {
  const int item = get_local_id(0), results = GROUP_SIZE / lanes, n = given->a.count;
  const bool is_backward = given->is_backward;
  const int top = end + get_group_id(0) * results, bottom = min(top + results, reached);
  const task work = {is_backward ? n - bottom : top,
                     is_backward ? n - top : bottom,
                     is_backward ? n - end : first,
                     is_backward ? n - first : end,
                     lanes,
                     runs_diagonally};
  const int index = work.first + item;
  const bool has_result = item < results && index < work.end;
  const number before = has_result ? right_side(given, index_of(given, index)) : 0;
  const number sum = team_sum(&given->a, x, &work, shares);
  if (has_result) given->rest[index & given->ring_mask] = before - sum;
}

#if CHAINS
#include "common/arrivals.cl"

// Asks for a block's rows from column `left` on, so that the next launch need not wait for memory.
// `count` work-groups share them out by their `index`.
INLINE void prefetch_rows(const equations *given, const int first, const int left, const uint index,
                          const uint count) {
#if !STAND_IN
  if (index >= count) return;
  const lines *a = &given->a;
  const int end = min(first + GROUP_SIZE, a->count), sector = MAX(1, 32 / (int)sizeof(input));
  const int2 along = (int2)(a->is_dotted ? left : first, end);
  for (int line = (a->is_dotted ? first : left) + get_local_id(0); line < end; line += GROUP_SIZE) {
    for (int place = along.x + index * sector; place < along.y; place += count * sector) {
      const int apart = a->is_dotted ? line - place : place - line;
      if (apart <= 0 || apart > reach_of(a)) continue;
      __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(line_start(a, index_of(given, line)) +
                                                        index_of(given, place) * a->step));
    }
  }
#endif
}

// Whether this work-group is the last of the first `count` to get here.
INLINE bool comes_last(global uint *counter, const uint count, local uint *is_last) {
  if (get_group_id(0) >= count) return false;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *is_last = arrives_last(counter, count);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *is_last;
}
#endif

// `lanes` is zero in a launch that only solves.
KERNEL(GROUP_SIZE)
trsv(LINES_ARGUMENTS, COLUMN_ARGUMENTS(b), global output *x, const layout x_at, global number *rest,
     const int ring_mask, const int is_backward, int2 block, const int begun, const int reached,
     const int lanes, const int runs_diagonally, global uint *counter) {
  local panel shared;
  local uint is_last;
  equations given = {GIVEN_LINES, GIVEN_COLUMN(b), rest, ring_mask, begun, is_backward != 0};
  given.a.is_dotted = DOTTED, given.a.is_added = !DOTTED;
  if (!PACKED) given.a.curve = 0;
  bool solves = lanes == 0;
  if (!solves) {
    const column found = {x + x_at.offset, x_at.row_stride, false};
    eliminate(&given, &found, block.x, block.y, reached, lanes, runs_diagonally != 0, shared.rows);
#if CHAINS
    // The first work-groups reach the next block's rows, and as many of the last prefetch.
    const uint nearest = min((uint)lanes, (uint)get_num_groups(0));
    block = (int2)(block.y, min(block.y + GROUP_SIZE, given.a.count));
    given.begun = reached;
    prefetch_rows(&given, block.y, block.x, get_num_groups(0) - 1 - get_group_id(0), nearest);
    solves = comes_last(counter, nearest, &is_last);
#endif
  }
  if (solves) {
    const number value = solve_block(&given, block.x, block.y, &shared);
    const int unknown = block.x + get_local_id(0);
    if (unknown < block.y) x[position(x_at, 0, index_of(&given, unknown), 0)] = narrow(value);
  }
}
