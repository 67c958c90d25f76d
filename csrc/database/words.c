#include "database/words.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DIGITS = 18 };  // fewer than overflow an int64_t

static const char digits[] = "0123456789";

static bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

clb_span clb_span_of(const char *text) {
  return (clb_span){text, text + strlen(text)};
}

static clb_span trim(clb_span span) {
  while (span.start < span.end && is_space(span.start[0])) span.start++;
  return span;
}

bool clb_span_is_blank(clb_span span) {
  return trim(span).start == span.end;
}

static bool take_character(clb_span *text, char c) {
  const bool found = text->start < text->end && *text->start == c;
  text->start += found;
  return found;
}

clb_span clb_take_line(clb_span *text) {
  const char *start = text->start;
  while (text->start < text->end && *text->start != '\r' && *text->start != '\n') text->start++;
  take_character(text, '\r');
  take_character(text, '\n');
  return (clb_span){start, text->start};
}

clb_span clb_take_until(clb_span *text, char separator) {
  const char *found = memchr(text->start, separator, text->end - text->start);
  const clb_span taken = {text->start, found != NULL ? found : text->end};
  text->start = taken.end;
  take_character(text, separator);
  return taken;
}

void clb_take_word(clb_span *text, char word[CLB_WORD_SIZE]) {
  *text = trim(*text);
  int length = 0;
  for (; text->start < text->end && !is_space(*text->start) && *text->start != '='; text->start++) {
    if (length < CLB_WORD_SIZE - 1) word[length++] = *text->start;
  }
  word[length] = '\0';
  *text = trim(*text);
}

clb_status clb_take_pair(clb_span *text, char name[CLB_WORD_SIZE], char value[CLB_WORD_SIZE]) {
  clb_take_word(text, name);
  const bool has_value = take_character(text, '=');
  clb_take_word(text, value);
  return has_value ? CLB_OK : clb_fail(CLB_BAD_VALUE, "'%s' is not of the form name=value", name);
}

clb_status clb_read_integer(const char *name, const char *word, int64_t *value) {
  const size_t length = strspn(word, digits);
  if (length == 0 || length > MAX_DIGITS || word[length] != '\0') {
    return clb_fail(CLB_BAD_VALUE, "%s is '%s', but must be a whole number", name, word);
  }
  *value = strtoll(word, NULL, 10);
  return CLB_OK;
}

clb_status clb_read_decimal(const char *name, const char *word, double *value) {
  const size_t whole = strspn(word, digits);
  const char *end = word[whole] == '.' ? word + whole + 1 : word + whole;
  end += strspn(end, digits);
  if (whole == 0 || *end != '\0') {
    return clb_fail(CLB_BAD_VALUE, "%s is '%s', but must be a number such as 12.5", name, word);
  }
  double all_digits = 0;
  double scale = 1;
  for (const char *c = word; c < end; c++) {
    if (*c != '.') all_digits = all_digits * 10 + (*c - '0');
    if (c > word + whole) scale *= 10;
  }
  *value = all_digits / scale;
  return CLB_OK;
}

void clb_slug(clb_span text, char *slug, int size) {
  int length = 0;
  bool after_gap = false;
  for (const char *at = text.start; at < text.end && length < size - 2; at++) {
    const int c = *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at;
    const bool kept = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
    if (kept && after_gap && length > 0) slug[length++] = '-';
    if (kept) slug[length++] = (char)c;
    after_gap = !kept;
  }
  slug[length] = '\0';
}
