// Eight threads mix calls, overrides and ClearCache on the C library, and check each result. Half
// of them share a queue; the others make a new one at each turn.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/system/status.h"

enum { THREADS = 8, TURNS = 24, SIDE = 70, SIZE = SIDE * SIDE };

static cl_device_id device;
static cl_context context;
static cl_command_queue shared_queue;

static void require(int is_right, const char *what) {
  if (is_right) return;
  (void)fprintf(stderr, "%s failed; the last error is: %s\n", what, CLBlastGetLastError());
  abort();
}

#define SUCCEED(call) require((call) == 0, #call)

static cl_mem filled_with(float value) {
  float values[SIZE];
  for (int i = 0; i < SIZE; i++) values[i] = value;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

// Each makes the first element of c from a and c, which are filled with x, and says what it is.

static float multiply(cl_command_queue queue, cl_mem a, cl_mem c, float x) {
  SUCCEED(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIDE, SIDE,
                       SIDE, 1, a, 0, SIDE, a, 0, SIDE, 1, c, 0, SIDE, &queue, NULL));
  return SIDE * x * x + x;
}

static float add(cl_command_queue queue, cl_mem a, cl_mem c, float x) {
  cl_event done = NULL;
  SUCCEED(CLBlastSaxpy(SIZE, 2, a, 0, 1, c, 0, 1, &queue, &done));
  SUCCEED(clReleaseEvent(done));
  return 3 * x;
}

static float dot(cl_command_queue queue, cl_mem a, cl_mem c, float x) {
  SUCCEED(CLBlastSdot(SIZE, c, 0, a, 0, 1, a, 0, 1, &queue, NULL));
  return SIZE * x * x;
}

// The overlap takes a temporary from the pool.
static float add_to_itself(cl_command_queue queue, cl_mem a, cl_mem c, float x) {
  (void)a;
  SUCCEED(CLBlastSaxpy(SIZE - 1, 4, c, 1, 1, c, 0, 1, &queue, NULL));
  return 5 * x;
}

static void calculate(cl_command_queue queue, int turn, float x) {
  float (*const calls[])(cl_command_queue, cl_mem, cl_mem, float) = {multiply, add, dot,
                                                                     add_to_itself};
  cl_mem a = filled_with(x);
  cl_mem c = filled_with(x);
  const float expected = calls[turn % 4](queue, a, c, x);
  float result = 0;
  SUCCEED(clFinish(queue));
  SUCCEED(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
  require(result == expected, "the check of a result");
  clReleaseMemObject(a);
  clReleaseMemObject(c);
}

static void change_settings(int thread, int turn) {
  const char *names[] = {"WGS", "WPT", "VW"};
  const size_t values[] = {32, 1, 1 + thread % 2};
  CLBlastParameters parameters;
  if (turn % 4 == 1) {
    SUCCEED(CLBlastOverrideParameters(device, "Xaxpy", CLBlastPrecisionSingle, 3, names, values));
  }
  SUCCEED(CLBlastRetrieveParameters(device, "Xaxpy", CLBlastPrecisionSingle, &parameters));
  if (thread < 2 && turn == 8 + 8 * thread) SUCCEED(CLBlastClearCache());
}

static void *work(void *index) {
  const int thread = *(int *)index;
  const cl_command_queue_properties order =
      thread % 4 == 3 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
  for (int turn = 0; turn < TURNS; turn++) {
    cl_command_queue own = thread % 2 ? clCreateCommandQueue(context, device, order, NULL) : NULL;
    calculate(own ? own : shared_queue, thread + turn, (float)(1 + thread));
    change_settings(thread, turn);
    if (own) clReleaseCommandQueue(own);
  }
  return NULL;
}

static void ignore(const char *warning) {
  (void)warning;
}

int main(void) {
  clb_set_warning_handler(ignore);  // that the override displaces a faster kernel
  cl_platform_id platform = NULL;
  SUCCEED(clGetPlatformIDs(1, &platform, NULL));
  SUCCEED(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  shared_queue = clCreateCommandQueue(context, device, 0, NULL);

  pthread_t threads[THREADS];
  int indices[THREADS];
  for (int i = 0; i < THREADS; i++) {
    indices[i] = i;
    SUCCEED(pthread_create(&threads[i], NULL, work, &indices[i]));
  }
  for (int i = 0; i < THREADS; i++) SUCCEED(pthread_join(threads[i], NULL));
  SUCCEED(CLBlastClearCache());
  SUCCEED(clReleaseCommandQueue(shared_queue));
  return clReleaseContext(context);
}
