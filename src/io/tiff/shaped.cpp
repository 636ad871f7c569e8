/// tifffile's description: a JSON object with the shape, and perhaps the axes and a user's own entries.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/description.hpp"

namespace faltung::io::tiff {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_axes = 64;
constexpr int deepest_nesting = 32;

std::string dump(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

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

}  // namespace

std::optional<Stack> read_shaped(const std::string& description, const std::vector<Page>& pages) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < deepest_nesting; };
  const Json json = Json::parse(description, is_shallow, false);
  if (!json.is_object() || !json.contains("shape")) return {};
  const Json& extents = json["shape"];
  const auto is_extent = [](const Json& value) { return value.is_number_unsigned() && value > 0; };
  if (!extents.is_array() || extents.size() > most_axes ||
      !std::all_of(extents.begin(), extents.end(), is_extent))
    return {};

  Stack stack{extents.get<Shape>(), {}, main_pages(pages)};
  const PageShape page = stack.pages.front().shape;
  const std::optional<std::string> fitted = fit_axes(stack.shape, page);
  if (!fitted) return {};
  const std::int64_t count = element_count(stack.shape) / element_count(page.shape());
  stack.single_directory = json.contains("truncated") && json["truncated"] == true;
  if (count > std::ssize(stack.pages) && !stack.single_directory) {
    reject("the description claims {} pages, but the file has {}", count, stack.pages.size());
  }
  // A stack that was written page by page describes only its first page.
  if (count == 1 && stack.pages.size() > 1) return {};
  stack.pages.resize(stack.single_directory ? 1 : count);

  stack.axes = *fitted;
  for (const auto& [key, value] : json.items()) {
    if (key == "axes" && value.is_string() && value.get<std::string>().size() == stack.shape.size()) {
      stack.axes = value.get<std::string>();
    } else if (key != "axes" && key != "shape" && key != "truncated") {
      stack.metadata.properties[key] = dump(value);
    }
  }
  return stack;
}

std::string describe_shaped(const ImageHeader& header, const TiffMetadata& metadata) {
  Json json{{"shape", header.shape}};
  if (!header.axes.empty()) json["axes"] = header.axes;
  for (const auto& [key, value] : metadata.properties) {
    json[key] = metadata.dialect == TiffMetadata::Dialect::plain ? Json::parse(value) : Json(value);
  }
  return dump(json);
}

}  // namespace faltung::io::tiff
