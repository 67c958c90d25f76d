// Threads race into a process's first gemm on one queue. Then it exits with more work queued.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { THREADS = 8, SIDE = 100, SIZE = SIDE * SIDE };

static cl_context context;
static cl_command_queue queue;
static pthread_barrier_t start;

static cl_mem filled_with(float value) {
  float values[SIZE];
  for (int i = 0; i < SIZE; i++) values[i] = value;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
}

// Replaces a number with the last element of the square of a matrix that is filled with it.
static void *square(void *number) {
  cl_mem a = filled_with(*(float *)number);
  cl_mem c = filled_with(0);
  pthread_barrier_wait(&start);
  CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, SIDE, SIDE, SIDE, 1,
               a, 0, SIDE, a, 0, SIDE, 0, c, 0, SIDE, &queue, NULL);
  clEnqueueReadBuffer(queue, c, CL_TRUE, (SIZE - 1) * sizeof(float), sizeof(float), number, 0, NULL,
                      NULL);
  return NULL;
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);

  pthread_t threads[THREADS];
  float numbers[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) {
    numbers[i] = (float)i;
    pthread_create(&threads[i], NULL, square, &numbers[i]);
  }
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    printf("%g\n", numbers[i]);
  }
  const int status = CLBlastSscal(SIZE, 2, filled_with(1), 0, 1, &queue, NULL);
  nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);  // until the driver is at work on it
  return status;
}
