// The files of kernels/ and database/, which the build turns into C.
#pragma once

typedef struct {
  const char *name;  // relative to its folder, as in "gemm/cpu/gemm_cpu.cl"
  const char *text;  // in a kernel, each #include is replaced by the file that it names
} clb_embedded_file;

// Each list ends with a NULL name.
extern const clb_embedded_file clb_kernel_files[];
extern const clb_embedded_file clb_database_files[];
