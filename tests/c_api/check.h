#ifndef FALTUNG_TESTS_CHECK_H
#define FALTUNG_TESTS_CHECK_H

/// Assertions for the tests that are written in C. The first that fails ends the program.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faltung/faltung.h"

static inline void check(int holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\nThe last message was: %s\n", file, line, text, faltung_error_message());
  exit(EXIT_FAILURE);
}

static inline int same_text(const char* actual, const char* expected) {
  return actual != NULL && strcmp(actual, expected) == 0;
}

static inline int message_has(const char* words) {
  return strstr(faltung_error_message(), words) != NULL && strchr(faltung_error_message(), '\n') == NULL;
}

static inline int all_near(const float* actual, const float* expected, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    if (!(fabsf(actual[index] - expected[index]) <= 1e-5F)) return 0;
  }
  return 1;
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) check((call) == FALTUNG_OK, #call, __FILE__, __LINE__)
#define CHECK_FAILS(call, status, words) \
  check((call) == (status) && message_has(words), #call " fails with " #words, __FILE__, __LINE__)
#define CHECK_REFUSED(call, words) CHECK_FAILS(call, FALTUNG_ERROR_INVALID_ARGUMENT, words)

#define FLOATS(...) ((float[]){__VA_ARGS__})
#define SHAPE(...) \
  sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]) { __VA_ARGS__ }
#define CHECK_FLOATS(actual, ...)                                                          \
  check(all_near(actual, FLOATS(__VA_ARGS__), sizeof FLOATS(__VA_ARGS__) / sizeof(float)), \
        #actual " is " #__VA_ARGS__, __FILE__, __LINE__)

#endif
