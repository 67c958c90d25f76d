// Reading lines, words and numbers, alike in every locale.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/system/status.h"

// The characters from `start` up to `end`. Taking from a span moves its start.
typedef struct {
  const char *start, *end;
} clb_span;

enum { CLB_WORD_SIZE = 64 };

clb_span clb_span_of(const char *text);
bool clb_span_is_blank(clb_span span);

// Takes a line with its ending, which may be LF, CRLF or CR.
clb_span clb_take_line(clb_span *text);
// Takes all before the separator, or all there is, and drops the separator.
clb_span clb_take_until(clb_span *text, char separator);
// Takes the next word, which is empty if there is none. One that is too long is cut short.
void clb_take_word(clb_span *text, char word[CLB_WORD_SIZE]);
// Takes "name=value".
clb_status clb_take_pair(clb_span *text, char name[CLB_WORD_SIZE], char value[CLB_WORD_SIZE]);

// Neither takes a sign or an exponent. `name` is for the error.
clb_status clb_read_integer(const char *name, const char *word, int64_t *value);
clb_status clb_read_decimal(const char *name, const char *word, double *value);

// Keeps the letters and digits, in lower case, and puts one hyphen between their runs. Device
// names are compared, and files are named, in this form. `slug` has room for `size` bytes.
void clb_slug(clb_span text, char *slug, int size);
