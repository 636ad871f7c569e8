#include <cmath>
#include <functional>
#include <span>

#include "core/fail.hpp"
#include "io/box.hpp"
#include "io/kernel/kernel.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

constexpr double most_taps = 0x1p24;

/// Taps that depend on the squared distance from the centre, scaled to sum to 1.
Array radial_kernel(double width, std::size_t rank, const std::function<double(double)>& weight) {
  if (std::pow(width, rank) > most_taps) {
    reject("this is {:g} taps wide on each of {} axes; the limit is 2^24 taps in all", width, rank);
  }
  const auto extent = static_cast<std::int64_t>(width);
  const std::int64_t centre = extent / 2;
  Array taps(ElementType::float64, Shape(rank, extent));
  double* next = taps.data<double>();
  long double sum = 0;
  for_each_index(taps.shape(), [&](const Shape& index) {
    std::int64_t squared = 0;
    for (const std::int64_t place : index) squared += (place - centre) * (place - centre);
    sum += * next++ = weight(static_cast<double>(squared));
  });
  for (double& tap : std::span(taps.data<double>(), taps.size())) tap /= static_cast<double>(sum);
  return taps;
}

std::string name_in(std::string_view text) { return lower_case(text.substr(0, text.find(':'))); }

}  // namespace

bool names_built_in(std::string_view text) {
  const std::string name = name_in(text);
  return name == "gaussian" || name == "disk" || name == "box";
}

std::optional<Array> built_in_kernel(std::string_view text, std::size_t rank) {
  if (!names_built_in(text)) return {};
  const std::string name = name_in(text);
  if (rank == 0) reject("the image has no spatial axis for a built-in kernel to span; name some with --axes");
  const double size = parse_number<double>(trimmed(text.substr(name.size()), ": ")).value_or(NAN);
  if (name == "gaussian") {
    if (!(size > 0)) reject("expected a positive standard deviation, as in gaussian:1.5");
    const auto bell = [size](double squared) { return std::exp(-0.5 * squared / size / size); };
    return radial_kernel(2 * std::floor(4 * size + 0.5) + 1, rank, bell);
  }
  if (name == "disk") {
    if (!(size >= 0)) reject("expected a radius of 0 or more, as in disk:2.5");
    const auto inside = [size](double squared) { return std::sqrt(squared) <= size ? 1.0 : 0.0; };
    return radial_kernel(2 * std::floor(size) + 1, rank, inside);
  }
  if (!(size >= 1) || size != std::floor(size)) reject("expected a whole width of 1 or more, as in box:5");
  return radial_kernel(size, rank, [](double) { return 1.0; });
}

}  // namespace faltung::io
