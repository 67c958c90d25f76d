#include "runtime/device/driver_cache.h"

#include <stdlib.h>

#include "runtime/system/integers.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

bool clb_is_pocl(const char *driver) {
  return clb_contains(driver, "Portable Computing Language");
}

static bool find_folder(char folder[CLB_PATH_SIZE]) {
  static const char *const places[][2] = {
      {"POCL_CACHE_DIR", "."}, {"XDG_CACHE_HOME", "pocl/kcache"}, {"HOME", ".cache/pocl/kcache"}};
  for (int i = 0; i < CLB_COUNT(places); i++) {
    const char *base = getenv(places[i][0]);
    if (base && *base) return clb_path_join(folder, base, places[i][1]);
  }
  return false;
}

clb_status clb_check_driver_cache(const char *driver, clb_status failure) {
  char folder[CLB_PATH_SIZE];
  if (!clb_is_pocl(driver) || !find_folder(folder) || clb_folder_prepare(folder)) return CLB_OK;
  return clb_fail(failure,
                  "the OpenCL driver PoCL is installed, but cannot work without its cache, and "
                  "%.1000s cannot be written. Set POCL_CACHE_DIR to a folder that can",
                  folder);
}
