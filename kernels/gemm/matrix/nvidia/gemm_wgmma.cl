// c = alpha a b + beta c on Hopper's warpgroup matrix units, fed by bulk copies.
//
// One work-group stays on each compute unit and takes task after task. Each of its warpgroups but
// the last multiplies 64 rows. The last fills the ring, and runs ahead into the next task.

#if STAND_IN
#error "nothing stands in for Hopper's instructions"
#endif

#define WORKERS (2 * TILE_M)
#define WARPS (WORKERS / 32)
#define GROUP_SIZE (WORKERS + 128)

#include "gemm/matrix/nvidia/wgmma.cl"
#include "gemm/matrix/nvidia/boxes.cl"
#include "gemm/matrix/plain.cl"

enum { MAP_A, MAP_B, MAP_C, MAPS };

// Local memory, from a multiple of the swizzle's period.
#define PERIOD 1024
#define BOXES RING_SIZE
#define DRAFTS (BOXES + (INPUT == UINT8 ? 0 : WARPS * STORE_BOXES * BOX_SIZE))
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

#if INPUT != UINT8

INLINE tensor output_tensor(global output *c, const layout at, const int m, const int n,
                            const int batches) {
  const tensor described = {c + at.offset,
                            PART_SIZE,
                            false,
                            PARTS * n,
                            m,
                            batches,
                            sizeof(output) * at.row_stride,
                            sizeof(output) * at.batch_stride,
                            16};
  return described;
}

// A warp fills its STORE_BOXES boxes by turns, and multiplies on while they leave.
INLINE void store_in_bulk(const real *sums, const strip *to, local uchar *boxes, uint *turn,
                          global const uchar *map) {
  UNROLL
  for (int pair = 0; pair < PAIRS; pair += BOX_PAIRS, ++*turn) {
    local uchar *box = boxes + *turn % STORE_BOXES * BOX_SIZE;
    if (lane_id() == 0) AWAIT_STORES(STORE_BOXES - 1);
    fill_box(box, sums + 2 * pair);
    publish_local_writes();
    sync_warp();
    const int3 at = (int3)(PARTS * to->place.y + 4 * pair, to->place.x, to->place.z);
    if (is_box_written(to, pair_place(pair).y)) {
      if (lane_id() == 0) store_box(box, map, at);
    } else {
      drain_box(box, to, pair_place(pair).y, 1, false);
      commit_stores();  // an empty group takes the box's turn
    }
  }
}

#endif

#define FOR_EACH_TASK(index) \
  for (uint index = get_group_id(0); index < task_count; index = next_task(index))

// `all_maps` has room for each work-group's tensor maps.
KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS, global uchar *all_maps) {
  local uchar room[LOCAL_SIZE + PERIOD] __attribute__((aligned(16)));
  local uchar *memory = room + (-shared_address(room) & (PERIOD - 1));
  const int c_batches = batches * CEIL_DIV(k, slice_depth);
  const uint task_count = count_tiles(m, n) * c_batches;
#if METHOD == BFLOAT16_SPLIT
  if (is_used(GIVEN_GUARD, DIRECT)) {
    FOR_EACH_TASK(index) {
      task mine = FIND_TASK(index, DIRECT);
      if (!IS_EMPTY(mine)) DO_TASK_PLAINLY(mine, index, room);
    }
    publish_local_writes();  // the copy engine is next to write there
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  if (!is_used(GIVEN_GUARD, METHOD)) return;

  ring at = {memory, shared_address(memory + BARRIERS), 0, 0};
  const int warp = warp_id();
  global uchar *maps = all_maps + MAPS * get_group_id(0) * MAP_SIZE;
  global uchar *map = maps + warp * MAP_SIZE;
  local uchar *draft = memory + DRAFTS + warp * MAP_SIZE;
  if (warp == MAP_A) make_map(map, draft, operand_tensor(A_FORM, a, a_at, m, k, batches));
  if (warp == MAP_B) make_map(map, draft, operand_tensor(B_FORM, b, b_at, N_SCALE * n, k, batches));
#if INPUT != UINT8
  // A bulk copy writes whole chunks, also past the end of a row.
  const bool stores_in_bulk =
      c_alignment == CHUNK_SIZE / sizeof(output) && n % (CHUNK_SIZE / sizeof(output)) == 0;
  if (warp == MAP_C && stores_in_bulk) {
    make_map(map, draft, output_tensor(c, c_at, m, n, MERGES ? batches : c_batches));
  }
#endif
  if (warp == MAPS) init_ring(at);
  barrier(CLK_LOCAL_MEM_FENCE);

  if (warp >= WARPS) {
    give_registers();
    if (get_local_id(0) != WORKERS) return;
    FOR_EACH_TASK(index) {
      const task mine = FIND_TASK(index, METHOD);
      fetch_task(mine, &at, maps + MAP_A * MAP_SIZE, maps + MAP_B * MAP_SIZE,
                 mine.batch * (int2)(a_at.batch_stride != 0, b_at.batch_stride != 0));
    }
  } else {
    take_registers();
    local uchar *boxes = memory + BOXES + warp * STORE_BOXES * BOX_SIZE;
    uint turn = 0;
    FOR_EACH_TASK(index) {
      task mine = FIND_TASK(index, METHOD);
      if (IS_EMPTY(mine)) continue;
      real sums[OWN_SUMS];
      multiply_task(sums, mine, &at);
      if (!HAS_WHOLE_SUMS(sums, mine, index)) continue;
      UNROLL
      for (int i = 0; i < STRIPS; i++, mine.col += WGMMA_N / PARTS) {
        real *own = sums + i * 2 * PAIRS;
        const strip to = find_strip(c, c_at, (int2)(m, n), c_alignment, mine, 0);
#if INPUT == UINT8
        finish_int8_strip(own, &to, GIVEN_GUARD, k);
#else
        unscale_strip(own, &to, GIVEN_GUARD, mine.batch);
        finish_strip(own, &to, GIVEN_EPILOGUE);
        if (stores_in_bulk) {
          store_in_bulk(own, &to, boxes, &turn, maps + MAP_C * MAP_SIZE);
        } else {
          store_strip(own, &to, boxes);
        }
#endif
      }
    }
    AWAIT_STORES(0);
  }
}
