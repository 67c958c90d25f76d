// Bulk copies (TMA) of boxes between a batch of matrices and local memory.
//
// A box has swizzled lines of LINE_SIZE bytes. Past the matrix's edges it reads zeros. The copy
// engine learns of a matrix from a tensor map, which only CUDA could make on the host. So each
// work-group makes its own.

#include "gemm/matrix/nvidia/barriers.cl"

#define MAP_SIZE 128

// Codes of tensormap.replace. As tf32, a float32 is rounded on its way in.
#define MAP_BITS(size) ((size) / 2)
#define MAP_TF32 11
#define MAP_SWIZZLE 3

typedef struct {
  global const void *start;
  int size;  // of a real, in bytes
  bool is_tf32;
  uint line_length, lines, batches;
  long line_stride, batch_stride;  // in bytes
  uint box_lines;
} tensor;

#define REPLACE(field, type, index, value)                                              \
  PTX(SM_90A "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " index \
             "%1;" ::"r"(draft),                                                        \
      value                                                                             \
      : "memory")

INLINE void fill_map(const uint draft, const tensor of) {
  REPLACE("global_address", "b64", "", "l"((ulong)of.start));
  REPLACE("rank", "b32", "", "n"(2));
  REPLACE("global_dim", "b32", "0, ", "r"(of.line_length));
  REPLACE("global_dim", "b32", "1, ", "r"(of.lines));
  REPLACE("global_dim", "b32", "2, ", "r"(of.batches));
  REPLACE("global_stride", "b64", "0, ", "l"(of.lines > 1 ? of.line_stride : 0));
  REPLACE("global_stride", "b64", "1, ", "l"(of.batches > 1 ? of.batch_stride : 0));
  REPLACE("box_dim", "b32", "0, ", "r"(LINE_SIZE / of.size));
  REPLACE("box_dim", "b32", "1, ", "r"(of.box_lines));
  REPLACE("box_dim", "b32", "2, ", "r"(1));
  REPLACE("element_stride", "b32", "0, ", "r"(1));
  REPLACE("element_stride", "b32", "1, ", "r"(1));
  REPLACE("element_stride", "b32", "2, ", "r"(1));
  REPLACE("swizzle_mode", "b32", "", "n"(MAP_SWIZZLE));
  if (of.size == 1) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(1)));
  if (of.size == 2) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(2)));
  if (of.size == 4) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(4)));
  if (of.is_tf32) REPLACE("elemtype", "b32", "", "n"(MAP_TF32));
}

INLINE void commit_stores(void) {
  PTX("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until the boxes of all but this work-item's latest `pending` stores may be overwritten.
#define AWAIT_STORES(pending) PTX("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory")

// A whole warp calls this. After the next barrier, its work-group may use the map.
INLINE void make_map(global uchar *map, local uchar *room, const tensor of) {
  const uint draft = shared_address(room);
  PTX("st.shared.b32 [%0], 0;" ::"r"(draft + 4 * lane_id()) : "memory");
  sync_warp();
  if (lane_id() == 0) fill_map(draft, of);
  sync_warp();
  PTX(SM_90A
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
      ".sync.aligned [%0], [%1], 128;" ::"l"(map),
      "r"(draft)
      : "memory");
  PTX(SM_90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
  // The assembler does not wait for that fence by itself.
  commit_stores();
  AWAIT_STORES(0);
}

// `at` counts reals along a line, lines, and batches.
INLINE void load_box(local uchar *box, global const uchar *map, const int3 at, const uint barrier) {
  PTX("cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3, %4}], [%5];"
      :
      : "r"(shared_address(box)), "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(barrier)
      : "memory");
}

INLINE void store_box(local const uchar *box, global const uchar *map, const int3 at) {
  PTX("cp.async.bulk.tensor.3d.global.shared::cta.tile.bulk_group [%1, {%2, %3, %4}], [%0];"
      :
      : "r"(shared_address(box)), "l"(map), "r"(at.x), "r"(at.y), "r"(at.z)
      : "memory");
  commit_stores();
}
