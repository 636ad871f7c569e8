#pragma once

// What the known-answer tests share. Each gives a small problem to a device and to the CPU.

#include "faltung/array.hpp"
#include "runtime/kernel_family.hpp"

namespace faltung {

/// Transfers and conversion, which all work on a device needs.
extern const KernelFamily conversion_family;

/// On the host, with seeded whole numbers from `least` to `most`.
[[nodiscard]] Array test_pattern(ElementType type, const Shape& shape, std::int64_t least, std::int64_t most,
                                 unsigned seed = 1);

/// An element may be off by the sum of these shares of two magnitudes.
struct Tolerance {
  double of_itself = 0;
  double of_largest = 0;
};

/// Throws `WrongAnswer` unless two dense arrays on the host agree, in their NaNs too. Integers must be equal.
void require_answer(const ConstView& found, const ConstView& right, const Tolerance& tolerance = {});

}  // namespace faltung
