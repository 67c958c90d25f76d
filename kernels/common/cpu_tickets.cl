// Lets one core finish what several began, which saves a launch. The counter starts at zero, and
// must be left so.

#include "common/prelude.cl"

// A CPU's caches are coherent, but some drivers' mem_fence() is not even an instruction.
INLINE void fence_cores(void) {
#if defined(__aarch64__) || defined(__arm__) || defined(__powerpc__) || defined(__riscv)
  __sync_synchronize();
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

// What a work-item wrote before it drew can be read by those that draw later.
INLINE int draw_ticket(global uint *counter) {
  fence_cores();
  const int drawn = atomic_inc(counter);
  fence_cores();
  return drawn;
}

// For work-items that each draw once.
INLINE bool finishes_last(global uint *counter) {
  if (draw_ticket(counter) < (int)get_num_groups(0) - 1) return false;
  atomic_xchg(counter, 0);
  return true;
}
