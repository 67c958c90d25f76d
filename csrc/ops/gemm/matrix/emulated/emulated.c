#include "ops/gemm/matrix/emulated/emulated.h"

#include <math.h>
#include <string.h>

#include "dispatch/dispatch.h"
#include "ops/gemm/matrix/emulated/halves.h"
#include "ops/gemm/matrix/emulated/residues.h"
#include "runtime/device/units.h"

// A float16 split gains nothing on shorter sums, and the guard refuses it to most of their data.
enum { LEAST_SCALED_DEPTH = 512 };
// On shorter sums, Strassen's additions cost more than the product that they save.
enum { LEAST_STRASSEN_DEPTH = 2048 };

// A scaled product must promise this gain, as it loses time wherever it falls back.
static const double least_gain = 1.06;
static const double least_balanced_terms = 0x1p35;

// What the main loop computes, and its own parameters.
typedef struct {
  clb_gemm_problem gemm;
  clb_parameters parameters;
} loop_work;

clb_gemm_problem clb_narrow_product(const clb_gemm_problem *gemm, int scaled) {
  if (clb_is_double(gemm)) return clb_int8_products(gemm, CLB_RESIDUES, scaled == CLB_STRASSEN);
  clb_gemm_problem split = *gemm;
  split.method = scaled ? CLB_FLOAT16_SPLIT : CLB_BFLOAT16_SPLIT;
  return split;
}

static loop_work work_of(const clb_mainloop *loop, const clb_gemm_problem *gemm, const int *v) {
  loop_work work = {.gemm = clb_narrow_product(gemm, v[loop->scaled])};
  memcpy(work.parameters.values, v, (size_t)loop->scaled * sizeof *v);
  return work;
}

// A triangle's zeros would mix with the rest.
static bool allows_strassen(const clb_gemm_problem *gemm) {
  return gemm->a.dtype == CLB_FLOAT64 && gemm->triangle == CLB_NO_TRIANGLE &&
         !clb_has_input_triangle(gemm);
}

const char *clb_emulated_violation(const clb_mainloop *loop, const clb_device *device,
                                   const clb_gemm_problem *gemm, const int *v) {
  if (clb_is_double(gemm) && !v[loop->scaled]) return "SCALED must be 1 or 2 in double precision";
  if (clb_is_double(gemm) && v[loop->scaled] == CLB_STRASSEN && !allows_strassen(gemm))
    return "in double precision, SCALED may be 2 only for float64 with no triangle";
  if (clb_is_double(gemm) && v[loop->slices] > 1) return "double precision takes no SLICES";
  const loop_work work = work_of(loop, gemm, v);
  const int *own = work.parameters.values;
  const char *violation = loop->family->violation(device, &work.gemm.base, own);
  if (violation || !v[loop->scaled] || clb_is_double(gemm)) return violation;
  const clb_schedule schedule = loop->schedule(device, &work.gemm, own);
  if (CLB_CELL_M % schedule.tile_m || CLB_CELL_N % schedule.tile_n) {
    return "with SCALED in single precision, TILE_M must divide 128 and TILE_N 256";
  }
  const clb_gemm_problem fallback = clb_narrow_product(gemm, CLB_UNSCALED);
  return loop->family->violation(device, &fallback.base, clb_fallback_parameters(loop, own).values);
}

// Balancing costs tame data a launch, which must be lost in the product's time.
static int scaling_of_halves(const clb_gemm_problem *gemm) {
  const double terms = (double)clb_view_size(&gemm->c) * (double)gemm->a.cols;
  return terms * clb_parts(gemm) * clb_parts(gemm) >= least_balanced_terms ? CLB_BALANCED
                                                                           : CLB_SCALED;
}

bool clb_emulated_is_pointless(const clb_mainloop *loop, const clb_gemm_problem *gemm,
                               const int *v) {
  if (clb_is_double(gemm) && v[loop->slices] == 0) return true;
  // A search sees only tame data, and so cannot tell what balancing gains.
  if (!clb_is_double(gemm) && v[loop->scaled] && v[loop->scaled] != scaling_of_halves(gemm))
    return true;
  const loop_work work = work_of(loop, gemm, v);
  return loop->family->is_pointless(&work.gemm.base, work.parameters.values);
}

// The scan is slow where there are too few lines for every compute unit to have some.
static double guard_time(const clb_device *device, const clb_rates *rates,
                         const clb_gemm_problem *gemm) {
  const double idleness = fmax(1, 2.0 * clb_cores_of(device) / (double)clb_scan_groups(gemm));
  const double bytes = clb_view_bytes(&gemm->a) + clb_view_bytes(&gemm->b);
  return 10 * rates->kernel_time + 1.25 * idleness * clb_memory_time(device, rates, bytes);
}

double clb_emulated_estimate(const clb_mainloop *loop, const clb_device *device,
                             const clb_gemm_problem *gemm, const int *v) {
  const loop_work work = work_of(loop, gemm, v);
  const clb_schedule schedule = loop->schedule(device, &work.gemm, work.parameters.values);
  const clb_rates *rates = schedule.rates;
  double time = clb_estimate(device, &work.gemm, &schedule);
  if (!v[loop->scaled]) return time;
  time += guard_time(device, rates, gemm);
  // A triangle's short lines make the guard multiply magnitudes too.
  if (clb_is_double(gemm)) {
    time += (clb_has_input_triangle(gemm) ? 1.4 : 1) *
            clb_conversion_time(device, rates, gemm, v[loop->scaled] == CLB_STRASSEN);
  }
  return least_gain * clb_with_launches(rates, time, clb_is_double(gemm) ? 8 : 6);
}

static clb_parameters defaults_of(const clb_mainloop *loop, const clb_device *device,
                                  const clb_gemm_problem *gemm, int scaled) {
  const clb_gemm_problem product = clb_narrow_product(gemm, scaled);
  clb_parameters chosen = loop->family->defaults(device, &product.base);
  chosen.values[loop->scaled] = scaled;
  return chosen;
}

// A triangle's shortest lines fall back, as do all where its diagonal is large. Then the other
// operand is packed twice.
static bool suits_halves(const clb_gemm_problem *gemm) {
  return clb_parts(gemm) * gemm->a.cols >= LEAST_SCALED_DEPTH && !clb_has_input_triangle(gemm);
}

// No race checks this choice, and a product that its workspace would cut loses the gain.
static bool suits_strassen(const clb_device *device, const clb_gemm_problem *gemm) {
  return allows_strassen(gemm) && gemm->a.cols >= LEAST_STRASSEN_DEPTH &&
         clb_has_measured_units(device) &&
         clb_strassen_bytes(gemm) <= clb_workspace_limit(device, &gemm->base);
}

clb_parameters clb_emulated_defaults(const clb_mainloop *loop, const clb_device *device,
                                     const clb_gemm_problem *gemm) {
  const bool is_double = clb_is_double(gemm);
  const clb_parameters usual =
      defaults_of(loop, device, gemm, is_double ? CLB_SCALED : CLB_UNSCALED);
  if (is_double ? !suits_strassen(device, gemm) : !suits_halves(gemm)) return usual;
  const clb_parameters rival =
      defaults_of(loop, device, gemm, is_double ? CLB_STRASSEN : scaling_of_halves(gemm));
  return clb_emulated_estimate(loop, device, gemm, rival.values) <
                 clb_emulated_estimate(loop, device, gemm, usual.values)
             ? rival
             : usual;
}

double clb_emulated_time(const clb_mainloop *loop, const clb_device *device,
                         const clb_gemm_problem *gemm) {
  if (!clb_allows_emulation(gemm)) return INFINITY;
  return clb_emulated_estimate(loop, device, gemm,
                               clb_emulated_defaults(loop, device, gemm).values);
}

clb_status clb_emulated_run(const clb_mainloop *loop, clb_call *call, const clb_gemm_problem *gemm,
                            const int *v) {
  const loop_work work = work_of(loop, gemm, v);
  const int *own = work.parameters.values;
  if (clb_is_double(gemm))
    return clb_multiply_residues(call, loop, gemm, own, v[loop->scaled] == CLB_STRASSEN);
  if (v[loop->scaled])
    return clb_multiply_halves(call, loop, &work.gemm, own, v[loop->scaled] == CLB_BALANCED);
  return clb_matrix_multiply(call, loop, &work.gemm, own);
}
