// Plans a call, and reports its choice of kernel and its launches.
#include "python/routines/call.h"
#include "python/tuning/question.h"

typedef struct {
  const clb_call *core;
  PyObject *launches;  // NULL once an exception is raised
  PyObject *sources;   // a dict that holds each text once, for thousands of launches may share it
} observer;

static PyObject *defines_of(const clb_program *program) {
  PyObject *dict = PyDict_New();
  for (int i = 0; dict && i < program->define_count; i++) {
    clbpy_put(&dict, program->names[i], PyLong_FromLong(program->values[i]));
  }
  return dict;
}

static PyObject *shared_text(PyObject *known, const char *text) {
  PyObject *fresh = PyUnicode_FromString(text);
  PyObject *shared = fresh ? Py_XNewRef(clbpy_set_default(known, fresh, fresh)) : NULL;
  Py_XDECREF(fresh);
  return shared;
}

static PyObject *describe_launch(const observer *self, const clb_kernel *kernel) {
  const clb_program *program = &kernel->program;
  clb_text source = {0};
  PyObject *launch = NULL;
  if (clbpy_check(clb_program_source(self->core->queue->device, program, &source))) {
    launch = Py_BuildValue("(sLiNN)", program->entry, (long long)kernel->groups, kernel->group_size,
                           defines_of(program), shared_text(self->sources, source.data));
  }
  clb_text_free(&source);
  return launch;
}

static void observe(void *context, const clb_kernel *kernel) {
  observer *self = context;
  if (!self->launches) return;
  clbpy_take_gil();
  clbpy_append(&self->launches, describe_launch(self, kernel));
  clbpy_drop_gil();
}

static PyObject *report(const clb_call *core, PyObject *launches) {
  const clb_choice *choice = &core->served;
  const clb_family *family = choice->family;
  return Py_BuildValue("(zNzLO)", family ? family->name : NULL,
                       family ? clbpy_parameters_object(family, &choice->parameters) : PyDict_New(),
                       family ? clb_source_name(choice->source) : NULL,
                       (long long)core->peak_workspace_bytes, launches);
}

PyObject *clbpy_explain(clbpy_routine *routine, clbpy_arguments arguments) {
  clb_call core = {.mode = CLB_PLAN, .observe = observe};
  observer observer = {&core, PyList_New(0), PyDict_New()};
  core.observer = &observer;
  PyObject *done =
      observer.launches && observer.sources ? clbpy_call_routine(routine, arguments, &core) : NULL;
  PyObject *result = done && observer.launches ? report(&core, observer.launches) : NULL;
  Py_XDECREF(done);
  Py_XDECREF(observer.launches);
  Py_XDECREF(observer.sources);
  return result;
}
