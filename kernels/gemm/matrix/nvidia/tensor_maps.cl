// Bulk copies (TMA) of boxes between a batch of matrices and local memory.
//
// A box has swizzled lines of LINE_SIZE bytes, or plain ones of half that. Past the matrix's edges
// it reads zeros. The copy engine learns of a matrix from a tensor map, which only CUDA could make
// on the host. So each work-group makes its own.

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
  uint line_length, lines;
  long line_stride;  // in bytes
  uint box_line_size, box_lines;
  uint3 batch_sizes;
  long3 batch_strides;  // in bytes
} tensor;

#ifdef NESTED_BATCHES
#define BATCH_AXES 3
#else
#define BATCH_AXES 1
#endif

// The copy engine takes no stride of zero, so an axis that repeats is left out.
INLINE uint3 box_batch(const layout at, const uint batch) {
  const uint3 place = batch_place(at, batch);
  return (uint3)(at.batch_stride ? place.x : 0, at.outer_strides[0] ? place.y : 0,
                 at.outer_strides[1] ? place.z : 0);
}

INLINE uint3 batch_sizes(const layout at, const uint batches) {
  const uint end = BATCH_AXES > 1 ? at.first + batches : batches;
  const uint3 sizes = BATCH_AXES > 1 ? (uint3)(MIN(end, at.periods[0]),
                                               (MIN(end, at.periods[1]) - 1) / at.periods[0] + 1,
                                               (end - 1) / at.periods[1] + 1)
                                     : (uint3)(end, 1, 1);
  return (uint3)(at.batch_stride ? sizes.x : 1, at.outer_strides[0] ? sizes.y : 1,
                 at.outer_strides[1] ? sizes.z : 1);
}

INLINE long3 batch_strides(const layout at, const int element_size) {
  return (long3)(at.batch_stride, at.outer_strides[0], at.outer_strides[1]) * element_size;
}

#define REPLACE(field, type, index, value)                                              \
  PTX(SM_90A "tensormap.replace.tile." field ".shared::cta.b1024." type " [%0], " index \
             "%1;" ::"r"(draft),                                                        \
      value                                                                             \
      : "memory")

// Axes are numbered from 0, and their strides from the second's.
#define SET_AXIS(axis, stride_index, size, stride, box)                           \
  REPLACE("global_dim", "b32", axis ", ", "r"(size));                             \
  REPLACE("global_stride", "b64", stride_index ", ", "l"(size > 1 ? stride : 0)); \
  REPLACE("box_dim", "b32", axis ", ", "r"(box));                                 \
  REPLACE("element_stride", "b32", axis ", ", "r"(1))

INLINE void fill_map(const uint draft, const tensor of) {
  REPLACE("global_address", "b64", "", "l"((ulong)of.start));
  REPLACE("rank", "b32", "", "n"(1 + BATCH_AXES));
  REPLACE("global_dim", "b32", "0, ", "r"(of.line_length));
  REPLACE("box_dim", "b32", "0, ", "r"(of.box_line_size / of.size));
  REPLACE("element_stride", "b32", "0, ", "r"(1));
  SET_AXIS("1", "0", of.lines, of.line_stride, of.box_lines);
  SET_AXIS("2", "1", of.batch_sizes.x, of.batch_strides.x, 1);
#if BATCH_AXES > 1
  SET_AXIS("3", "2", of.batch_sizes.y, of.batch_strides.y, 1);
  SET_AXIS("4", "3", of.batch_sizes.z, of.batch_strides.z, 1);
#endif
  if (of.box_line_size == LINE_SIZE) REPLACE("swizzle_mode", "b32", "", "n"(MAP_SWIZZLE));
  if (of.size == 1) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(1)));
  if (of.size == 2) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(2)));
  if (of.size == 4) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(4)));
  if (of.size == 8) REPLACE("elemtype", "b32", "", "n"(MAP_BITS(8)));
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

#if BATCH_AXES > 1
#define RANK "5d"
#define COORDINATES "{%2, %3, %4, %5, %6}"
#else
#define RANK "3d"
#define COORDINATES "{%2, %3, %4}"
#endif
#define BOX_OPERANDS \
  "r"(shared_address(box)), "l"(map), "r"(at.x), "r"(at.y), "r"(batch.x), "r"(batch.y), "r"(batch.z)

// `at` counts reals along a line, and lines. `batch` comes from box_batch().
INLINE void load_box(local uchar *box, global const uchar *map, const int2 at, const uint3 batch,
                     const uint barrier) {
  PTX("cp.async.bulk.tensor." RANK
      ".shared::cluster.global.tile.mbarrier::complete_tx::bytes"
      " [%0], [%1, " COORDINATES "], [%7];"
      :
      : BOX_OPERANDS, "r"(barrier)
      : "memory");
}

INLINE void store_box(local const uchar *box, global const uchar *map, const int2 at,
                      const uint3 batch) {
  PTX("cp.async.bulk.tensor." RANK ".global.shared::cta.tile.bulk_group [%1, " COORDINATES
      "], [%0];"
      :
      : BOX_OPERANDS
      : "memory");
  commit_stores();
}
