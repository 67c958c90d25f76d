// Hopper's barriers in local memory, which count arrivals and copied bytes.

#include "gemm/matrix/nvidia/swizzle.cl"

// What the driver's compiler would refuse stands behind a marker; see csrc/runtime/program/ptx.h.
#define SM_90A "//sm_90a "
#define SM_90A_ENTRY "//sm_90a-entry "

#define BARRIER_SIZE 8

INLINE void init_barrier(const uint barrier, const uint arrivals) {
  PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void await_barrier(const uint barrier, const uint phase) {
  uint has_passed;
  do {
    PTX("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, "
        "p;}"
        : "=r"(has_passed)
        : "r"(barrier), "r"(phase)
        : "memory");
  } while (!has_passed);
}

// Arrives, and holds the barrier until so many bytes have been copied as well.
INLINE void expect_bytes(const uint barrier, const uint bytes) {
  PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
      : "memory");
}

INLINE void arrive(const uint barrier) {
  PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives once this work-item's chunks have been copied.
INLINE void arrive_after_copies(const uint barrier) {
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier) : "memory");
}

// Makes this work-item's writes to local memory visible to the copy engine.
INLINE void publish_local_writes(void) {
  PTX("fence.proxy.async.shared::cta;" ::: "memory");
}
