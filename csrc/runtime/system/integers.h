// Arithmetic on sizes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CLB_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t clb_min(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static inline int64_t clb_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static inline int64_t clb_clamp(int64_t x, int64_t least, int64_t most) {
  return clb_max(least, clb_min(x, most));
}

static inline int64_t clb_abs(int64_t x) {
  return x < 0 ? -x : x;
}

static inline int64_t clb_ceil_div(int64_t a, int64_t b) {
  return (a + b - 1) / b;
}

static inline int64_t clb_round_up(int64_t a, int64_t multiple) {
  return clb_ceil_div(a, multiple) * multiple;
}

static inline bool clb_divides(int64_t divisor, int64_t x) {
  return divisor > 0 && x % divisor == 0;
}

static inline bool clb_is_power_of_two(int64_t x) {
  return x > 0 && (x & (x - 1)) == 0;
}

// The largest power of two that is at most x, or 1.
static inline int64_t clb_floor_power_of_two(int64_t x) {
  return x > 1 ? (int64_t)1 << (63 - __builtin_clzll((uint64_t)x)) : 1;
}

// The largest power of two that divides x, or 0 if x is.
static inline int64_t clb_lowest_bit(int64_t x) {
  return x & -x;
}

// The smallest power of two that is at least x.
static inline int64_t clb_ceil_power_of_two(int64_t x) {
  return clb_floor_power_of_two(2 * x - 1);
}
