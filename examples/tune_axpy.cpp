// Tunes a kernel with the C++ interface, puts the result in force, and uses it.
//
//   c++ tune_axpy.cpp $(python -m clblast config --cflags --libs) -o tune_axpy && ./tune_axpy
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <iostream>
#include <vector>

namespace {

template <typename Status>
void Check(Status status, const char *action) {
  if (static_cast<int>(status) == 0) return;
  std::cerr << "could not " << action << ": status " << static_cast<int>(status) << '\n';
  std::exit(EXIT_FAILURE);
}

cl_mem Upload(cl_context context, std::vector<float> values) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
                                 values.data(), &status);
  Check(status, "make a buffer");
  return buffer;
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_int status = CL_SUCCESS;
  Check(clGetPlatformIDs(1, &platform, nullptr), "find a platform");
  Check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), "find a device");
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  Check(status, "make a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  Check(status, "make a queue");

  // Tries a hundredth of the parameter sets. 1.0 would try them all.
  const size_t n = 1 << 16;
  std::unordered_map<std::string, size_t> parameters;
  Check(clblast::TuneXaxpy<float>(&queue, n, 0.01, parameters), "tune");
  Check(clblast::OverrideParameters(device, "Xaxpy", clblast::Precision::kSingle, parameters),
        "override the parameters");
  for (const auto &parameter : parameters) {
    std::cout << parameter.first << " = " << parameter.second << '\n';
  }

  cl_mem x = Upload(context, std::vector<float>(n, 2));
  cl_mem y = Upload(context, std::vector<float>(n, 1));
  Check(clblast::Axpy(n, 3.0F, x, 0, 1, y, 0, 1, &queue), "add the vectors");
  float first = 0;
  Check(clEnqueueReadBuffer(queue, y, CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr),
        "read y");
  std::cout << "3 * 2 + 1 = " << first << '\n';

  clReleaseMemObject(x);
  clReleaseMemObject(y);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
