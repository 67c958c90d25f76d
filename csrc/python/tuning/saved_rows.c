// The core's reader of rows and their files, with which clblast._saved_rows edits them.
#include "python/tuning/question.h"

#include "database/memo.h"
#include "database/store.h"

// Frees the text.
static PyObject *bytes_of(bool ok, clb_text *text) {
  PyObject *bytes = ok && clbpy_check(clb_text_status(text))
                        ? PyBytes_FromStringAndSize(text->data, (Py_ssize_t)text->length)
                        : NULL;
  clb_text_free(text);
  return bytes;
}

// Takes a line with no comment, and returns its row as the library writes it.
static PyObject *normal_row(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *line = NULL;
  clb_row row;
  clb_text text = {0};
  const bool ok = PyArg_ParseTuple(arguments, "y", &line) &&
                  clbpy_check(clb_row_parse(clb_span_of(line), &row));
  if (ok) clb_row_print(&text, &row);
  return bytes_of(ok, &text);
}

// Returns the device that the heading names, whether that is the given one, and the rows.
static PyObject *read_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *path = NULL;
  PyObject *device_object = NULL;
  clb_device *device = NULL;
  int warns = 0;
  clb_table table = {0};
  clb_text rows = {0};
  if (!PyArg_ParseTuple(arguments, "yOp", &path, &device_object, &warns) ||
      !clbpy_read_device(device_object, &device)) {
    return NULL;
  }
  const bool ok = CLBPY_CORE(clb_table_load(path, warns, &table));
  for (int i = 0; ok && i < table.row_count; i++) clb_row_print(&rows, &table.rows[i]);
  free(table.rows);
  const clb_heading own = clb_heading_of(device);
  const bool is_own = clb_heading_match(&table.heading, &own) == CLB_FROM_DEVICE;
  return Py_BuildValue("(sON)", table.heading.device, is_own ? Py_True : Py_False,
                       bytes_of(ok, &rows));
}

static void list_row(void *text, const clb_row *row, clb_source source, const char *path) {
  if (source != CLB_FROM_SAVED) return;
  clb_text_add(text, "%c%s%c", '\0', path, '\0');
  clb_row_print(text, row);
}

static clb_status list_rows(const clb_device *device, clb_text *text) {
  clb_lock(&clb_database_lock);
  clb_store_visit(device, list_row, text);
  clb_unlock(&clb_database_lock);
  return CLB_OK;
}

// Returns each row's path and line, with a zero before each.
static PyObject *saved_rows(PyObject *Py_UNUSED(module), PyObject *device_object) {
  clb_device *device = NULL;
  clb_text text = {0};
  const bool ok = clbpy_read_device(device_object, &device) && CLBPY_CORE(list_rows(device, &text));
  return bytes_of(ok, &text);
}

static PyObject *own_file(PyObject *Py_UNUSED(module), PyObject *device_object) {
  clb_device *device = NULL;
  char path[CLB_PATH_SIZE];
  const bool ok =
      clbpy_read_device(device_object, &device) && clbpy_check(clb_own_file(device, path));
  return ok ? PyUnicode_DecodeFSDefault(path) : NULL;
}

static PyObject *reload_rows(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
  return CLBPY_CORE((clb_choices_forget(false), CLB_OK)) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef functions[] = {
    {"_normal_row", normal_row, METH_VARARGS, NULL},
    {"_read_table", read_table, METH_VARARGS, NULL},
    {"_saved_rows", saved_rows, METH_O, NULL},
    {"_own_file", own_file, METH_O, NULL},
    {"_reload_rows", reload_rows, METH_NOARGS, NULL},
    {0},
};

bool clbpy_add_saved_rows(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0 &&
         PyModule_AddIntConstant(module, "_TABLE_FORMAT", CLB_TABLE_FORMAT) == 0 &&
         PyModule_AddIntConstant(module, "_MAX_TABLE_BYTES", CLB_MAX_TABLE_BYTES) == 0;
}
