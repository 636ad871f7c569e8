#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "faltung/error.hpp"
#include "reference/error_bound.hpp"

namespace faltung::test {

/// Whether `out`, on any device, keeps the L2 bound and the three rules of accuracy.
[[nodiscard]] testing::AssertionResult within_bound(const ConstView& out,
                                                    const reference::Expectation& expected,
                                                    reference::Data data = reference::Data::any);

/// Whether `call` throws an `Error` of `kind` whose message is one line and holds `cause`.
[[nodiscard]] testing::AssertionResult fails_with(ErrorKind kind, std::string_view cause,
                                                  const std::function<void()>& call);

}  // namespace faltung::test
