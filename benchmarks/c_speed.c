// Times the routines of whichever libclblast.so.1 the loader finds. Its argument is a part of a
// device's name. It answers each line of its input with one line:
//
//   start Sgemm N ELEMENTS   makes new buffers of so many random elements, makes one
//                            call of size N, and prints a sample of the result
//   time CALLS               repeats that call, and prints the seconds that one takes
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BANDS = 32, MEMBERS = 64, CHANNELS = 16, FILTERS = 32, IMAGES = 8 };
enum { MOST_REALS = 1 << 25, SHIFT = 1 << 10, SAMPLES = 64 };

static cl_context context;
static cl_command_queue queue;
// The result is always in c. Repeated calls change it little, as `tiny` is close to the identity
// once it has a unit diagonal, and alpha is -1.
static cl_mem source, tiny, a, b, c, temp;
static size_t n, vector_offsets[MEMBERS], matrix_offsets[MEMBERS];

static void check(int status, const char *action) {
  if (status == 0) return;
  (void)fprintf(stderr, "could not %s: status %d\n", action, status);
  exit(EXIT_FAILURE);
}

static void renew(cl_mem *buffer, size_t bytes, void *values) {
  cl_int status = CL_SUCCESS;
  if (*buffer) clReleaseMemObject(*buffer);
  *buffer = clCreateBuffer(context, values ? CL_MEM_COPY_HOST_PTR : 0, bytes, values, &status);
  check(status, "make a buffer");
}

// ---- The routines

// clang-format off
#define ROW CLBlastLayoutRowMajor
#define NO CLBlastTransposeNo
#define UPPER ROW, CLBlastTriangleUpper
#define UNIT NO, CLBlastDiagonalUnit
#define LEFT ROW, CLBlastSideLeft, CLBlastTriangleUpper
#define V(buffer) buffer, 0, 1
#define M(buffer) buffer, 0, n
#define WINDOW CLBlastKernelModeCrossCorrelation, CHANNELS, n, n, 3, 3, 1, 1, 1, 1, 1, 1
#define ALPHA(P) P##_alphas[0]
#define BETA(P) P##_betas[0]
#define GEMM(P) ROW, NO, NO, n, n, n, ALPHA(P), M(a), M(b), BETA(P), M(c)
#define END &queue, NULL

// X(name, arguments), where P is the precision's letter and R that of its real type.
#define COMMON(X, P) \
  X(P##swap, n, V(a), V(c), END) \
  X(P##scal, n, ALPHA(P), V(c), END) \
  X(P##copy, n, V(a), V(c), END) \
  X(P##axpy, n, ALPHA(P), V(a), V(c), END) \
  X(i##P##amax, n, c, 0, V(a), END) \
  X(i##P##amin, n, c, 0, V(a), END) \
  X(i##P##max, n, c, 0, V(a), END) \
  X(i##P##min, n, c, 0, V(a), END) \
  X(P##gemv, ROW, NO, n, n, ALPHA(P), M(a), V(b), BETA(P), V(c), END) \
  X(P##gbmv, ROW, NO, n, n, BANDS, BANDS, ALPHA(P), a, 0, 2 * BANDS + 1, V(b), BETA(P), V(c), END) \
  X(P##trmv, UPPER, UNIT, n, M(tiny), V(c), END) \
  X(P##tbmv, UPPER, UNIT, n, BANDS, tiny, 0, BANDS + 1, V(c), END) \
  X(P##tpmv, UPPER, UNIT, n, tiny, 0, V(c), END) \
  X(P##trsv, UPPER, UNIT, n, M(tiny), V(c), END) \
  X(P##gemm, GEMM(P), END) \
  X(P##symm, LEFT, n, n, ALPHA(P), M(a), M(b), BETA(P), M(c), END) \
  X(P##syrk, UPPER, NO, n, n, ALPHA(P), M(a), BETA(P), M(c), END) \
  X(P##syr2k, UPPER, NO, n, n, ALPHA(P), M(a), M(b), BETA(P), M(c), END) \
  X(P##trmm, LEFT, UNIT, n, n, ALPHA(P), M(tiny), M(c), END) \
  X(P##trsm, LEFT, UNIT, n, n, ALPHA(P), M(tiny), M(c), END) \
  X(P##had, n, ALPHA(P), V(a), V(b), BETA(P), V(c), END) \
  X(P##omatcopy, ROW, CLBlastTransposeYes, n, n, ALPHA(P), M(a), M(c), END) \
  X(P##im2col, WINDOW, a, 0, c, 0, END) \
  X(P##col2im, WINDOW, a, 0, c, 0, END) \
  X(P##axpyBatched, n, P##_alphas, a, vector_offsets, 1, c, vector_offsets, 1, MEMBERS, END) \
  X(P##gemmBatched, ROW, NO, NO, n, n, n, P##_alphas, a, matrix_offsets, n, b, matrix_offsets, n, \
    P##_betas, c, matrix_offsets, n, MEMBERS, END) \
  X(P##gemmStridedBatched, ROW, NO, NO, n, n, n, ALPHA(P), M(a), n * n, M(b), n * n, BETA(P), \
    M(c), n * n, MEMBERS, END) \
  X(P##gemmWithTempBuffer, GEMM(P), END, temp_for(CLBlast##P##GemmTempBufferSize))

// Those whose names depend on the kind of number.
#define NAMED(X, P, R, SUM, dot, ger, sy, sb, sp) \
  X(P##dot, n, c, 0, V(a), V(b), END) \
  X(SUM##nrm2, n, c, 0, V(a), END) \
  X(SUM##asum, n, c, 0, V(a), END) \
  X(SUM##sum, n, c, 0, V(a), END) \
  X(P##sy##mv, UPPER, n, ALPHA(P), M(a), V(b), BETA(P), V(c), END) \
  X(P##sb##mv, UPPER, n, BANDS, ALPHA(P), a, 0, BANDS + 1, V(b), BETA(P), V(c), END) \
  X(P##sp##mv, UPPER, n, ALPHA(P), a, 0, V(b), BETA(P), V(c), END) \
  X(P##ger, ROW, n, n, ALPHA(P), V(a), V(b), M(c), END) \
  X(P##sy##r, UPPER, n, ALPHA(R), V(a), M(c), END) \
  X(P##sp##r, UPPER, n, ALPHA(R), V(a), c, 0, END) \
  X(P##sy##r2, UPPER, n, ALPHA(P), V(a), V(b), M(c), END) \
  X(P##sp##r2, UPPER, n, ALPHA(P), V(a), V(b), c, 0, END)

#define REAL(X, P) COMMON(X, P) NAMED(X, P, P, P, dot, ger, sy, sb, sp) \
  X(P##convgemm, WINDOW, FILTERS, IMAGES, a, 0, b, 0, c, 0, END)

#define COMPLEX(X, P, R, SUM) COMMON(X, P) NAMED(X, P, R, SUM, dotu, geru, he, hb, hp) \
  X(P##dotc, n, c, 0, V(a), V(b), END) \
  X(P##gerc, ROW, n, n, ALPHA(P), V(a), V(b), M(c), END) \
  X(P##hemm, LEFT, n, n, ALPHA(P), M(a), M(b), BETA(P), M(c), END) \
  X(P##herk, UPPER, NO, n, n, ALPHA(R), M(a), BETA(R), M(c), END) \
  X(P##her2k, UPPER, NO, n, n, ALPHA(P), M(a), M(b), BETA(R), M(c), END)

#define DEFINE(name, ...) static int call_##name(void) { return CLBlast##name(__VA_ARGS__); }
#define LIST(name, ...) {#name, call_##name},
// clang-format on

static float S_alphas[MEMBERS], S_betas[MEMBERS];
static double D_alphas[MEMBERS], D_betas[MEMBERS];
static cl_float2 C_alphas[MEMBERS], C_betas[MEMBERS];
static cl_double2 Z_alphas[MEMBERS], Z_betas[MEMBERS];

static cl_mem temp_for(__typeof__(CLBlastSGemmTempBufferSize) *size_of) {
  size_t bytes = 0;
  if (temp) return temp;
  check(size_of(ROW, NO, NO, n, n, n, 0, n, 0, n, 0, n, &queue, &bytes), "size the temp buffer");
  renew(&temp, bytes + 1, NULL);
  return temp;
}

REAL(DEFINE, S)
REAL(DEFINE, D)
COMPLEX(DEFINE, C, S, Sc)
COMPLEX(DEFINE, Z, D, Dz)

typedef struct {
  const char *name;
  int (*call)(void);
} routine;

static const struct {
  bool is_double;
  size_t parts;
  routine routines[64];  // up to one with no name
} precisions[] = {
    {false, 1, {REAL(LIST, S)}},
    {true, 1, {REAL(LIST, D)}},
    {false, 2, {COMPLEX(LIST, C, S, Sc)}},
    {true, 2, {COMPLEX(LIST, Z, D, Dz)}},
};

// ---- Their operands

static size_t real_size;  // of the numbers in `source`

static void fill(cl_mem *buffer, double scale) {
  const size_t count = MOST_REALS + 2 * SHIFT;
  void *values = malloc(count * real_size);
  check(values ? 0 : CL_OUT_OF_HOST_MEMORY, "make the operands");
  // The searches have one right answer, also for CLBlast, which ignores imaginary parts.
  const double first[] = {0.5, 0.5, 4, 3.5, -3, -2.5, 0, 1e-12};
  cl_ulong state = 1;
  for (size_t i = 0; i < count; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    const double value = i < 8 ? first[i] : ((double)(state >> 41) + 0.5) / (1 << 22) - 1;
    if (real_size == sizeof(float)) ((float *)values)[i] = (float)(scale * value);
    if (real_size == sizeof(double)) ((double *)values)[i] = scale * value;
  }
  renew(buffer, count * real_size, values);
  free(values);
}

static void set_lists(void) {
  for (size_t i = 0; i < MEMBERS; i++) {
    Z_alphas[i].s[0] = D_alphas[i] = C_alphas[i].s[0] = S_alphas[i] = (float)i / MEMBERS - 1;
    Z_betas[i].s[0] = D_betas[i] = C_betas[i].s[0] = S_betas[i] = 0.5F - (float)i / MEMBERS / 4;
    vector_offsets[i] = i * 27 % MEMBERS * n;
    matrix_offsets[i] = vector_offsets[i] * n;
  }
}

static void set_operands(bool is_double, size_t reals) {
  const size_t size = is_double ? sizeof(double) : sizeof(float);
  cl_mem *const operands[] = {&a, &b, &c};
  if (size != real_size) {
    real_size = size;
    fill(&source, 1);
    fill(&tiny, 1e-4);
  }
  for (size_t i = 0; i < 3; i++) {
    renew(operands[i], reals * size, NULL);
    check(clEnqueueCopyBuffer(queue, source, *operands[i], i * SHIFT * size, 0, reals * size, 0,
                              NULL, NULL),
          "copy an operand");
  }
  if (temp) clReleaseMemObject(temp);
  temp = NULL;
  set_lists();
}

// The first numbers of the result, or its index.
static void print_sample(bool is_index) {
  union {
    cl_uint index;
    float floats[SAMPLES];
    double doubles[SAMPLES];
  } sample;
  check(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, SAMPLES * real_size, &sample, 0, NULL, NULL),
        "read the result");
  if (is_index) printf("%u", sample.index);
  for (int i = 0; i < SAMPLES && !is_index; i++) {
    printf("%.17g ", real_size == sizeof(float) ? sample.floats[i] : sample.doubles[i]);
  }
}

// ---- The commands

static const routine *start(const char *name, size_t elements) {
  for (size_t p = 0; p < sizeof precisions / sizeof *precisions; p++) {
    for (const routine *each = precisions[p].routines; each->name; each++) {
      if (strcmp(each->name, name) != 0) continue;
      set_operands(precisions[p].is_double, elements * precisions[p].parts);
      check(each->call(), name);
      print_sample(name[0] == 'i');
      return each;
    }
  }
  return NULL;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void time_calls(const routine *timed, size_t calls) {
  const double begun = now();
  for (size_t i = 0; i < calls; i++) check(timed->call(), timed->name);
  check(clFinish(queue), "finish");
  printf("%g", (now() - begun) / (double)calls);
}

static cl_device_id find_device(const char *wanted) {
  enum { MOST = 16 };
  cl_platform_id platforms[MOST] = {0};
  check(clGetPlatformIDs(MOST, platforms, NULL), "list the platforms");
  for (int p = 0; p < MOST && platforms[p]; p++) {
    cl_device_id devices[MOST] = {0};
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, NULL);
    for (int d = 0; d < MOST && devices[d]; d++) {
      char name[256] = "";
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
      if (strstr(name, wanted)) return devices[d];
    }
  }
  return NULL;
}

static const char *next_word(char **line) {
  const char *word = strsep(line, " \n");
  return word ? word : "";
}

int main(int argc, char **argv) {
  cl_int status = CL_SUCCESS;
  cl_device_id device = find_device(argc > 1 ? argv[1] : "");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "open the device");
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "make a queue");

  const routine *current = NULL;
  for (char line[256]; fgets(line, sizeof line, stdin);) {
    char *rest = line;
    if (strcmp(next_word(&rest), "start") == 0) {
      const char *name = next_word(&rest);
      n = strtoul(next_word(&rest), NULL, 10);
      current = start(name, strtoul(next_word(&rest), NULL, 10));
    } else if (current) {
      time_calls(current, strtoul(next_word(&rest), NULL, 10));
    }
    check(current ? 0 : CL_INVALID_VALUE, "find the routine");
    printf("\n");
    (void)fflush(stdout);
  }
  return 0;
}
