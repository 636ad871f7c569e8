#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "faltung/convolve.hpp"
#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung::test {

/// An H100 as the planner sees it, but with the 48 KiB of shared memory that every GPU has.
[[nodiscard]] Device typical_gpu();

/// A recipe of the kind that GPUs get, on an image with both interior and boundary tiles.
struct Variant {
  std::string name;
  Shape image;
  Shape kernel;
  Candidate candidate;
  ElementType type = ElementType::float32;
  std::int64_t largest_allocation = 0;  ///< In bytes, in place of the device's own limit unless 0.
};

inline std::ostream& operator<<(std::ostream& stream, const Variant& variant) {
  return stream << variant.name;
}

/// Between them, these take every branch that a constant of the kernels selects.
[[nodiscard]] std::vector<Variant> variants();

/// The same programs on the fewest tiles that still hold an interior one, since Oclgrind interprets them.
[[nodiscard]] std::vector<Variant> small_variants();

/// Expects the candidate to keep the error bound, under `reflect`, which makes every margin count.
void expect_right(const Variant& variant, const std::string& device, Boundary boundary = Boundary::reflect);

}  // namespace faltung::test
