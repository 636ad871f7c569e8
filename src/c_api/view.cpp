#include "faltung/view.h"

#include "c_api/arguments.hpp"

using namespace faltung;
using namespace faltung::c_api;

int64_t faltung_size_of(faltung_element_type type) {
  return value_or_zero([&] { return size_of(to_type(type)); });
}

const char* faltung_name_of(faltung_element_type type) {
  // The names are string literals, so they are terminated.
  return value_or_zero([&] { return name_of(to_type(type)).data(); });
}

faltung_status faltung_parse_element_type(const char* name, faltung_element_type* type) {
  return store(type, "type", [&] { return from_type(parse_element_type(non_null(name, "name"))); });
}

faltung_view faltung_host_view(const void* first, faltung_element_type type, int64_t rank,
                               const int64_t* shape) {
  return {.base = const_cast<void*>(first),
          .offset = 0,
          .shape = shape,
          .strides = nullptr,
          .rank = rank,
          .type = type,
          .memory = FALTUNG_MEMORY_HOST};
}

int64_t faltung_view_size(faltung_view view) {
  return value_or_zero([&] { return to_view(view, "view").size(); });
}
