#pragma once

/// Checks what C hands over, and turns it into the C++ interface's types.

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "c_api/guard.hpp"
#include "faltung/array.h"
#include "faltung/array.hpp"
#include "faltung/device.h"
#include "faltung/device.hpp"
#include "faltung/view.h"

struct faltung_array {
  faltung::Array array;
};

namespace faltung::c_api {

void require_constant(int value, int first, int last, std::string_view name);
/// The limit keeps an uninitialised count from being followed far into memory.
void require_list(const void* values, std::int64_t count, std::string_view name, std::int64_t longest = 64);
void copy_options(const void* given, void* options, std::size_t size);

/// The C constants count from 0 to `last` in the order of `Enum`.
template <class Enum>
[[nodiscard]] Enum to_enum(int value, int last, std::string_view name) {
  require_constant(value, 0, last, name);
  return static_cast<Enum>(value);
}

template <class T>
[[nodiscard]] std::optional<T> to_optional(const T* value) {
  return value == nullptr ? std::nullopt : std::optional(*value);
}

template <class T>
[[nodiscard]] std::vector<T> to_list(const T* values, std::int64_t count, std::string_view name) {
  require_list(values, count, name);
  return std::vector<T>(values, values + count);
}

/// A list among options, where a forgotten count must not pass for the default.
template <class T>
[[nodiscard]] std::vector<T> to_option_list(const T* values, std::int64_t count, std::string_view name) {
  if (values != nullptr && count == 0) reject("{0} is set, but {0}_count is 0; set both or neither", name);
  return to_list(values, count, name);
}

/// The caller's options, which may come from an older or a newer header. What they lack is zero.
template <class Options>
[[nodiscard]] Options read_options(const Options* given) {
  Options options{};
  if (given != nullptr) copy_options(given, &options, sizeof options);
  return options;
}

[[nodiscard]] ElementType to_type(faltung_element_type type, std::string_view name = "the element type");
[[nodiscard]] std::optional<ElementType> to_dtype(faltung_element_type dtype);
[[nodiscard]] faltung_element_type from_type(ElementType type);

/// Messages start with `name`.
[[nodiscard]] View to_view(const faltung_view& view, std::string_view name);
[[nodiscard]] Stream to_stream(const faltung_stream* stream);

/// Empty for a null function.
[[nodiscard]] std::function<bool(double)> to_callback(int (*on_progress)(double, void*), void* context);

}  // namespace faltung::c_api
