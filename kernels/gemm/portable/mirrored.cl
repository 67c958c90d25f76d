// Tiles of a symmetric or HERMITIAN operand, of which one triangle is stored. As a matrix of rows
// along k, that is the lower with a MIRROR of 1, and the upper with -1.

#include "gemm/portable/items.cl"

#ifndef MIRROR
#define MIRROR 0
#define MIRRORS_B 0
#define HERMITIAN 0
#endif

// A work-item's way along k through such an operand. Places are a row and a k.
typedef struct {
  global const input *matrix;
  long2 strides;
  int2 corner, end;  // of the tile that was fetched last, and of the task
  int side;
  int along_k;  // whether k is the contiguous axis of the stored triangle
} mirror;

INLINE bool is_stored(const int2 place) {
  return MIRROR > 0 ? place.y <= place.x : place.y >= place.x;
}

INLINE int count_turns(const mirror *of) {
  return CEIL_DIV(of->side * TILE_K, GROUP_SIZE);
}

// The last turn over a tile may leave some work-items nothing.
INLINE bool has_turn(const mirror *of, const int turn) {
  const int left = of->side * TILE_K - turn * GROUP_SIZE;
  return GROUP_SIZE <= left || get_local_id(0) < left;
}

// Within the tile. Neighbouring work-items follow the contiguous axis, which changes at the
// diagonal.
INLINE int2 place_at_turn(const mirror *of, const int turn) {
  const int index = get_local_id(0) + turn * GROUP_SIZE;
  return is_stored(of->corner) == of->along_k ? (int2)(index / TILE_K, index % TILE_K)
                                              : (int2)(index % of->side, index / of->side);
}

// Reads the work-item's share of the next tile, with zeros past the task's end.
INLINE void fetch_mirrored(input *to, mirror *from) {
  from->corner.y += TILE_K;
  UNROLL_ON_GPU
  for (int turn = 0; turn < count_turns(from); turn++) {
    if (!has_turn(from, turn)) break;
    const int2 place = from->corner + place_at_turn(from, turn);
    const int2 at = is_stored(place) ? place : place.yx;
    const bool is_inside = place.x < from->end.x && place.y < from->end.y;
    to[turn] = is_inside ? from->matrix[at.x * from->strides.x + at.y * from->strides.y] : 0;
  }
}

// A Hermitian matrix's diagonal is real, whatever is stored there.
INLINE number mirrored_value(const input stored, const int2 place) {
  number value = widen(stored);
#if HERMITIAN
  value.y = place.x == place.y ? 0 : is_stored(place) ? value.y : -value.y;
#endif
  return value;
}

// The tile has a row of `pitch` elements for each k.
INLINE void stage_mirrored(local number *tile, const int pitch, const input *fetched,
                           const mirror *from, const bool conjugate) {
  UNROLL_ON_GPU
  for (int turn = 0; turn < count_turns(from); turn++) {
    if (!has_turn(from, turn)) break;
    const int2 at = place_at_turn(from, turn);
    tile[at.y * pitch + at.x] =
        conjugate_if(conjugate, mirrored_value(fetched[turn], from->corner + at));
  }
}
