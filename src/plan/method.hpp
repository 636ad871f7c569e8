#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// Why something cannot serve, as a clause such as "the device has no texture unit".
using Objection = std::optional<std::string>;

/// One method on one kind of device.
template <class Problem, class Executor>
struct SolverOf {
  Objection (*objection)(const Problem&, const Device&);  ///< May be null.
  std::vector<Recipe> (*recipes)(const Problem&, const Device&);
  std::unique_ptr<Executor> (*build)(const Problem&, const Parameters&, const Device&);
};

/// A row of an operation's table of methods.
template <class Solver>
struct MethodOf {
  std::string_view name;
  Solver (*on_cpu)();  ///< Null where there is none.
  Solver (*on_gpu)();
  bool (*is_automatic)(const Device&) = nullptr;  ///< Whether "auto" may take it. Null if it always may.

  [[nodiscard]] auto on(const Device& device) const {
    return device.memory == Memory::host ? on_cpu : on_gpu;
  }
};

/// A string as a template's argument. A solver's file defines `solver<"name">`, and so needs no header.
template <std::size_t size>
struct MethodName {
  constexpr MethodName(const char (&text)[size]) { std::copy_n(text, size, letters); }
  char letters[size]{};
};

}  // namespace faltung
