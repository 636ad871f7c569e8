#pragma once

#include <optional>
#include <string>

#include "reference/convolution.hpp"

namespace faltung::reference {

/// Results from random data must also have a relative L2 error under 3e-6.
enum class Data { any, random };

/// How `out`, a view of host memory, breaks the L2 bound or one of the three rules, or nothing if it keeps
/// them. Each output is within its own window's bound, is zero where all its products are, and has a sign
/// that one of them has. Non-finite outputs must be exactly the expected ones. The bounds hold before the
/// cast to the result's type, so each output counts with the least error of any value that is cast to it.
[[nodiscard]] std::optional<std::string> violation(const ConstView& out, const Expectation& expected,
                                                   Data data = Data::any);

}  // namespace faltung::reference
