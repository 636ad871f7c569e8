#include "io/tiff/shaped.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/calibration.hpp"
#include "io/tiff/movement.hpp"

namespace faltung::io::tiff {
namespace {

/// Keeping the order of keys, like parsing with a callback, would take quadratic time.
using Json = nlohmann::json;

constexpr std::size_t most_axes = 64;
constexpr int deepest_nesting = 32;

std::string dump(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

/// Parsing is safe at any depth, but writing is recursive.
bool is_within_depth(const Json& value, int depth) {
  const auto is_within = [depth](const Json& part) { return is_within_depth(part, depth - 1); };
  return !value.is_structured() || (depth > 0 && std::all_of(value.begin(), value.end(), is_within));
}

bool describes_layout(std::string_view key) { return key == "shape" || key == "axes" || key == "truncated"; }

bool names_axes(const Json& value, std::size_t rank) {
  const auto is_letter = [](char name) { return (name | ' ') >= 'a' && (name | ' ') <= 'z'; };
  const auto* const names = value.get_ptr<const std::string*>();
  return names != nullptr && names->size() == rank && std::ranges::all_of(*names, is_letter);
}

/// The names of the axes if they end in those of the page, apart from axes of length 1.
std::optional<std::string> fit_axes(const Shape& shape, const PageShape& page) {
  const Shape extents = page.shape();
  const std::string page_axes = page.axes();
  std::string names(shape.size(), 'Q');
  std::size_t axis = shape.size();
  for (std::size_t inner = extents.size(); inner-- > 0;) {
    while (axis > 0 && shape[axis - 1] == 1 && extents[inner] != 1) --axis;
    if (axis > 0 && shape[axis - 1] == extents[inner]) {
      names[--axis] = page_axes[inner];
    } else if (extents[inner] != 1) {
      return {};
    }
  }
  // tifffile stores a last axis of length 1 as the one sample of each pixel.
  if (names.ends_with("XQ")) names.back() = 'S';
  return names;
}

/// Its first versions wrote "shape=(2, 3)".
Json parse(const std::string& description) {
  if (!description.starts_with("shape=")) return Json::parse(description, nullptr, false);
  return Json::parse(R"({"shape":[)" + std::string(trimmed(description, "shape=(,) \n")) + "]}", nullptr,
                     false);
}

}  // namespace

std::optional<Series> read_shaped(const std::string& description, std::span<const Page> alike) {
  const Json json = parse(description);
  if (!json.is_object() || !json.contains("shape")) return {};
  const Json& extents = json["shape"];
  const auto is_extent = [](const Json& value) { return value.is_number_unsigned() && value > 0; };
  if (!extents.is_array() || extents.size() > most_axes ||
      !std::all_of(extents.begin(), extents.end(), is_extent))
    return {};

  const auto shape = extents.get<Shape>();
  const PageShape page = alike.front().shape;
  const std::optional<std::string> fitted = fit_axes(shape, page);
  if (!fitted) return {};
  const std::int64_t count = element_count(shape) / element_count(page.shape());
  const bool is_one_run = count > 1 && json.contains("truncated") && json["truncated"] == true;
  const std::int64_t held = is_one_run ? 1 : std::min(count, std::ssize(alike));
  Series series{shape, *fitted, {alike.begin(), alike.begin() + held}, is_one_run};
  // After a crash, a lone directory may be followed by further planes.
  if (held < count && held > 1 && shorten(series.shape, count, held)) {
    series.note = note_on_stop(count, held);
  } else if (held < count && !is_one_run) {
    series.refusal = fmt::format("the description claims {} pages, but the file has {}", count, held);
  }

  for (const auto& [key, value] : json.items()) {
    if (key == "axes" && names_axes(value, shape.size())) {
      series.axes = value.get<std::string>();
    } else if (key == "name" && value.is_string()) {
      series.name = value.get<std::string>();
    } else if (!describes_layout(key) && is_within_depth(value, deepest_nesting)) {
      (key == record_key ? series.metadata.record : series.metadata.properties[key]) = dump(value);
    }
  }
  if (const std::size_t samples = fitted->find('S');
      page.samples > 1 && series.axes[samples] == 'C' && series.axes.find('S') == std::string::npos) {
    series.axes[samples] = 'S';
    series.metadata.calls_samples_channels = true;
  }
  return series;
}

std::string json_of(const std::string& text) { return dump(as_utf8(text)); }

std::string describe_shaped(const ImageHeader& header, const TiffMetadata::Properties& entries) {
  std::string text = R"({"shape":)" + dump(header.shape);
  const TiffMetadata* const source = metadata_of(header);
  const bool says_channels = source != nullptr && source->calls_samples_channels;
  if (!header.axes.empty())
    text += R"(,"axes":)" + dump(says_channels ? replaced(header.axes, "S", "C") : header.axes);
  if (!header.name.empty()) text += R"(,"name":)" + json_of(header.name);
  for (const auto& [key, value] : entries) {
    if (!describes_layout(key)) text += fmt::format(",{}:{}", json_of(key), value);
  }
  return text + '}';
}

}  // namespace faltung::io::tiff
