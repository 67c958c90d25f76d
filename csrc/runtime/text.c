#include "runtime/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void clb_text_add(clb_text *text, const char *format, ...) {
  if (text->failed) return;
  va_list arguments;
  va_start(arguments, format);
  const int added = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);

  char *grown = added < 0 ? NULL : realloc(text->data, text->length + (size_t)added + 1);
  if (!grown) {
    text->failed = true;
    return;
  }
  va_start(arguments, format);
  (void)vsnprintf(grown + text->length, (size_t)added + 1, format, arguments);
  va_end(arguments);
  text->data = grown;
  text->length += (size_t)added;
}

clb_status clb_text_status(const clb_text *text) {
  return text->failed ? clb_no_host_memory() : CLB_OK;
}

void clb_text_free(clb_text *text) {
  free(text->data);
  *text = (clb_text){0};
}

// Not tolower(), whose answer depends on the locale.
static int lower(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool clb_same_name(const char *a, const char *b) {
  for (;; a++, b++) {
    while (*a == '_') a++;
    while (*b == '_') b++;
    if (lower(*a) != lower(*b)) return false;
    if (!*a) return true;
  }
}

bool clb_contains(const char *text, const char *part) {
  for (;; text++) {
    size_t matched = 0;
    while (part[matched] && lower(text[matched]) == lower(part[matched])) matched++;
    if (!part[matched]) return true;
    if (!*text) return false;
  }
}

uint64_t clb_hash(uint64_t hash, const void *data, size_t size) {
  const unsigned char *bytes = data;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 0x100000001b3U;
  return hash;
}
