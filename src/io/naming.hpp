#pragma once

#include <new>
#include <string_view>

#include "core/fail.hpp"

namespace faltung::io {

/// Runs `work`, and puts `name` in front of the message of any error.
template <class Work>
auto naming(std::string_view name, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", name, error.what());
  } catch (const std::bad_alloc&) {
    fail(ErrorKind::out_of_memory, "{}: out of host memory", name);
  }
}

}  // namespace faltung::io
