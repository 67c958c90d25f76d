// Calls are timed on either side, transfers included, and the faster side takes the later ones of
// their class. A first call on the device must load the driver and may have to compile, so it waits
// until the program has enough work for that to pay.
#include "api/cblas/offload.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "api/cblas/entry.h"
#include "runtime/device/rates.h"
#include "runtime/system/integers.h"
#include "runtime/system/signals.h"
#include "runtime/system/system.h"

enum { ROUTINES = CLB_BLAS_TRSM - CLB_BLAS_GEMM + 1, INTENSITIES = 16, TRIES = 2 };

static const double least_flops = 1e8;  // fewer take less time than a round trip

// Until they are measured: bytes per second to a GPU, and a good BLAS's flops per second in
// float32.
static const double link_rate = 1e10, core_flop_rate = 5e10;
enum { MOST_CORES = 16 };

// What a try needs: seconds of work on the host, and the gain that an estimate promises. A CPU
// device has the host's own cores, so it can gain only on a BLAS that is far from their peak.
typedef struct {
  double seconds, gain;
} threshold;
static const threshold for_gpu = {1, 1.5}, for_cpu = {10, 6};

// The least seconds per flop so far, for one routine, dtype and power of two of flops per byte.
typedef struct clb_rates {
  double host, device;
  int tries;  // on the device
} clb_rates;

static clb_mutex lock = CLB_MUTEX_INIT;
static clb_rates classes[ROUTINES][2][2][INTENSITIES];
static double credit;  // the seconds that tries of the device may yet lose

// Netlib's cblas_dgemm calls dgemm_, which must not be judged and counted again.
static _Thread_local bool is_in_own_blas;

// The routines are in the order gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm.
static double flops_of(const clb_classic *call) {
  const double m = (double)call->m;
  const double n = (double)call->n;
  const double k = (double)call->k;
  const double parts = clb_dtype_is_complex(call->dtype) ? 4 : 1;
  const double of_triangle = m * n * (call->side == CLB_ON_LEFT ? m : n);
  if (call->routine == CLB_BLAS_GEMM) return parts * 2 * m * n * k;
  if (call->routine <= CLB_BLAS_HEMM) return parts * 2 * of_triangle;
  if (call->routine <= CLB_BLAS_HERK) return parts * n * n * k;
  return parts * (call->routine <= CLB_BLAS_HER2K ? 2 * n * n * k : of_triangle);
}

static double bytes_of(const clb_classic *call) {
  double count = 0;
  for (int i = 0; i < CLB_CLASSIC_OPERANDS; i++) {
    const clb_operand *each = &call->operands[i];
    const int trips = each->access == CLB_UPDATES ? 2 : each->access != 0;
    count += trips * (double)clb_view_size(&each->view);
  }
  return count * (double)clb_dtype_size(call->dtype);
}

static bool is_double(const clb_classic *call) {
  return clb_dtype_real(call->dtype) == CLB_FLOAT64;
}

static clb_rates *class_of(const clb_classic *call, double flops) {
  const int64_t intensity = clb_clamp(ilogb(flops / (1 + bytes_of(call)) + 1), 0, INTENSITIES - 1);
  const bool is_complex = clb_dtype_is_complex(call->dtype);
  return &classes[call->routine - CLB_BLAS_GEMM][is_complex][is_double(call)][intensity];
}

static double host_rate(const clb_classic *call, const clb_rates *rates) {
  if (rates->host > 0) return rates->host;
  return (is_double(call) ? 2 : 1) /
         (core_flop_rate * (double)clb_min(clb_processor_count(), MOST_CORES));
}

static bool limits_threads(void) {
  return getenv("OMP_NUM_THREADS") || getenv("OPENBLAS_NUM_THREADS") || getenv("MKL_NUM_THREADS");
}

static bool promises_gain(const clb_device *device, const clb_classic *call, const clb_rates *known,
                          double spare) {
  const double flops = flops_of(call);
  const double on_host = host_rate(call, known) * flops;
  const double working = clb_estimate_seconds(device, call->dtype, flops, 0);
  if (device->type != CLB_CPU)
    return (working + bytes_of(call) / link_rate) * for_gpu.gain < on_host;
  return known->host > 0 && spare + on_host >= for_cpu.seconds &&
         working * for_cpu.gain < on_host && !limits_threads();
}

static void keep_least(double *least, double rate) {
  if (*least == 0 || rate < *least) *least = rate;
}

static void record_try(const clb_classic *call, const clb_timing *timing, bool has_failed) {
  const double seconds = clb_seconds() - timing->start;
  clb_rates *rates = timing->rates;
  clb_lock(&lock);
  keep_least(&rates->device, seconds / timing->flops);
  if (has_failed) rates->device = INFINITY;
  if (rates->tries < TRIES) rates->tries++;
  credit += host_rate(call, rates) * timing->flops - seconds;
  clb_unlock(&lock);
}

static clb_route use_device(const clb_export *function, clb_classic *call,
                            const clb_timing *timing) {
  bool can_repeat = false;
  const clb_status status = clb_run_on_host_memory(call, clb_classic_run, &can_repeat);
  if (!can_repeat) clb_report_failure(function, status);
  if (status != CLB_OK) clb_note_failure();
  record_try(call, timing, status != CLB_OK);
  return status == CLB_OK || !can_repeat ? CLB_ON_DEVICE : CLB_NO_DEVICE;
}

// NULL if there is none. It is kept, as a shield would slow every call that stays on the host.
static const clb_device *load_device(void) {
  static clb_device *_Atomic loaded;
  if (loaded) return loaded;
  clb_signals signals;
  clb_shield_signals(&signals);
  clb_device *device = NULL;
  if (clb_default_device(&device) == CLB_OK) loaded = device;
  clb_restore_signals(&signals);
  return loaded;
}

// Without a device the call fails there, and so notes the cause.
static clb_route try_device(const clb_export *function, clb_classic *call, const clb_timing *timing,
                            const clb_rates *known, double spare) {
  const clb_device *device = clb_always_offloads() ? NULL : load_device();
  if (device && !promises_gain(device, call, known, spare)) return CLB_NOT_FASTER;
  clb_signals signals;
  clb_shield_signals(&signals);
  const clb_route taken = use_device(function, call, timing);
  clb_restore_signals(&signals);
  return taken;
}

static clb_route choose(const clb_export *function, clb_classic *call, const clb_timing *timing) {
  clb_lock(&lock);
  const clb_rates known = *timing->rates;
  const double spare = credit;
  clb_unlock(&lock);
  const double rate = host_rate(call, &known);
  if (isinf(known.device)) return CLB_NO_DEVICE;
  if (known.tries > 0) {  // the first try was mostly compiling
    const bool goes = known.tries < TRIES || known.device < rate || clb_always_offloads();
    return goes ? use_device(function, call, timing) : CLB_NOT_FASTER;
  }
  const bool is_due = clb_always_offloads() || spare + rate * timing->flops >= for_gpu.seconds;
  return is_due ? try_device(function, call, timing, &known, spare) : CLB_NOT_FASTER;
}

static clb_route route(const clb_export *function, clb_classic *call, clb_timing *timing) {
  const double flops = flops_of(call);
  if (flops < (clb_always_offloads() ? 1 : least_flops)) return CLB_TOO_SMALL;
  // The program's own BLAS reports a wrong argument in its own way.
  if (clb_is_child() || clb_classic_describe(call) != CLB_ARG_NONE) return CLB_NO_DEVICE;
  *timing = (clb_timing){class_of(call, flops), flops, clb_seconds()};

  fenv_t flags;  // NumPy would warn of those that a driver's compiler raises
  feholdexcept(&flags);
  const clb_route taken = choose(function, call, timing);
  fesetenv(&flags);
  is_in_own_blas = taken != CLB_ON_DEVICE;
  timing->start = clb_seconds();
  return taken;
}

bool clb_offload(clb_export *function, clb_classic *call, clb_timing *timing) {
  if (timing && is_in_own_blas) return false;
  if (!timing) clb_carry_out(function, call);
  const clb_route taken = timing ? route(function, call, timing) : CLB_ON_DEVICE;
  clb_count_call(function, taken);
  return taken == CLB_ON_DEVICE;
}

void clb_time_own(const clb_timing *timing) {
  if (!timing->rates) return;
  is_in_own_blas = false;
  const double seconds = clb_seconds() - timing->start;
  clb_lock(&lock);
  keep_least(&timing->rates->host, seconds / timing->flops);
  credit += seconds;
  clb_unlock(&lock);
}
