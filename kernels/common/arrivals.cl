// OpenCL 1.2 orders nothing between work-groups, so only NVIDIA's devices pass results from one to
// another within a launch. No one waits: the last to arrive goes on with what the others wrote.

#include "common/prelude.cl"

// Whether this is the last of `count` arrivals, which leaves the counter at zero. It then sees all
// that the others wrote before theirs, and so does whoever passes a barrier with it.
INLINE bool arrives_last(global uint *counter, const uint count) {
  uint before;
#if NVIDIA_SM >= 70 && !STAND_IN
  __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                   : "=r"(before)
                   : "l"(counter), "r"(count - 1)
                   : "memory");
#elif !STAND_IN
  __asm__ volatile("membar.gl; atom.global.inc.u32 %0, [%1], %2; membar.gl;"
                   : "=r"(before)
                   : "l"(counter), "r"(count - 1)
                   : "memory");
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  before = atomic_inc(counter);
  if (before == count - 1) *counter = 0;
#endif
  return before == count - 1;
}
