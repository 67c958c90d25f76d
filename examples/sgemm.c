// Multiplies two matrices with the C interface, on the first OpenCL device.
//
//   cc sgemm.c $(python -m clblast config --cflags --libs) -o sgemm && ./sgemm
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 2, N = 2, K = 3 };

static void check(int status, const char *action) {
  if (status == 0) return;
  (void)fprintf(stderr, "could not %s: status %d\n", action, status);
  exit(EXIT_FAILURE);
}

static cl_mem upload(cl_context context, float *values, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &status);
  check(status, "make a buffer");
  return buffer;
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_int status = CL_SUCCESS;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "make a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "make a queue");

  float a[M * K] = {1, 2, 3, 4, 5, 6};
  float b[K * N] = {7, 8, 9, 10, 11, 12};
  float c[M * N] = {0};
  cl_mem a_buffer = upload(context, a, sizeof a);
  cl_mem b_buffer = upload(context, b, sizeof b);
  cl_mem c_buffer = upload(context, c, sizeof c);

  cl_event done = NULL;
  check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, M, N, K, 1,
                     a_buffer, 0, K, b_buffer, 0, N, 0, c_buffer, 0, N, &queue, &done),
        "multiply");
  check(clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c, c, 1, &done, NULL), "read c");
  printf("%g %g\n%g %g\n", c[0], c[1], c[2], c[3]);

  clReleaseEvent(done);
  clReleaseMemObject(a_buffer);
  clReleaseMemObject(b_buffer);
  clReleaseMemObject(c_buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
