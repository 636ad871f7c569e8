#pragma once

/// Every C function does its work through one of these, so that no exception leaves it.

#include <string_view>

#include "core/fail.hpp"
#include "faltung/error.h"

namespace faltung::c_api {

/// Keeps the message of the exception being handled for `faltung_error_message`, and gives its code.
faltung_status record_current_exception() noexcept;

template <class Work>
faltung_status guarded(const Work& work) noexcept {
  try {
    work();
    return FALTUNG_OK;
  } catch (...) {
    return record_current_exception();
  }
}

/// What `work` returns, or null or 0 if it fails.
template <class Work>
auto value_or_zero(const Work& work) noexcept {
  decltype(work()) value{};
  guarded([&] { value = work(); });
  return value;
}

template <class T>
T* non_null(T* pointer, std::string_view name) {
  if (pointer == nullptr) reject("the argument '{}' is a null pointer", name);
  return pointer;
}

/// Stores what `work` returns in the argument called `name`, or null or 0 if it fails.
template <class T, class Work>
faltung_status store(T* result, std::string_view name, const Work& work) noexcept {
  return guarded([&] {
    *non_null(result, name) = T{};
    *result = work();
  });
}

/// Wraps what `work` returns in a new handle, which the caller destroys.
template <class Handle, class Work>
faltung_status create(Handle** result, std::string_view name, const Work& work) {
  return store(result, name, [&] { return new Handle{work()}; });
}

}  // namespace faltung::c_api
