// Hopper's barriers and clusters. Local memory goes by its shared address.

#include "nvidia/product.cl"

// What the driver's compiler would refuse stands behind a marker; see csrc/runtime/ptx.h.
#define SM_90A "//sm_90a "
#define SM_90A_ENTRY "//sm_90a-entry "
#define QUOTE_TOKEN(token) #token
#define QUOTE(token) QUOTE_TOKEN(token)

#define BARRIER_SIZE 8

INLINE void init_barrier(const uint barrier, const uint arrivals) {
  PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void await_barrier(const uint barrier, const uint phase) {
  uint has_passed;
  do {
    PTX("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p;}"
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

// Arrives at the barrier of the cluster's work-group of this rank.
INLINE void arrive(const uint barrier, const uint rank) {
#if CLUSTER > 1
  PTX("{.reg .b32 at; mapa.shared::cluster.u32 at, %0, %1; "
      "mbarrier.arrive.shared::cluster.b64 _, [at];}" ::"r"(barrier),
      "r"(rank)
      : "memory");
#else
  PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
#endif
}

// Makes this work-item's writes to local memory visible to the copy engine.
INLINE void publish_local_writes(void) {
  PTX("fence.proxy.async.shared::cta;" ::: "memory");
}

INLINE void sync_warp(void) {
  PTX("bar.warp.sync -1;" ::: "memory");
}

// Asks for clusters, and tells whether the driver launched them.
INLINE bool is_in_cluster(void) {
  uint size = 1;
#if CLUSTER > 1
  PTX(SM_90A_ENTRY ".reqnctapercluster " QUOTE(CLUSTER) ", 1, 1");
  PTX("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
#endif
  return size == CLUSTER;
}

INLINE uint cluster_rank(void) {
  return get_group_id(0) % CLUSTER;
}

INLINE void sync_cluster(void) {
#if CLUSTER > 1
  PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}
