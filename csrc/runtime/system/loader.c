#include "runtime/system/loader.h"

#include "runtime/system/posix.h"
#include "runtime/system/symbols.h"
#include "runtime/system/system.h"

#ifdef _WIN32
#define LOADER "OpenCL.dll"
#define LOADER_PACKAGE ""
#define CPU_PACKAGES ""
#define SPARE_FOLDER "Library/bin"
#define SPARE_DRIVER "intelocl64.dll"
#else
#ifdef __APPLE__
#define LOADER "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define LOADER "libOpenCL.so.1"
#endif
#define LOADER_PACKAGE ", or with `sudo apt install ocl-icd-libopencl1`"
#define CPU_PACKAGES                                                                              \
  ", or PoCL to use the CPU: `sudo apt install pocl-opencl-icd` on Debian and Ubuntu, or `conda " \
  "install -c conda-forge pocl`"
#define SPARE_FOLDER "lib"
#define SPARE_DRIVER "libintelocl.so"
#endif

static char spare_folder[CLB_PATH_SIZE];
static void *_Atomic loader;

void clb_set_spare_prefix(const char *prefix) {
  (void)clb_path_join(spare_folder, prefix, SPARE_FOLDER);
}

static void *open_spare(const char *name) {
  char path[CLB_PATH_SIZE];
  return *spare_folder && clb_path_join(path, spare_folder, name) ? dlopen(path, RTLD_NOW) : NULL;
}

clb_status clb_open_loader(void) {
  if (!loader) loader = dlopen(LOADER, RTLD_NOW);
  // Intel's loader cannot find the libraries that it needs, but its driver brings them in.
  if (!loader && open_spare(SPARE_DRIVER)) loader = open_spare(LOADER);
  if (loader) return CLB_OK;
  return clb_fail(CL_DEVICE_NOT_FOUND,
                  "no OpenCL device was found, since the loader " LOADER
                  " is missing. It comes with your GPU's OpenCL driver" LOADER_PACKAGE
                  ". To use the CPU, `pip install \"clblast[cpu]\"` brings both");
}

clb_status clb_refuse_without_driver(void) {
  return clb_fail(CL_DEVICE_NOT_FOUND,
                  "no OpenCL device was found. Install your GPU's OpenCL driver" CPU_PACKAGES
                  ". `pip install \"clblast[cpu]\"` brings Intel's for the CPU");
}

void *clb_opencl_function(const char *name) {
  void *function = clb_find_symbol(name);  // so that a tracer in LD_PRELOAD sees the call
  if (!function && clb_open_loader() == CLB_OK) function = dlsym(loader, name);
  if (function) return function;
  clb_warn("%s is missing: " LOADER " is not there, or is older than OpenCL 1.2", name);
  abort();
}

// As cl_khr_icd has a loader do it. Any loader then passes calls on, by the objects' own tables.
cl_platform_id clb_spare_platform(void) {
  void *driver = open_spare(SPARE_DRIVER);
  void *(*find)(const char *) = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
  cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) =
      find ? find("clIcdGetPlatformIDsKHR") : NULL;
  cl_platform_id platform = NULL;
  return list && list(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}
