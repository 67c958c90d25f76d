// The user's saved rows: adding, moving and forgetting them. clblast.tune wraps these.
#include "python/tuning/question.h"

#include "database/saving.h"
#include "database/store.h"

static clb_status save_line(const clb_device *device, const char *line, char path[CLB_PATH_SIZE]) {
  clb_row row;
  CLB_TRY(clb_row_parse(clb_span_of(line), &row));
  return clb_save_rows(device, &row, 1, path);
}

static PyObject *save_row(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *device_object = NULL;
  const char *line = NULL;
  clb_device *device = NULL;
  char path[CLB_PATH_SIZE];
  if (!PyArg_ParseTuple(arguments, "Os", &device_object, &line) ||
      !clbpy_read_device(device_object, &device) || !CLBPY_CORE(save_line(device, line, path))) {
    return NULL;
  }
  return PyUnicode_DecodeFSDefault(path);
}

static clb_status find_device_of(const char *source, const clb_table *table, clb_device **device) {
  clb_device *const *devices = NULL;
  int count = 0;
  CLB_TRY(clb_devices(&devices, &count));
  for (int i = 0; i < count; i++) {
    *device = devices[i];
    if (clb_table_is_of(table, *device)) return CLB_OK;
  }
  return clb_fail(CLB_BAD_VALUE,
                  "%s is for the device '%s', which this machine lacks; name one with --device",
                  source, table->heading.device);
}

static clb_status import_file(const char *source, clb_device *device, int *count,
                              char path[CLB_PATH_SIZE]) {
  clb_table table;
  if (clb_table_load(source, &table) != CLB_OK) return CLB_BAD_VALUE;
  *count = table.row_count;
  clb_status status = *count > 0 ? CLB_OK : clb_fail(CLB_BAD_VALUE, "%s has no rows", source);
  if (status == CLB_OK && !device) status = find_device_of(source, &table, &device);
  if (status == CLB_OK) status = clb_save_rows(device, table.rows, table.row_count, path);
  free(table.rows);
  return status;
}

// Without a device, the file's heading finds one. Returns the rows' count, and where they went.
static PyObject *import_rows(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *source = NULL;
  PyObject *device_object = NULL;
  clb_device *device = NULL;
  int count = 0;
  char path[CLB_PATH_SIZE];
  if (!PyArg_ParseTuple(arguments, "yO", &source, &device_object) ||
      (clbpy_is_given(device_object) && !clbpy_read_device(device_object, &device)) ||
      !CLBPY_CORE(import_file(source, device, &count, path))) {
    return NULL;
  }
  return Py_BuildValue("(iN)", count, PyUnicode_DecodeFSDefault(path));
}

static void list_row(void *text, const clb_row *row, const char *path) {
  clb_text_add(text, "%c%s%c", '\0', path, '\0');
  clb_row_print(text, row);
}

static clb_status list_rows(const clb_device *device, clb_text *text) {
  clb_heading_print(text, device);
  clb_visit_saved_rows(device, list_row, text);
  return clb_text_status(text);
}

// Returns a file's heading, and then each row's path and line, with zeros between them all.
static PyObject *saved_rows(PyObject *Py_UNUSED(module), PyObject *device_object) {
  clb_device *device = NULL;
  clb_text text = {0};
  const bool ok = clbpy_read_device(device_object, &device) && CLBPY_CORE(list_rows(device, &text));
  PyObject *result = ok ? PyBytes_FromStringAndSize(text.data, (Py_ssize_t)text.length) : NULL;
  clb_text_free(&text);
  return result;
}

static PyObject *own_file(PyObject *Py_UNUSED(module), PyObject *device_object) {
  clb_device *device = NULL;
  char path[CLB_PATH_SIZE];
  const bool ok =
      clbpy_read_device(device_object, &device) && clbpy_check(clb_own_file(device, path));
  return ok ? PyUnicode_DecodeFSDefault(path) : NULL;
}

static PyObject *save_file(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *path = NULL;
  const char *data = NULL;
  Py_ssize_t size = 0;
  const bool ok = PyArg_ParseTuple(arguments, "yy#", &path, &data, &size) &&
                  CLBPY_CORE(clb_file_save(path, data, (size_t)size));
  return ok ? Py_NewRef(Py_None) : NULL;
}

typedef struct {
  const char *kernels;  // their names, each between spaces
  const char *dtype;    // NULL for any
  int count;
} selection;

static bool selects(void *context, const clb_row *row) {
  selection *chosen = context;
  char word[CLB_NAME_SIZE];
  PyOS_snprintf(word, sizeof word, " %s ", row->family->name);
  const bool is_selected =
      strstr(chosen->kernels, word) &&
      (!chosen->dtype || clb_same_name(chosen->dtype, clb_dtype_name(row->dtype)));
  chosen->count += is_selected;
  return is_selected;
}

// Returns how many went.
static PyObject *drop_rows(PyObject *Py_UNUSED(module), PyObject *arguments) {
  PyObject *device_object = NULL;
  clb_device *device = NULL;
  selection chosen = {0};
  if (!PyArg_ParseTuple(arguments, "Osz", &device_object, &chosen.kernels, &chosen.dtype) ||
      !clbpy_read_device(device_object, &device) ||
      !CLBPY_CORE(clb_drop_rows(device, selects, &chosen))) {
    return NULL;
  }
  return PyLong_FromLong(chosen.count);
}

static PyMethodDef functions[] = {
    {"_save_row", save_row, METH_VARARGS, NULL},
    {"_import_rows", import_rows, METH_VARARGS, NULL},
    {"_saved_rows", saved_rows, METH_O, NULL},
    {"_own_file", own_file, METH_O, NULL},
    {"_save_file", save_file, METH_VARARGS, NULL},
    {"_drop_rows", drop_rows, METH_VARARGS, NULL},
    {0},
};

bool clbpy_add_saved_rows(PyObject *module) {
  return PyModule_AddFunctions(module, functions) == 0;
}
