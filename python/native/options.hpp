#pragma once

/// Options arrive as the named tuples of faltung/_options.py, whose members have the right types already.

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "bindings.hpp"
#include "core/fail.hpp"

namespace faltung::python {

template <class T>
void read(nb::handle options, const char* name, T& value) {
  value = nb::cast<T>(options.attr(name));
}

/// `choices` name the enumerators in their order, from `first` on.
template <class Enum>
Enum parse_choice(const char* name, nb::handle given, std::initializer_list<std::string_view> choices,
                  Enum first = {}) {
  const auto text = nb::cast<std::string>(given);
  const auto* const found = std::ranges::find(choices, text);
  if (found == choices.end())
    reject("unknown {} '{}'; expected one of {}", name, text, fmt::join(choices, ", "));
  return static_cast<Enum>(static_cast<int>(first) + (found - choices.begin()));
}

template <class Enum>
void read(nb::handle options, const char* name, Enum& value, std::initializer_list<std::string_view> choices,
          Enum first = {}) {
  value = parse_choice(name, options.attr(name), choices, first);
}

template <class Options>
void read_planning(nb::handle given, Options& options) {
  read(given, "method", options.method);
  read(given, "device", options.device);
  read(given, "effort", options.effort, {"estimate", "measure"});
  read(given, "expected_runs", options.expected_runs);
}

}  // namespace faltung::python
