// OpenCL 1.2 orders nothing between work-groups, so only NVIDIA's devices pass results from one to
// another within a launch.

#include "common/prelude.cl"

INLINE void fence_device(void) {
#if STAND_IN
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#else
  __asm__ volatile("membar.gl;" ::: "memory");
#endif
}
