#include "io/png/pixel_size.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io::png {
namespace {

using namespace std::string_view_literals;

/// The chunks give x first.
using Scales = std::array<AxisScale, 2>;
using Numbers = std::array<double, 2>;

constexpr std::size_t pair_length = 9;  ///< Two numbers and a unit.

std::optional<Scales> scene_size(std::string_view data) {
  if (!data.starts_with('\1') && !data.starts_with('\2')) return {};
  const std::vector<std::string_view> numbers = split(data.substr(1), "\0"sv);
  Scales scales;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double step = numbers.size() == 2 ? parse_number<double>(numbers[axis]).value_or(0) : 0;
    if (!std::isnormal(step) || step < 0) return {};
    scales.at(axis) = {step, data[0] == 1 ? "m" : "rad"};
  }
  return scales;
}

/// Without a unit, the counts give only the shape of a pixel.
std::optional<Scales> print_size(std::string_view data) {
  if (data.size() != pair_length || number_at(data, 0) == 0 || number_at(data, 4) == 0) return {};
  const double x = number_at(data, 0);
  const double y = number_at(data, 4);
  if (data[8] == 1) return Scales{{{100 / x, "cm"}, {100 / y, "cm"}}};
  return x == y ? std::nullopt : std::optional(Scales{{{1}, {x / y}}});
}

void read_corner(std::string_view data, Scales& scales) {
  for (std::size_t axis = 0; axis < 2 && data.size() == pair_length; ++axis) {
    AxisScale& scale = scales.at(axis);
    const std::optional<double> unit = data[8] == 0 ? scale.step : unit_factor("um", scale.unit);
    if (unit) scale.start = static_cast<std::int32_t>(number_at(data, 4 * axis)) * *unit + scale.step / 2;
  }
}

/// Nothing unless both are within `tolerance` of whole numbers that the chunk can hold.
std::string pair_chunk(std::string_view name, const Numbers& numbers, char unit, double tolerance) {
  std::string data;
  for (const double number : numbers) {
    if (!(std::abs(number) < 0x1p31 - 1 && std::abs(number - std::rint(number)) <= tolerance)) return {};
    data += number_bytes(std::llrint(number));
  }
  return chunk_bytes(name, data + unit);
}

std::optional<Numbers> steps_in(const Scales& scales, std::string_view unit) {
  Numbers steps{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    steps.at(axis) = scales.at(axis).step * unit_factor(scales.at(axis).unit, unit).value_or(0);
    if (!std::isnormal(steps.at(axis))) return {};
  }
  return steps;
}

std::string scene_chunk(const Scales& scales) {
  const std::optional<Numbers> metres = steps_in(scales, "m");
  const std::optional<Numbers> steps = metres ? metres : steps_in(scales, "rad");
  return steps ? chunk_bytes("sCAL", fmt::format("{}{:.15g}{}{:.15g}", metres ? '\1' : '\2', (*steps)[0],
                                                 '\0', (*steps)[1]))
               : "";
}

std::string print_chunk(const Scales& scales) {
  const auto& [x, y] = scales;
  if (const std::optional<Numbers> metres = steps_in(scales, "m")) {
    const Numbers counts{1 / (*metres)[0], 1 / (*metres)[1]};
    // Whole pixels to the metre are too coarse for a map.
    return pair_chunk("pHYs", counts, 1, std::min(counts[0], counts[1]) / 1000);
  }
  if (x.unit != y.unit || x.step == y.step || x.step == 0 || y.step == 0) return {};
  const double least = std::min(x.step, y.step) / 1e5;
  return pair_chunk("pHYs", {y.step / least, x.step / least}, 0, 0.5);
}

/// In whole pixels or microns, if that is right to a hundredth of a pixel.
std::string corner_chunk(const Scales& scales) {
  const auto& [x, y] = scales;
  if (!x.start || !y.start) return {};
  const Numbers pixels{*x.start / x.step - 0.5, *y.start / y.step - 0.5};
  std::string chunk = pair_chunk("oFFs", pixels, 0, 0.01);
  const std::optional<Numbers> microns = steps_in(scales, "um");
  if (!chunk.empty() || !microns) return chunk;
  const auto [width, height] = *microns;
  return pair_chunk("oFFs", {pixels[0] * width, pixels[1] * height}, 1, std::min(width, height) / 100);
}

}  // namespace

void read_pixel_size(const Source& source, ImageHeader& header) {
  const std::optional<Scales> scene = scene_size(source.leading("sCAL"));
  const std::optional<Scales> print = print_size(source.leading("pHYs"));
  const std::string corner = source.leading("oFFs");
  if (!scene && !print && corner.empty()) return;
  Scales scales = scene.value_or(print.value_or(Scales{{{1}, {1}}}));
  read_corner(corner, scales);
  header.scales = {scales[1], scales[0]};
  header.scales.resize(header.shape.size());
  header.is_print_size = !scene;
}

std::string pixel_size_chunks(const AxisScale& rows, const AxisScale& columns, bool is_print_size) {
  const Scales scales{columns, rows};
  return (is_print_size ? "" : scene_chunk(scales)) + print_chunk(scales) + corner_chunk(scales);
}

}  // namespace faltung::io::png
