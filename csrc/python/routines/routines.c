// Makes the module's functions from the lists of routines, finds a routine for explain, and shows
// their statements to Python.
#include "python/routines/call.h"

static const struct {
  const char *section;  // of docs/routines.md
  clbpy_routine *const *routines;
} lists[] = {
    {"Level 1", clbpy_level1_routines}, {"Level 1", clbpy_givens_routines},
    {"Level 2", clbpy_level2_routines}, {"Level 3", clbpy_level3_routines},
    {"Extras", clbpy_extra_routines},   {"Extras", clbpy_image_routines},
};

// NULL after the last.
static clbpy_routine *routine_at(int index) {
  for (int i = 0; i < CLB_COUNT(lists); i++) {
    for (clbpy_routine *const *routine = lists[i].routines; *routine; routine++) {
      if (index-- == 0) return *routine;
    }
  }
  return NULL;
}

// A function's `self` holds its routine. It is a module, since only a module's functions print and
// pickle as plain ones.
static PyModuleDef holder_definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "clblast._core",
    .m_size = sizeof(clbpy_routine *),
};

static PyObject *call_held(PyObject *holder, PyObject *const *values, Py_ssize_t count,
                           PyObject *keywords) {
  clbpy_routine **routine = PyModule_GetState(holder);
  clb_call core = {0};
  return clbpy_call_routine(*routine, (clbpy_arguments){values, count, keywords}, &core);
}

static bool add_routine(PyObject *module, clbpy_routine *routine) {
  const char *name = routine->signature.function;
  routine->method =
      (PyMethodDef){name, CLBPY_FUNCTION(call_held), METH_FASTCALL | METH_KEYWORDS, routine->doc};
  PyObject *holder = PyModule_Create(&holder_definition);
  if (!holder) return false;
  *(clbpy_routine **)PyModule_GetState(holder) = routine;
  PyObject *home = PyModule_GetNameObject(module);
  PyObject *function = home ? PyCFunction_NewEx(&routine->method, holder, home) : NULL;
  const bool ok = PyModule_AddObjectRef(module, name, function) == 0;
  Py_XDECREF(function);
  Py_XDECREF(home);
  Py_DECREF(holder);
  return ok;
}

static PyObject *refuse_routine(const char *name) {
  clb_guess guess = {.typed = name};
  clb_text known = {0};
  for (int i = 0; routine_at(i); i++) {
    clb_guess_offer(&guess, routine_at(i)->signature.function);
    clb_text_add(&known, ", %s", routine_at(i)->signature.function);
  }
  if (guess.nearest) {
    PyErr_Format(PyExc_ValueError, "unknown routine '%.100s'. Did you mean '%s'?", name,
                 guess.nearest);
  } else if (clbpy_check(clb_text_status(&known))) {
    PyErr_Format(PyExc_ValueError, "routine is '%.100s', but must be one of%s", name,
                 known.data + 1);
  }
  clb_text_free(&known);
  return NULL;
}

// _plan(name, *arguments, **options), for explain.
static PyObject *plan(PyObject *Py_UNUSED(module), PyObject *const *values, Py_ssize_t count,
                      PyObject *keywords) {
  const char *name = NULL;
  if (!clbpy_read_text(count > 0 ? values[0] : Py_None, "routine", &name)) return NULL;
  for (int i = 0; routine_at(i); i++) {
    if (!clb_same_name(name, routine_at(i)->signature.function)) continue;
    return clbpy_explain(routine_at(i), (clbpy_arguments){values + 1, count - 1, keywords});
  }
  return refuse_routine(name);
}

static const char *what_it_returns(const clbpy_routine *routine) {
  const unsigned traits = routine->traits;
  if (routine->returns) return routine->returns;
  if (traits & CLBPY_INDEX_RESULT) return "index";
  if (traits & CLBPY_SCALAR_RESULT) return traits & CLBPY_REAL_RESULT ? "real" : "number";
  return traits & CLBPY_UPDATES_PAIR ? "pair" : "output";
}

// _routines(): the fields of a clblast._routines.Routine for each.
static PyObject *statements(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
  PyObject *found = PyList_New(0);
  for (int i = 0; i < CLB_COUNT(lists); i++) {
    for (clbpy_routine *const *each = lists[i].routines; found && *each; each++) {
      const clbpy_routine *routine = *each;
      clbpy_append(&found, Py_BuildValue("(ssszN)", routine->signature.function, lists[i].section,
                                         what_it_returns(routine), routine->tuned_as,
                                         PyBool_FromLong(routine->traits & CLBPY_SQUARES)));
    }
  }
  return found;
}

static PyMethodDef functions[] = {
    {"_routines", statements, METH_NOARGS, NULL},
    {"_plan", CLBPY_FUNCTION(plan), METH_FASTCALL | METH_KEYWORDS, NULL},
    {0},
};

bool clbpy_add_routines(PyObject *module) {
  for (int i = 0; routine_at(i); i++) {
    if (!add_routine(module, routine_at(i))) return false;
  }
  return PyModule_AddFunctions(module, functions) == 0;
}
