// The core's side of the worker pool in clblast.tune.
#pragma once

#include "python/tuning/question.h"

// A runner that calls the methods of a WorkerPool. An exception in one ends the search.
typedef struct {
  clb_runner base;
  PyObject *pool, *question;  // borrowed
} clbpy_pool_runner;

clbpy_pool_runner clbpy_pool_runner_make(PyObject *pool, PyObject *question);

// Adds the functions with which a worker process is set up, and runs its jobs.
bool clbpy_add_workers(PyObject *module);
