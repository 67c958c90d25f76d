// Seeded random numbers, by the SplitMix64 generator. The state may start as any seed.
#pragma once

#include <stdint.h>

static inline uint64_t clb_random(uint64_t *state) {
  uint64_t x = *state += 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
  x = (x ^ x >> 27) * 0x94d049bb133111ebU;
  return x ^ x >> 31;
}

static inline int64_t clb_random_below(uint64_t *state, int64_t bound) {
  return (int64_t)(clb_random(state) % (uint64_t)bound);
}

// In [0, 1).
static inline double clb_random_share(uint64_t *state) {
  return (double)(clb_random(state) >> 11) * 0x1p-53;
}
