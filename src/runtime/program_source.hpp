#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "faltung/element_type.hpp"

namespace faltung {

/// The file of one kernel, such as "convolve/direct" for kernels/convolve/direct.cl, with its constants.
struct ProgramSource {
  std::string entry;
  std::int64_t threads = 0;  ///< In a group.
  std::int64_t shared_bytes = 0;
  /// How many groups should fit one compute unit at once, which caps the registers of a thread.
  std::int64_t resident_groups = 1;
  std::map<std::string, std::int64_t> integers = {};
  /// `{"INPUT", uint16}` defines INPUT_TYPE, its storage type, and the facts INPUT_IS_HALF and so on.
  std::map<std::string, ElementType> types = {};
  /// A file that goes before the entry, such as "mersenne/parts/wide_m61.cl", where the entry serves several.
  std::string prelude = {};
  /// The kernel begins with `await_earlier_kernel`, so a device may start it before that one has ended.
  bool may_start_early = false;

  auto operator<=>(const ProgramSource&) const = default;
};

/// The kernel's name in the compiled program, where profilers show it.
[[nodiscard]] inline std::string kernel_name(const ProgramSource& source) {
  std::string name = "faltung_" + source.entry;
  std::ranges::replace(name, '/', '_');
  return name;
}

/// The constants, the dialect header and the entry file, with every `#include` expanded.
[[nodiscard]] std::string expand(const ProgramSource& source);

}  // namespace faltung
