// Tiles of float32 or complex64 as they are given, for plain multiply-adds where no split would
// serve. The first WORKERS work-items fill them.

#include "gemm/matrix/product.cl"

#if METHOD == BFLOAT16_SPLIT

#define PLAIN_K 16

// A work-item fetches elements of one k, from rows that lie so far apart.
#define PLAIN_APART (WORKERS / PLAIN_K)
#define PLAIN_FETCHED(side) CEIL_DIV(side, PLAIN_APART)

// In local memory, a tile has one padded row for each k.
#define PLAIN_PITCH(side) ((side) + 4)
#define PLAIN_SIZE (PLAIN_K * (PLAIN_PITCH(TILE_M) + PLAIN_PITCH(TASK_N)) * (int)sizeof(number))

// a, or the transpose of b.
typedef struct {
  global const input *given;
  layout at;
  bool is_b, conjugate;
  int side, first_row, rows;  // of the tile, and of the operand
  local number *tile;
  uint item;
} plain_operand;

// The row and the k of a work-item's first element. Neighbours read along the contiguous axis.
INLINE int2 plain_place(const plain_operand *of) {
  const uint item = of->item % WORKERS;
  return abs(of->at.col_stride) <= abs(of->at.row_stride)
             ? (int2)(item / PLAIN_K, item % PLAIN_K)
             : (int2)(item % PLAIN_APART, item / PLAIN_APART);
}

// From `first_k` up to the task's end.
INLINE void fetch_plainly(number *to, const plain_operand *from, const task mine, const int first_k,
                          const convolution *conv) {
  if (get_local_id(0) >= WORKERS) return;
  const int2 at = plain_place(from) + (int2)(from->first_row, first_k);
  const int rows_left = at.y < mine.first_k + mine.depth ? from->rows - at.x : 0;
  global const input *element = from->given + position(from->at, mine.batch, at.x, at.y);
  UNROLL
  for (int i = 0; i < PLAIN_FETCHED(from->side);
       i++, element += PLAIN_APART * from->at.row_stride) {
    to[i] = 0;
    if (i * PLAIN_APART >= rows_left) continue;
    to[i] = CONVOLVES ? implicit_element(conv, from->is_b == IMAGES_ARE_B, from->given, from->at,
                                         at.x + i * PLAIN_APART, at.y)
                      : *element;
  }
}

INLINE void stage_plainly(const plain_operand *of, const number *fetched) {
  if (get_local_id(0) >= WORKERS) return;
  const int2 at = plain_place(of);
  UNROLL
  for (int i = 0; i < PLAIN_FETCHED(of->side); i++) {
    const int row = at.x + i * PLAIN_APART;
    if (of->side % PLAIN_APART && row >= of->side) break;
    of->tile[at.y * PLAIN_PITCH(of->side) + row] = conjugate_if(of->conjugate, fetched[i]);
  }
}

// For a kernel that takes GEMM_ARGUMENTS.
#define PLAIN_A(mine, memory)                                                    \
  ((plain_operand){given_a, given_a_at, false, conjugate.x, TILE_M, mine.row, m, \
                   (local number *)(memory), get_local_id(0)})
#define PLAIN_B(mine, memory)                                                   \
  ((plain_operand){given_b, given_b_at, true, conjugate.y, TASK_N, mine.col, n, \
                   (local number *)(memory) + PLAIN_K * PLAIN_PITCH(TILE_M), get_local_id(0)})

#else
#define PLAIN_SIZE 0
#endif
