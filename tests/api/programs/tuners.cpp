// Tunes the kernels that are named on the command line, overrides each with its result, and prints
// what is then in force. It uses nothing that CLBlast's own clblast.h lacks.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <functional>
#include <iostream>
#include <map>

int main(int argc, char **argv) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);

  using namespace clblast;
  const size_t m = 67;
  const size_t n = 131;
  const size_t k = 45;
  const double fraction = 1e-9;
  std::unordered_map<std::string, size_t> tuned;
  const std::map<std::string, std::function<StatusCode()>> tuners = {
      {"Xaxpy", [&] { return TuneXaxpy<float>(&queue, n, fraction, tuned); }},
      {"Xdot", [&] { return TuneXdot<float>(&queue, n, fraction, tuned); }},
      {"Xgemv", [&] { return TuneXgemv<float>(&queue, m, n, fraction, tuned); }},
      {"Xger", [&] { return TuneXger<float>(&queue, m, n, fraction, tuned); }},
      {"Xgemm", [&] { return TuneXgemm<float>(&queue, m, n, k, fraction, tuned); }},
      {"XgemmDirect", [&] { return TuneXgemmDirect<float>(&queue, m, n, k, fraction, tuned); }},
      {"Copy", [&] { return TuneCopy<float>(&queue, m, n, fraction, tuned); }},
      {"Pad", [&] { return TunePad<float>(&queue, m, n, fraction, tuned); }},
      {"Transpose", [&] { return TuneTranspose<float>(&queue, m, n, fraction, tuned); }},
      {"Padtranspose", [&] { return TunePadtranspose<float>(&queue, m, n, fraction, tuned); }},
      {"Invert", [&] { return TuneInvert<float>(&queue, m, n, k, fraction, tuned); }},
  };

  for (int i = 1; i < argc; i++) {
    const std::string kernel = argv[i];
    std::unordered_map<std::string, size_t> in_force;
    StatusCode status = tuners.at(kernel)();
    if (status == StatusCode::kSuccess) {
      status = OverrideParameters(device, kernel, Precision::kSingle, tuned);
    }
    if (status == StatusCode::kSuccess) {
      status = RetrieveParameters(device, kernel, Precision::kSingle, in_force);
    }
    std::cout << kernel << ' ' << static_cast<int>(status);
    for (const auto &each : in_force) {
      std::cout << ' ' << (tuned[each.first] == each.second ? each.first : "differs");
    }
    std::cout << '\n';
  }
  return 0;
}
