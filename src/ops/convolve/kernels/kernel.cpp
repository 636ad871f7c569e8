#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/convolve/kernels/lines.hpp"

namespace faltung::kernels {
namespace {

/// Past the first limit lie only widths whose sums would take hours.
void require_sane(const Shape& shape, bool is_separable) {
  constexpr std::int64_t longest_of_several = 65537;
  double taps = 1;
  for (const std::int64_t extent : shape) taps *= static_cast<double>(extent);
  const auto long_axes = std::ranges::count_if(shape, [](std::int64_t extent) { return extent > 1; });
  if (long_axes > 3) {
    reject(
        "the kernel ({}) filters along {} axes, and the limit is 3; name the axes, and filter any others in "
        "a second call",
        to_string(shape), long_axes);
  }
  if (taps <= most_listed_taps) return;
  if (!is_separable) reject("the kernel would be {} taps; the limit is 2^24 taps in all", to_string(shape));
  if (std::ranges::max(shape) > longest_of_several) {
    reject("the kernel would be {} taps; the limit is 2^24 taps in all, or else {} along each axis",
           to_string(shape), longest_of_several);
  }
}

}  // namespace

Kernel::Kernel(Definition definition) : definition_(std::move(definition)) {
  std::ignore = shape(std::max<std::size_t>(rank(), 1));
}

Shape Kernel::shape(std::size_t rank) const {
  if (rank == 0) reject("there is no axis for the kernel to span");
  if (definition_.rank != 0 && definition_.rank != rank) {
    reject("the kernel has {} for {} axes, but {} are filtered; expected one for each{}",
           is_built_in() ? "widths" : "lines", definition_.rank, rank,
           is_built_in() ? ", or one for all" : "");
  }
  Shape shape;
  for (std::size_t axis = 0; axis < rank; ++axis) shape.push_back(definition_.extent(axis));
  require_sane(shape, is_separable());
  return shape;
}

Lines Kernel::lines(std::size_t rank) const {
  std::ignore = shape(rank);
  Lines lines;
  for (std::size_t axis = 0; axis < rank && is_separable(); ++axis) lines.push_back(definition_.line(axis));
  return lines;
}

Array Kernel::taps(std::size_t rank) const {
  return is_separable() ? expanded(lines(rank)) : definition_.taps(shape(rank));
}

Kernel separable(Lines lines) {
  if (lines.empty()) reject("a separable kernel needs a line for each axis, but none was given");
  for (std::size_t axis = 0; axis < lines.size(); ++axis) {
    if (lines[axis].empty()) reject("line {} of the kernel is empty", axis);
    for (const double tap : lines[axis]) {
      if (!std::isfinite(tap)) reject("line {} of the kernel holds {}; every tap must be finite", axis, tap);
    }
  }
  const auto held = std::make_shared<const Lines>(std::move(lines));
  return Kernel({.rank = held->size(),
                 .is_built_in = false,
                 .extent = [held](std::size_t axis) { return std::ssize((*held)[axis]); },
                 .line = [held](std::size_t axis) { return (*held)[axis]; }});
}

}  // namespace faltung::kernels
