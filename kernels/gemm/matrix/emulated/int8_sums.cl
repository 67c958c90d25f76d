// What becomes of the sums of an emulated product's int8 products, whatever the main loop.

#include "gemm/matrix/emulated/modulo.cl"
#include "gemm/matrix/guard.cl"
#include "gemm/matrix/moduli.cl"

#if METHOD == MAGNITUDES && (CELL_M % TILE_M || CELL_N % TILE_N)
#error "a task of magnitudes must lie in one cell, whose verdict it gives"
#endif

// Of the int8 product with this index in the batch.
INLINE uint modulus_of(const int product) {
  return MODULI[product % PRODUCTS_EACH / MODULUS_PRODUCTS];
}

INLINE uint residue_of(const uint sum, const uint modulus) {
  uint weights[4] = {1};
  UNROLL
  for (int i = 1; i < 4; i++) weights[i] = modulo(weights[i - 1] << 8, modulus);
  return modulo(add_byte_products(0, sum, join_bytes(weights)), modulus);
}

// A sum of magnitudes bounds the cosine between its lines from below.
INLINE int least_magnitudes(const int depth) {
  return (int)ceil(LEAST_COSINE * MAGNITUDE_STEPS * MAGNITUDE_STEPS * depth);
}

// One sum that falls short refutes the whole cell of this row, column and int8 product.
INLINE void report_magnitudes(const guard by, const int3 place, const bool passes) {
  const int batch = place.z / PRODUCTS_EACH;
  if (!passes) verdict_of(by, batch, place.x, place.y)->is_refuted = true;
  want(by, passes ? RESIDUES : DIRECT, batch, place.x, place.y);
}
