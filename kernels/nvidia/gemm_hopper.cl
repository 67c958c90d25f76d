// c = alpha a b + beta c on Hopper's matrix units, fed by bulk copies.
//
// One work-group stays on each compute unit and takes task after task. Each of its warpgroups but
// the last multiplies 64 rows. The last fills the ring, and runs ahead into the next task.

#define WORKERS (2 * TILE_M)
#define WARPS (WORKERS / 32)
#define GROUP_SIZE (WORKERS + 128)

#include "nvidia/boxes.cl"
#include "nvidia/plain.cl"
#include "nvidia/ring.cl"
#if IS_DOUBLE(INPUT)
#include "nvidia/dmma.cl"
#else
#include "nvidia/wgmma.cl"
#endif

enum { MAP_A, MAP_B, MAP_C, MAPS };

// Local memory, from a multiple of the swizzle's period.
#define PERIOD 1024
#define BOXES RING_SIZE
#define DRAFTS (BOXES + WARPS * STORE_BOXES * BOX_SIZE)
#define BARRIERS (DRAFTS + MAPS * MAP_SIZE)
#define LOCAL_SIZE (BARRIERS + 2 * STAGES * BARRIER_SIZE)

// Three warpgroups start with 168 registers for each work-item, too few for 128 sums and their
// storing. So the one that fetches hands most of its own to the others.
#define TRADES_REGISTERS (WORKERS == 256)

INLINE void take_registers(void) {
  if (TRADES_REGISTERS) PTX(SM_90A "setmaxnreg.inc.sync.aligned.u32 232;");
}

INLINE void give_registers(void) {
  if (TRADES_REGISTERS) PTX(SM_90A_ENTRY ".maxnreg 168");
  if (TRADES_REGISTERS) PTX(SM_90A "setmaxnreg.dec.sync.aligned.u32 40;");
}

KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS) {
  local uchar room[LOCAL_SIZE + PERIOD] __attribute__((aligned(16)));
  local uchar *memory = room + (-shared_address(room) & (PERIOD - 1));
#if SPLIT
  if (*scratch == serial) {
    for (uint index = get_group_id(0); index < task_count; index += get_num_groups(0)) {
      multiply_plainly(find_task(index, m, n, k, batches, slice_depth), (local number *)room, m, n,
                       alpha, beta, a, a_at, b, b_at, c, c_at, conjugate);
    }
    return;
  }
#endif

  ring at = {memory, shared_address(memory + BARRIERS), 0, 0};
  const int warp = warp_id();
  const bool stores_boxes = STORE_BOXES && c_alignment * sizeof(output) >= 16;
  // The scratch memory starts with the split's mark.
  global uchar *maps = (global uchar *)scratch + (1 + MAPS * get_group_id(0)) * MAP_SIZE;
  global uchar *map = maps + warp * MAP_SIZE;
  local uchar *draft = memory + DRAFTS + warp * MAP_SIZE;
  if (warp == MAP_A) {
    make_map(map, draft, operand_tensor(A_FORM, stored_a, stored_a_at, m, k, batches));
  } else if (warp == MAP_B) {
    make_map(map, draft, operand_tensor(B_FORM, stored_b, stored_b_at, N_SCALE * n, k, batches));
  } else if (warp == MAP_C && stores_boxes) {
    make_map(map, draft, output_tensor(c, c_at, m, n, batches * CEIL_DIV(k, slice_depth)));
  } else if (warp == MAPS) {
    init_ring(at);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp >= WARPS) {
    give_registers();
    if (get_local_id(0) != WORKERS) return;
    for (uint index = get_group_id(0); index < task_count; index += get_num_groups(0)) {
      const task mine = find_task(index, m, n, k, batches, slice_depth);
      fetch_task(mine, &at, maps + MAP_A * MAP_SIZE, maps + MAP_B * MAP_SIZE,
                 mine.batch * (int2)(stored_a_at.batch_stride != 0, stored_b_at.batch_stride != 0));
    }
  } else {
    take_registers();
    uint turn = 0;
    for (uint index = get_group_id(0); index < task_count; index += get_num_groups(0)) {
      const task mine = find_task(index, m, n, k, batches, slice_depth);
      real sums[DOWN][2 * PAIRS];
      multiply_task(sums, mine.depth, &at, conjugate);
      UNROLL
      for (int i = 0; i < DOWN; i++) {
        const int2 corner = strip_corner(mine, warp_corner(), i);
        const strip to = find_strip(c, c_at, c_alignment, mine.c_batch, corner, (int2)(m, n), PAIRS);
        scale_strip(sums[i], PAIRS, &to, alpha, beta);
        if (!stores_boxes) store_strip(sums[i], PAIRS, &to);
#if STORE_BOXES
        if (stores_boxes) {
          store_in_boxes(sums[i], PAIRS, memory + BOXES, &turn, maps + MAP_C * MAP_SIZE,
                         (int3)(PARTS * corner.y, corner.x, mine.c_batch));
        }
#endif
      }
    }
    AWAIT_STORES(0);
  }
}
