// The core's reader of rows and their files, with which clblast._saved_rows edits them.
#include "python/tuning/question.h"

#include "database/memo.h"
#include "database/store.h"

// Takes a line with no comment.
static PyObject *parse_row(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *line = NULL;
  clb_row row;
  const bool ok = PyArg_ParseTuple(arguments, "y", &line) &&
                  clbpy_check(clb_row_parse(clb_span_of(line), &row));
  return ok ? clbpy_row_object(&row) : NULL;
}

// Frees the table's rows.
static PyObject *take_rows(bool ok, clb_table *table) {
  PyObject *rows = ok ? PyList_New(0) : NULL;
  for (int i = 0; rows && i < table->row_count; i++)
    clbpy_append(&rows, clbpy_row_object(&table->rows[i]));
  free(table->rows);
  return rows;
}

// Returns the device that the heading names, whether that is the given one, and the rows.
static PyObject *read_table(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *path = NULL;
  PyObject *device_object = NULL;
  clb_device *device = NULL;
  int warns = 0;
  clb_table table = {0};
  if (!PyArg_ParseTuple(arguments, "yOp", &path, &device_object, &warns) ||
      !clbpy_read_device(device_object, &device)) {
    return NULL;
  }
  PyObject *rows = take_rows(CLBPY_CORE(clb_table_load(path, warns, &table)), &table);
  const clb_heading own = clb_heading_of(device);
  const bool is_own = clb_heading_match(&table.heading, &own) == CLB_FROM_DEVICE;
  return Py_BuildValue("(sON)", table.heading.device, is_own ? Py_True : Py_False, rows);
}

typedef struct {
  clb_table table;
  clb_text paths;
  clb_status status;
} listing;

// Copies, since no Python object may be made under the database's lock.
static void list_row(void *context, const clb_row *row, clb_source source, const char *path) {
  listing *list = context;
  if (source != CLB_FROM_SAVED || list->status != CLB_OK) return;
  clb_text_add(&list->paths, "%s%c", path, '\0');
  list->status = clb_table_add(&list->table, row);
}

static clb_status list_rows(const clb_device *device, listing *list) {
  clb_lock(&clb_database_lock);
  clb_store_visit(device, list_row, list);
  clb_unlock(&clb_database_lock);
  return list->status == CLB_OK ? clb_text_status(&list->paths) : list->status;
}

// Returns the rows' paths, with a zero after each, and the rows.
static PyObject *saved_rows(PyObject *Py_UNUSED(module), PyObject *device_object) {
  clb_device *device = NULL;
  listing list = {0};
  const bool ok = clbpy_read_device(device_object, &device) && CLBPY_CORE(list_rows(device, &list));
  PyObject *result = Py_BuildValue("(y#N)", list.paths.data ? list.paths.data : "",
                                   (Py_ssize_t)list.paths.length, take_rows(ok, &list.table));
  clb_text_free(&list.paths);
  return result;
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
    {"_parse_row", parse_row, METH_VARARGS, NULL},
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
