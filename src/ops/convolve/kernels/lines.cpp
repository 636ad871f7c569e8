#include "ops/convolve/kernels/lines.hpp"

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace faltung::kernels {
namespace {

/// Long, because lines of very different scales may have a product in range.
double* expand_scaled(std::span<const std::vector<double>> lines, long double scale, double* taps) {
  for (const double tap : lines.front()) {
    if (lines.size() == 1) {
      *taps++ = static_cast<double>(scale * tap);
    } else {
      taps = expand_scaled(lines.subspan(1), scale * tap, taps);
    }
  }
  return taps;
}

}  // namespace

void require_few_enough_taps(const Shape& kernel) {
  if (element_count(kernel) > power_of_two(28))
    reject("the kernel ({}) has more taps than the limit of 2^28", to_string(kernel));
}

Shape shape_of(std::span<const std::vector<double>> lines) {
  Shape shape;
  for (const std::vector<double>& line : lines) shape.push_back(std::ssize(line));
  return shape;
}

void expand(std::span<const std::vector<double>> lines, double* taps) { expand_scaled(lines, 1, taps); }

Array expanded(const Lines& lines) {
  require_few_enough_taps(shape_of(lines));
  Array taps(ElementType::float64, shape_of(lines));
  expand(lines, taps.data<double>());
  return taps;
}

}  // namespace faltung::kernels
