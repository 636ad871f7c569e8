#include "io/fits/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/units.hpp"

namespace faltung::io::fits {
namespace {

constexpr std::size_t most_world_axes = 9;

/// The types of the batch axes that the standard has no word for.
struct BatchType {
  std::string_view type;
  char letter;
  Alpha alpha = Alpha::none;
  bool is_vector = false;
};

constexpr auto batch_types = std::to_array<BatchType>({{"IMAGE", 'R'},
                                                       {"COLOR", 'S'},
                                                       {"COLOR+A", 'S', Alpha::straight},
                                                       {"COLOR*A", 'S', Alpha::premultiplied},
                                                       {"VECTOR", 'S', Alpha::none, true}});

std::string numbered(std::string_view keyword, std::size_t axis) {
  return fmt::format("{}{}", keyword, axis);
}

bool is_of_type(const Cards& cards, std::size_t axis, const std::regex& types) {
  constexpr std::size_t longest_type = 16;
  return std::regex_match(lower_case(text_of(cards, numbered("CTYPE", axis))).substr(0, longest_type), types);
}

/// What the axis's type alone says.
char letter_of(const Cards& cards, std::size_t axis) {
  static const std::regex time("time.*|(utc|tai|tt|tdb|tcg|tcb|ut1|gps|mjd|jd)(-.*)?");
  static const std::regex channel(
      "(stok|freq|ener|wavn|vrad|wave|vopt|zopt|awav|velo|beta|felo|lambda|vlsr|rgb|chan|band|complex).*");
  if (is_of_type(cards, axis, time)) return 'T';
  return is_of_type(cards, axis, channel) ? 'C' : 'Q';
}

/// Fastest first, with Q for each spatial axis.
std::string roles_of(const Cards& cards, ImageHeader& header) {
  const std::size_t rank = header.shape.size();
  std::string roles;
  std::size_t celestial = 0;
  for (std::size_t axis = 1; axis <= rank; ++axis) {
    roles += letter_of(cards, axis);
    celestial += is_celestial(cards, axis) ? 1 : 0;
  }
  // A spectrum, or a slit against wavelength, is the picture itself.
  if (std::ranges::count(roles, 'Q') < 2) std::fill_n(roles.begin(), std::min<std::size_t>(rank, 2), 'Q');
  for (std::size_t axis = 1; axis <= rank; ++axis) {
    char& role = roles[axis - 1];
    if (celestial == 2 && role == 'Q' && !is_celestial(cards, axis)) role = 'C';
    const auto* const batch =
        std::ranges::find(batch_types, text_of(cards, numbered("CTYPE", axis)), &BatchType::type);
    if (batch == batch_types.end() || rank == 1) continue;
    role = batch->letter == 'S' && roles.find('S') != std::string::npos ? 'C' : batch->letter;
    if (role != 'S') continue;
    header.alpha = batch->alpha;
    header.is_vector = batch->is_vector;
  }
  return roles;
}

std::string unit_of(const Cards& cards, std::size_t axis) {
  const std::string unit = text_of(cards, numbered("CUNIT", axis));
  return unit.empty() && is_celestial(cards, axis) ? "deg" : canonical_unit(unit);
}

/// How much a world coordinate grows from one pixel to the next along `axis`, or 0 if no card says.
double slope_of(const Cards& cards, std::size_t world, std::size_t axis) {
  static const std::regex pc_matrix(R"(PC\d_\d)");
  const auto element = [&](const char* matrix) {
    return finite_number_of(cards, fmt::format("{}{}_{}", matrix, world, axis));
  };
  if (const auto cd = element("CD"); cd && !has_any(cards, pc_matrix)) return *cd;
  const std::optional<double> step = finite_number_of(cards, numbered("CDELT", world));
  if (const auto pc = element("PC")) return *pc * step.value_or(1);
  // Beside a CD matrix, CDELT is a leftover.
  for (std::size_t column = 1; column <= most_world_axes; ++column) {
    if (has(cards, fmt::format("CD{}_{}", world, column)) && !has_any(cards, pc_matrix)) return 0;
  }
  return world == axis ? step.value_or(0) : 0;
}

AxisScale scale_of(const Cards& cards, std::size_t axis) {
  static const std::regex curved(".{4}-(log|tab|gri|gra|[fwva]2[fwva])|multispe.*");
  const bool is_sky = is_celestial(cards, axis);
  const bool is_logarithmic = axis == 1 && finite_number_of(cards, "DC-FLAG") == 1;
  if (!is_sky && (is_logarithmic || is_of_type(cards, axis, curved))) return {};
  // A turned grid spreads a step over the coordinates that share its unit.
  AxisScale scale{0, unit_of(cards, axis)};
  bool is_aligned =
      !is_sky && finite_number_of(cards, numbered("CROTA", std::max<std::size_t>(axis, 2))).value_or(0) == 0;
  for (std::size_t world = 1; world <= most_world_axes; ++world) {
    const double slope = slope_of(cards, world, axis);
    if (slope != 0 && unit_of(cards, world) == scale.unit) scale.step = std::hypot(scale.step, slope);
    is_aligned &= world == axis ? slope > 0 : slope == 0;
  }
  if (scale.step == 0 || !std::isfinite(scale.step)) return {};
  const std::optional<double> value = finite_number_of(cards, numbered("CRVAL", axis));
  const double pixel = finite_number_of(cards, numbered("CRPIX", axis)).value_or(0);
  if (const double start = value.value_or(0) + (1 - pixel) * scale.step;
      is_aligned && value && std::isfinite(start))
    scale.start = start;
  return scale;
}

std::string_view type_of(const ImageHeader& header, std::size_t axis) {
  const char letter = header.axis_name(axis);
  for (const BatchType& batch : batch_types) {
    const bool holds_the_same = header.is_vector ? batch.is_vector : batch.alpha == header.alpha;
    if (batch.letter == letter && (letter != 'S' || holds_the_same)) return batch.type;
  }
  if (letter == 'C') return "CHANNEL";
  if (letter == 'T') return "TIME";
  return header.scale_of(axis).step > 0 ? "LINEAR" : "";
}

}  // namespace

bool is_latitude(const Cards& cards, std::size_t axis) {
  static const std::regex types("(dec|[a-z]lat|[a-z]{2}lt)(-.*)?|solar[-_ ]?y");
  return is_of_type(cards, axis, types);
}

bool is_celestial(const Cards& cards, std::size_t axis) {
  static const std::regex longitudes("(ra|[a-z]lon|[a-z]{2}ln)(-.*)?|solar[-_ ]?x");
  return is_of_type(cards, axis, longitudes) || is_latitude(cards, axis);
}

void describe_axes(const Cards& all_cards, ImageHeader& header) {
  // Each card is sought many times, and a header may have thousands.
  Cards cards;
  std::ranges::copy_if(all_cards, std::back_inserter(cards), [](const std::string& card) {
    return (card.starts_with('C') && !card.starts_with("COMMENT")) || card.starts_with("PC") ||
           card.starts_with("DC");
  });
  std::string_view spatial = "XYZ";
  std::size_t axis = 0;
  for (char letter : roles_of(cards, header)) {
    const AxisScale scale = scale_of(cards, ++axis);
    if (letter == 'Q' && !spatial.empty()) {
      if (spatial != "Z" || scale.step > 0) letter = spatial.front();
      spatial.remove_prefix(1);
    }
    header.axes.insert(header.axes.begin(), letter);
    header.scales.insert(header.scales.begin(), scale);
  }
  if (std::ranges::all_of(header.scales, [](const AxisScale& scale) { return scale.step == 0; }))
    header.scales.clear();
}

void describe_gained_axes(Cards& cards, const ImageHeader& header, std::size_t rank) {
  static const std::regex counts("WCSAXES[A-Z]?");
  const std::size_t all = header.shape.size();
  for (std::size_t axis = rank + 1; axis <= std::min(all, most_world_axes); ++axis) {
    if (const std::string type = text_of(cards, numbered("CTYPE", axis)); !type.empty())
      reject("the result's new axis would take the input's coordinate {} ({}); write .npy or .tif", axis,
             type);
    remove_cards(cards, counts);
    remove_cards(cards, std::regex(numbered("CTYPE", axis)));
    add_text(cards, numbered("CTYPE", axis), type_of(header, all - axis));
    // An element of that matrix that is not given is 0.
    if (has(cards, "CD1_1") || has(cards, "CD1_2")) set_number(cards, fmt::format("CD{0}_{0}", axis), 1);
  }
}

Cards axis_cards(const ImageHeader& header) {
  Cards cards;
  const std::size_t rank = header.shape.size();
  for (std::size_t axis = 1; axis <= std::min(rank, most_world_axes); ++axis) {
    if (const auto type = type_of(header, rank - axis); !type.empty())
      add_text(cards, numbered("CTYPE", axis), type);
    const AxisScale scale = header.scale_of(rank - axis);
    // The standard has no imperial units.
    const std::string unit = scale.unit == "inch" || scale.unit == "ft" ? "m" : scale.unit;
    const double factor = unit_factor(scale.unit, unit).value_or(1);
    if (!(scale.step > 0) || !std::isfinite(scale.step)) continue;
    if (!unit.empty()) add_text(cards, numbered("CUNIT", axis), unit);
    set_number(cards, numbered("CDELT", axis), scale.step * factor);
    set_number(cards, numbered("CRPIX", axis), 1);
    if (scale.start && std::isfinite(*scale.start))
      set_number(cards, numbered("CRVAL", axis), *scale.start * factor);
  }
  return cards;
}

}  // namespace faltung::io::fits
