#pragma once

#include <fmt/core.h>

#include <utility>

#include "faltung/error.hpp"

namespace faltung {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(kind, fmt::format(message, std::forward<Args>(args)...));
}

/// Refuses bad input.
template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> message, Args&&... args) {
  fail(ErrorKind::invalid_argument, message, std::forward<Args>(args)...);
}

}  // namespace faltung
