// Applies the conversions of clblast_half.h to arrays.
#include <clblast_half.h>

void narrow(size_t count, const float *from, half *to) {
  for (size_t i = 0; i < count; i++) to[i] = FloatToHalf(from[i]);
}

void widen(size_t count, const half *from, float *to) {
  for (size_t i = 0; i < count; i++) to[i] = HalfToFloat(from[i]);
}
