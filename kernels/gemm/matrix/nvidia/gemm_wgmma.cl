// c = alpha a b + beta c on Hopper's warpgroup matrix units, fed by bulk copies.
//
// One work-group stays on each compute unit and takes task after task. Its first warpgroups each
// multiply 64 rows, or twice 64. The others' FETCHERS fill the ring, and run ahead into the next
// task.

#if STAND_IN
#error "nothing stands in for Hopper's instructions"
#endif

#define DOWN (TILE_M > 192 ? 2 : 1)
#define WORKERS (2 * TILE_M / DOWN)
#define WARPS (WORKERS / 32)
#define GROUP_SIZE (WORKERS + (SPLITS_IN_LOOP ? 2 : 1) * FETCHERS)
// Hopper's cache has two halves. Neighbouring work-groups mostly share one, so a low band keeps a
// tile of b out of the other.
#define BAND_ROWS (4 * TILE_M)

#include "gemm/matrix/nvidia/bulk_stores.cl"
#include "gemm/matrix/nvidia/shifted_tiles.cl"
#include "gemm/matrix/nvidia/split_tiles.cl"
#include "gemm/matrix/nvidia/widened_tiles.cl"
#include "gemm/matrix/plain.cl"

enum { MAP_A, MAP_B, MAP_C, MAPS };

// Local memory, from a multiple of the swizzle's period.
#define PERIOD 1024
#define BOXES RING_SIZE
#define DRAFTS (BOXES + (INPUT == UINT8 ? 0 : WARPS * STORE_BOXES * BOX_SIZE))
#define PLACES (DRAFTS + MAPS * MAP_SIZE)
#define EXPONENTS (PLACES + PLACES_SIZE)
#define BARRIERS (EXPONENTS + EXPONENTS_SIZE)
#define LOCAL_SIZE (BARRIERS + BARRIERS_SIZE)

// Warpgroups start with equal shares of the registers, too few for 128 sums and their storing. So
// those that fetch hand what they can spare to the others.
#define TRADES_REGISTERS (WORKERS >= 256)

#if WORKERS == 384
#define EQUAL_REGISTERS "128"
#define WORKERS_REGISTERS "160"
#define FETCHERS_REGISTERS "32"
#elif GROUP_SIZE == 512
#define EQUAL_REGISTERS "128"
#define WORKERS_REGISTERS "160"
#define FETCHERS_REGISTERS "96"
#elif COPIES_CHUNKS || WIDENS_TILES
#define EQUAL_REGISTERS "168"
#define WORKERS_REGISTERS "224"
#define FETCHERS_REGISTERS "56"
#else
#define EQUAL_REGISTERS "168"
#define WORKERS_REGISTERS "232"
#define FETCHERS_REGISTERS "40"
#endif

INLINE void take_registers(void) {
  if (TRADES_REGISTERS) PTX(SM_90A "setmaxnreg.inc.sync.aligned.u32 " WORKERS_REGISTERS ";");
}

INLINE void give_registers(void) {
  if (TRADES_REGISTERS) PTX(SM_90A_ENTRY ".maxnreg " EQUAL_REGISTERS);
  if (TRADES_REGISTERS) PTX(SM_90A "setmaxnreg.dec.sync.aligned.u32 " FETCHERS_REGISTERS ";");
}

// After a shuffle the assembler knows that no warp takes both roles, and uses uniform registers.
INLINE int uniform_warp_id(void) {
  int warp = warp_id();
  PTX("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(warp));
  return warp;
}

// Unlike barrier(), this may stand in both roles' branches.
INLINE void sync_all(void) {
  PTX("bar.sync 0, %0;" ::"n"(GROUP_SIZE) : "memory");
}

// The same, but only once a task is worked out, or the assembler leaves its divisions until after.
// None of these is negative, so the barrier's number is 0.
INLINE void sync_all_with(const task x) {
  const uint number = (uint)(x.row | x.col | x.depth | x.batch) >> 31;
  PTX("bar.sync %0, %1;" ::"r"(number), "n"(GROUP_SIZE) : "memory");
}

INLINE void sync_fetchers(void) {
  PTX("bar.sync 2, %0;" ::"n"(FETCHERS) : "memory");
}

// Only a loop that splits needs the operands as given, so these add to a list of arguments.
#if SPLITS_IN_LOOP
#define STEP_FACTOR power_of_two(-2 * FIXED_SHIFT)
#define AND_PLAIN_ARGUMENTS , const plain_operand x, const plain_operand y
#define AND_PLAIN_OPERANDS , PLAIN_A(mine, memory), PLAIN_B(mine, memory)
#else
#define STEP_FACTOR 1.0f
#define AND_PLAIN_ARGUMENTS
#define AND_PLAIN_OPERANDS
#endif

#if SUMMED_QUARTERS
// Adds a full stage's product to the sums, and hands the stage back. Plain steps may come between
// those that were split in the loop, so these are unscaled one by one.
INLINE void take_step(float *sums, const uint stage, const ring at) {
  float part[2 * PAIRS];
  UNROLL
  for (int col = 0; col < TILE_N; col += WGMMA_N) {
    UNROLL
    for (int first = 0; first < QUARTERS; first += SUMMED_QUARTERS) {
      start_quarters(part, stage, col, first, SUMMED_QUARTERS, false);
      await_sums(part);
      if (col + WGMMA_N == TILE_N && first + SUMMED_QUARTERS == QUARTERS) release_stage(at);
      UNROLL
      for (int i = 0; i < 2 * PAIRS; i++) {
        float *sum = sums + col / 2 + i;
        *sum = fma(part[i], STEP_FACTOR, *sum);
        PTX("" : "+f"(*sum));  // or the compiler adds later, from a copy
      }
    }
  }
}

INLINE void start_task(real *sums, const task mine, ring *at AND_PLAIN_ARGUMENTS) {
  UNROLL
  for (int i = 0; i < OWN_SUMS; i++) sums[i] = 0;
  UNROLL_BY(1)
  for (int done = 0; done < mine.depth; done += STEP_K, advance(at)) {
    const uint stage = await_stage(*at);
#if SPLITS_IN_LOOP
    if (could_overflow(*at, at->stages + EXPONENTS)) {
      take_plain_step(sums, mine, mine.first_k + done, *at, x, y);
      release_stage(*at);
      continue;
    }
#endif
    take_step(sums, stage, *at);
  }
}

#define finish_task(sums, mine, at, out)
#else
INLINE void start_step(real *sums, const task mine, const int done, const ring at,
                       const bool adds) {
  const uint stage = await_stage(at);
  mask_stage(at, mine, done);
  start_quarters(sums, stage, 0, 0, QUARTERS, adds);
}

// The first step overwrites the sums. It stands apart, so that the assembler knows the last task's
// to be dead, and so that the next task is worked out meanwhile.
INLINE void start_task(real *sums, const task mine, ring *at) {
  start_step(sums, mine, 0, *at, false);
}

INLINE void finish_task(real *sums, const task mine, ring *at, outbox *out) {
  ring last = *at;
  advance(at);
  UNROLL_BY(1)
  for (int done = STEP_K; done < mine.depth; done += STEP_K, advance(at)) {
    start_step(sums, mine, done, *at, true);
    await_earlier_steps();
    release_stage(last);
    last = *at;
    send_waiting_box(out);
  }
  send_waiting_boxes(out);
  await_sums(sums);
  release_stage(last);
}
#endif

// Makes the compiler work a task out here, and not where it is first needed. The assembler then
// fits that among the products that are under way.
INLINE task pinned(task x) {
  PTX("" : "+r"(x.row), "+r"(x.col), "+r"(x.depth), "+r"(x.batch), "+r"(x.c_batch));
  return x;
}

// The last task stands for those past the end.
INLINE uint following(const uint index, const uint task_count) {
  return min(next_task(index), task_count - 1);
}

#define DEPTH_OF(form) (IS_GATHERED(form) ? GIVEN_CONVOLUTION.padded_channels : k)

#define FOR_EACH_TASK(index) \
  for (uint index = get_group_id(0); index < task_count; index = next_task(index))

// `all_maps` has room for each work-group's tensor maps.
KERNEL(GROUP_SIZE)
gemm(GEMM_ARGUMENTS, global uchar *all_maps) {
  local uchar room[LOCAL_SIZE + PERIOD] __attribute__((aligned(16)));
  local uchar *memory = room + (-shared_address(room) & (PERIOD - 1));
  const int c_batches = batches * CEIL_DIV(k, slice_depth);
  const uint task_count = count_tiles(m, n) * c_batches;
#if METHOD == BFLOAT16_SPLIT && !SPLITS_IN_LOOP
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
  const int warp = uniform_warp_id();
  global uchar *maps = all_maps + MAPS * get_group_id(0) * MAP_SIZE;

  if (warp >= WARPS) {
    give_registers();
    task next = FIND_TASK(get_group_id(0), METHOD);
    sync_all_with(next);  // the workers have made the maps and the ring
    if (FINISHERS && warp % (FETCHERS / 32) > 0) {
      FOR_EACH_TASK(index) {
        if (SHIFTS) clear_padding(FIND_TASK(index, METHOD), &at, GIVEN_CONVOLUTION);
        widen_task(FIND_TASK(index, METHOD), &at);
      }
    }
    if (!COPIES_CHUNKS && fetcher_id() > 0) return;
    FOR_EACH_TASK(index) {
      const task mine = next;
#if SPLITS_IN_LOOP
      if (warp < WARPS + FETCHERS / 32) {
        split_task(A_FORM, mine, &at, memory + EXPONENTS,
                   open_reader(A_FORM, given_a, given_a_at, mine, mine.row, m));
      } else {
        split_task(B_FORM, mine, &at, memory + EXPONENTS,
                   open_reader(B_FORM, given_b, given_b_at, mine, mine.col, n));
      }
#else
      if (PLACES_SIZE) sync_fetchers();  // the last task's places have been read
      const source from_a = {maps + MAP_A * MAP_SIZE, mine.row, box_batch(a_at, mine.batch),
                             OPEN_A(mine, memory + PLACES)};
      const source from_b = {maps + MAP_B * MAP_SIZE, N_SCALE * mine.col,
                             box_batch(b_at, mine.batch), OPEN_B(mine, memory + PLACES)};
      if (PLACES_SIZE) sync_fetchers();
      fetch_task(mine, &at, from_a, from_b);
#endif
      next = FIND_TASK(following(index, task_count), METHOD);
    }
    if (COPIES_CHUNKS) PTX("cp.async.wait_all;" ::: "memory");
  } else {
    global uchar *map = maps + warp * MAP_SIZE;
    local uchar *draft = memory + DRAFTS + warp * MAP_SIZE;
    if (A_IN_BULK && warp == MAP_A)
      make_map(map, draft, operand_tensor(A_FORM, a, a_at, m, DEPTH_OF(A_FORM), batches));
    if (B_IN_BULK && warp == MAP_B)
      make_map(map, draft, operand_tensor(B_FORM, b, b_at, N_SCALE * n, DEPTH_OF(B_FORM), batches));
    if (warp == MAPS) init_ring(at);
    // With no other maps to wait for, the fetchers start before c's is made.
    const bool starts_early = !A_IN_BULK && !B_IN_BULK;
    if (starts_early) sync_all();
#if INPUT != UINT8
    // A bulk copy writes whole chunks, also past the end of a row.
    const bool stores_in_bulk = !FOLDS && c_alignment == CHUNK_SIZE / sizeof(output) &&
                                n % (CHUNK_SIZE / sizeof(output)) == 0;
    if (warp == MAP_C && stores_in_bulk) {
      make_map(map, draft, output_tensor(c, c_at, m, n, MERGES ? batches : c_batches));
    }
#endif
    if (starts_early) {
      sync_workers();
    } else {
      sync_all();
    }
    take_registers();
    outbox out = {memory + BOXES + warp * STORE_BOXES * BOX_SIZE, maps + MAP_C * MAP_SIZE};
    task next = FIND_TASK(get_group_id(0), METHOD);
    FOR_EACH_TASK(index) {
      task mine = next;
      if (IS_EMPTY(mine)) {
        next = FIND_TASK(following(index, task_count), METHOD);
        continue;
      }
      real sums[OWN_SUMS];
      prefetch_terms(GIVEN_EPILOGUE(mine.batch), mine, (int2)(m, n));
      start_task(sums, mine, &at AND_PLAIN_OPERANDS);
      next = pinned(FIND_TASK(following(index, task_count), METHOD));
      finish_task(sums, mine, &at, &out);
      const bool has_whole_sums = HAS_WHOLE_SUMS(sums, mine, index);
      UNROLL
      for (int i = 0; i < STRIPS && has_whole_sums; i++, move_to_next_strip(&mine)) {
        real *own = sums + i * 2 * PAIRS;
        const strip to = FIND_STRIP(mine, 0);
#if INPUT == UINT8
        finish_int8_strip(own, &to, GIVEN_GUARD, k);
#else
        unscale_strip(own, &to, GIVEN_GUARD, mine.batch);
        finish_strip(out.pairs, own, &to, GIVEN_EPILOGUE(mine.batch));
        if (stores_in_bulk) {
          store_in_bulk(&out, &to, box_batch(c_at, mine.c_batch));
        } else {
          store_strip(out.pairs, &to, out.boxes);
        }
#endif
      }
    }
    send_waiting_boxes(&out);
    AWAIT_STORES(0);
  }
}
