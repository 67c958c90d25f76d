#include "runtime/program/ptx.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/system/integers.h"
#include "runtime/system/opencl.h"

#define TARGET ".target sm_90"
#define VERSION ".version "

// Before 8.5, tensormap.replace counts strides in another unit, so copies would run out of bounds.
enum { LEAST_VERSION = 805 };

static int64_t version_of(const char *ptx) {
  const char *version = strstr(ptx, VERSION);
  if (!version) return 0;
  char *dot = NULL;
  const long major = strtol(version + strlen(VERSION), &dot, 10);
  const long minor = *dot == '.' ? strtol(dot + 1, NULL, 10) : 0;
  return 100 * clb_clamp(major, 0, 99) + clb_clamp(minor, 0, 99);
}

static void add_span(clb_text *text, const char *start, const char *end) {
  clb_text_add(text, "%.*s", (int)(end - start), start);
}

// Copies from `at` up to the body of the program's one kernel, then each marked directive.
static const char *hoist_directives(clb_text *text, const char *at) {
  const char *entry = strstr(at, ".entry");
  const char *body = entry ? strchr(entry, '{') : NULL;
  if (!body) return at;
  add_span(text, at, body);
  for (const char *directive = body; (directive = strstr(directive, CLB_PTX_DIRECTIVE));) {
    directive += strlen(CLB_PTX_DIRECTIVE);
    add_span(text, directive, directive + strcspn(directive, "\n"));
    clb_text_add(text, "\n");
  }
  return body;
}

clb_status clb_ptx_rewrite(const char *ptx, clb_text *rewritten) {
  const char *at = strstr(ptx, TARGET);
  if (!at) return clb_fail(CL_INVALID_BINARY, "the driver's binary is not PTX text for sm_90");
  if (version_of(ptx) < LEAST_VERSION) {
    return clb_fail(CL_INVALID_BINARY, "the driver is too old: it must know PTX 8.5 (release 555)");
  }
  at += strlen(TARGET);
  add_span(rewritten, ptx, at);
  if (*at != 'a') clb_text_add(rewritten, "a");

  at = hoist_directives(rewritten, at);
  for (const char *marker = NULL; (marker = strstr(at, CLB_PTX_INSTRUCTION));) {
    add_span(rewritten, at, marker);
    at = marker + strlen(CLB_PTX_INSTRUCTION);
  }
  clb_text_add(rewritten, "%s", at);
  return clb_text_status(rewritten);
}
