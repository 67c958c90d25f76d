// c = alpha a b + beta c on Hopper's warpgroup matrix units.
//
// One work-group stays on each compute unit and takes task after task. Each of its warpgroups but the
// last multiplies 64 rows. The last fills a ring of STAGES stages by bulk copies, and runs ahead
// into the next task. The CLUSTER work-groups of a task lie one under another, and each fetches a
// share of b for all. A warp's results leave through STORE_BOXES boxes while it multiplies on.

#define WORKERS (2 * TILE_M)
#define GROUP_SIZE (WORKERS + 128)
#define WARPS (WORKERS / 32)

#include "nvidia/plain.cl"
#include "nvidia/strips.cl"
#include "nvidia/wgmma.cl"

#define A_SIZE (PLANES * TILE_M * LINE_SIZE)
#define STAGE_SIZE (A_SIZE + PLANES * TILE_N * LINE_SIZE)
#define BOX_SIZE (16 * LINE_SIZE)
#define PART_SIZE (int)sizeof(OUTPUT_PART)
#define BOX_PAIRS (LINE_SIZE / PART_SIZE / 4)

// Local memory, from a multiple of the swizzle's period.
#define PERIOD 1024
#define BOXES (STAGES * STAGE_SIZE)
#define DRAFTS (BOXES + WARPS * STORE_BOXES * BOX_SIZE)
#define FULL (DRAFTS + MAPS * MAP_SIZE)
#define EMPTY (FULL + STAGES * BARRIER_SIZE)
#define LOCAL_SIZE (EMPTY + STAGES * BARRIER_SIZE)

enum { MAP_A, MAP_B, MAP_C, MAPS };

// A place in the ring. A stage's barriers change their phase with every round.
typedef struct {
  uint base, stage, phase;
} ring;

INLINE void advance(ring *at) {
  if (++at->stage == STAGES) at->stage = 0, at->phase ^= 1;
}

INLINE uint full_barrier(const ring at) {
  return at.base + FULL + at.stage * BARRIER_SIZE;
}

INLINE uint empty_barrier(const ring at) {
  return at.base + EMPTY + at.stage * BARRIER_SIZE;
}

// The rows of a, or the columns of b, in one box.
INLINE int box_side(const int side, const int sharers, const bool along_k) {
  return along_k ? side / sharers : 64;
}

// `at` is that of a matrix of `side` rows and k columns.
INLINE tensor operand_tensor(global const stored *matrix, const layout at, const int side,
                             const int k, const int batches, const bool along_k, const int box) {
  const tensor described = {matrix + at.offset,
                            STORED_SIZE == 2 ? MAP_16_BITS : MAP_TF32,
                            along_k ? stored_depth(k) : side,
                            along_k ? side : k,
                            at.batch_stride ? batches : 1,
                            STORED_SIZE * (along_k ? at.row_stride : at.col_stride),
                            STORED_SIZE * at.batch_stride,
                            box};
  return described;
}

INLINE tensor output_tensor(global output *c, const layout at, const int m, const int n,
                            const int batches) {
  const tensor described = {c + at.offset,
                            PART_SIZE == 2 ? MAP_16_BITS : MAP_32_BITS,
                            PARTS * n,
                            m,
                            batches,
                            sizeof(output) * at.row_stride,
                            sizeof(output) * at.batch_stride,
                            16};
  return described;
}

// `at` holds the tile's first row, its first k, and its batch.
INLINE void fetch_tile(const uint tile, global const uchar *map, const int3 at, const uint barrier,
                       const int side, const int sharers, const bool along_k) {
  const int box = box_side(side, sharers, along_k), share = side / sharers;
  UNROLL
  for (int plane = 0; plane < PLANES; plane++) {
    UNROLL
    for (int i = 0; i < share; i += box) {
      const int row = cluster_rank() % sharers * share + i;
      const int3 corner = at + (int3)(row, plane * TILE_K, 0);
      load_box(tile + (plane * side + row) * LINE_SIZE, map, along_k ? corner.yxz : corner, barrier,
               sharers > 1);
    }
  }
}

INLINE void fetch_task(const task mine, ring *at, global const uchar *maps, const int2 batch) {
  int first_k = K_SCALE * mine.first_k;
  for (int left = mine.depth; left > 0; left -= STEP_K, first_k += PLANES * TILE_K, advance(at)) {
    const uint stage = at->base + at->stage * STAGE_SIZE, full = full_barrier(*at);
    await_barrier(empty_barrier(*at), at->phase ^ 1);
    expect_bytes(full, STAGE_SIZE);
    fetch_tile(stage, maps + MAP_A * MAP_SIZE, (int3)(mine.row, first_k, batch.x), full, TILE_M, 1,
               A_ALONG_K);
    fetch_tile(stage + A_SIZE, maps + MAP_B * MAP_SIZE, (int3)(PARTS * mine.col, first_k, batch.y),
               full, TILE_N, CLUSTER, B_ALONG_K);
  }
}

INLINE void multiply_stage(float *sums, const ring at, const bool adds) {
  const uint stage = at.base + at.stage * STAGE_SIZE;
  await_barrier(full_barrier(at), at.phase);
  start_step(sums, stage + warp_id() / 4 * BLOCK_SIZE, stage + A_SIZE, adds);
}

INLINE void release_stage(const ring at) {
  if (lane_id() < CLUSTER) arrive(empty_barrier(at), lane_id());
}

#if SPLIT
// The units truncate as they add, so each step's sum moves to ordinary registers, which round.
INLINE void multiply_task(float *sums, const int depth, ring *at) {
  float step[SUM_COUNT];
  UNROLL
  for (int i = 0; i < SUM_COUNT; i++) sums[i] = 0;
  UNROLL_BY(1)
  for (int left = depth; left > 0; left -= STEP_K, advance(at)) {
    multiply_stage(step, *at, false);
    await_sums(step);
    release_stage(*at);
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++) sums[i] += step[i];
  }
}
#else
INLINE void multiply_task(float *sums, const int depth, ring *at) {
  ring last = *at;
  int done = 0;
  UNROLL_BY(1)
  do {
    multiply_stage(sums, *at, done > 0);
    await_earlier_steps();
    if (done > 0) release_stage(last);
    last = *at;
    advance(at);
  } while ((done += STEP_K) < depth);
  await_sums(sums);
  release_stage(last);
}
#endif

#if STORE_BOXES
INLINE void fill_box(const uint box, const float *sums) {
  UNROLL
  for (int pair = 0; pair < BOX_PAIRS; pair++, sums += 2) {
    const uint col = pair / 2 * 8 + lane_id() % 4 * 2;
    const uint to = box + swizzled(lane_id() / 4 + pair % 2 * 8, col * PART_SIZE);
#if IS_16_BIT(OUTPUT)
    PTX("st.shared.b32 [%0], %1;" ::"r"(to), "r"(narrow_pair(sums)) : "memory");
#else
    PTX("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(to), "f"(sums[0]), "f"(sums[1]) : "memory");
#endif
  }
  publish_local_writes();
}

// `turn` counts the warp's boxes, across tasks.
INLINE void store_in_boxes(const float *sums, const uint base, uint *turn, global const uchar *map,
                           int3 at) {
  UNROLL
  for (int pair = 0; pair < SUM_COUNT / 2; pair += BOX_PAIRS, at.x += 4 * BOX_PAIRS, ++*turn) {
    const uint box = base + BOXES + (warp_id() * STORE_BOXES + *turn % STORE_BOXES) * BOX_SIZE;
    if (lane_id() == 0) AWAIT_STORES(STORE_BOXES - 1);
    sync_warp();
    fill_box(box, sums + 2 * pair);
    sync_warp();
    if (lane_id() == 0) store_box(box, map, at);
  }
}
#endif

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

INLINE task my_task(const uint index, const int m, const int n, const int k, const int batches,
                    const int slice_depth) {
  task mine = find_task(index, m, n, k, batches, slice_depth);
  mine.row += cluster_rank() * TILE_M;
  return mine;
}

#define FOR_EACH_TASK(index) \
  for (uint index = get_group_id(0) / CLUSTER; index < task_count; index += get_num_groups(0) / CLUSTER)

KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS) {
  local uchar memory[LOCAL_SIZE + PERIOD] __attribute__((aligned(16)));
  if (!is_in_cluster()) return;
#if SPLIT
  if (*scratch == serial) {
    FOR_EACH_TASK(index) {
      multiply_plainly(my_task(index, m, n, k, batches, slice_depth), (local number *)memory, m, n,
                       alpha, beta, a, a_at, b, b_at, c, c_at, conjugate);
    }
    return;
  }
#endif

  ring at = {(shared_address(memory) + PERIOD - 1) & -PERIOD, 0, 0};
  global uchar *maps = (global uchar *)scratch + (1 + MAPS * get_group_id(0)) * MAP_SIZE;
  const bool stores_boxes = STORE_BOXES && c_alignment * sizeof(output) >= 16;
  const int warp = warp_id();
  global uchar *map = maps + warp * MAP_SIZE;
  const uint draft = at.base + DRAFTS + warp * MAP_SIZE;
  if (warp == MAP_A) {
    make_map(map, draft,
             operand_tensor(stored_a, stored_a_at, m, k, batches, A_ALONG_K,
                            box_side(TILE_M, 1, A_ALONG_K)));
  } else if (warp == MAP_B) {
    make_map(map, draft,
             operand_tensor(stored_b, stored_b_at, PARTS * n, k, batches, B_ALONG_K,
                            box_side(TILE_N, CLUSTER, B_ALONG_K)));
  } else if (warp == MAP_C && stores_boxes) {
    make_map(map, draft, output_tensor(c, c_at, m, n, batches * CEIL_DIV(k, slice_depth)));
  } else if (warp == MAPS && lane_id() < STAGES) {
    const ring stage = {at.base, lane_id(), 0};
    init_barrier(full_barrier(stage), 1);
    init_barrier(empty_barrier(stage), WARPS * CLUSTER);
    publish_local_writes();
  }
  sync_cluster();

  if (warp < WARPS) {
    take_registers();
    uint turn = 0;
    FOR_EACH_TASK(index) {
      const task mine = my_task(index, m, n, k, batches, slice_depth);
      float sums[SUM_COUNT];
      multiply_task(sums, mine.depth, &at);

      const int2 corner = (int2)(mine.row + 16 * warp, mine.col);
      const strip to =
          find_strip(c, c_at, c_alignment, mine.c_batch, corner, (int2)(m, n), SUM_COUNT / 2);
      scale_strip(sums, SUM_COUNT / 2, &to, alpha, beta);
#if STORE_BOXES
      if (stores_boxes) {
        store_in_boxes(sums, at.base, &turn, maps + MAP_C * MAP_SIZE,
                       (int3)(PARTS * corner.y, corner.x, mine.c_batch));
        continue;
      }
#endif
      store_strip(sums, SUM_COUNT / 2, &to);
    }
    AWAIT_STORES(0);
  } else {
    give_registers();
    FOR_EACH_TASK(index) {
      if (get_local_id(0) != WORKERS) break;
      const task mine = my_task(index, m, n, k, batches, slice_depth);
      fetch_task(mine, &at, maps,
                 (int2)(stored_a_at.batch_stride ? mine.batch : 0,
                        stored_b_at.batch_stride ? mine.batch : 0));
    }
  }
  // A work-group's barriers must outlive its partners' arrivals.
  if (CLUSTER > 1) sync_cluster();
}
