#pragma once

#include <optional>
#include <string>

#include "reference/convolution.hpp"

namespace faltung::reference {

/// Results from random data must also have a relative L2 error under 3e-6.
enum class Data { any, random };

/// How `out`, a view of host memory, breaks the error bound, or nothing if it keeps it. Non-finite outputs
/// must be exactly the expected ones. The bound holds before the cast to the result's type, so each output
/// counts with the least error of any value that is cast to it.
[[nodiscard]] std::optional<std::string> violation(const ConstView& out, const Expectation& expected,
                                                   Data data = Data::any);

}  // namespace faltung::reference
