/// tifffile's description: a JSON object with the shape, and perhaps the axes and a user's own entries.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/tiff/description.hpp"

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

}  // namespace

std::optional<Stack> read_shaped(const std::string& description, const std::vector<Page>& pages) {
  const Json json = Json::parse(description, nullptr, false);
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
    if (key == "axes" && names_axes(value, stack.shape.size())) {
      stack.axes = value.get<std::string>();
    } else if (!describes_layout(key) && is_within_depth(value, deepest_nesting)) {
      stack.metadata.properties[key] = dump(value);
    }
  }
  return stack;
}

std::string describe_shaped(const ImageHeader& header, const TiffMetadata& metadata) {
  std::string text = R"({"shape":)" + dump(header.shape);
  if (!header.axes.empty()) text += R"(,"axes":)" + dump(header.axes);
  const bool is_json = metadata.dialect == TiffMetadata::Dialect::plain;
  for (const auto& [key, value] : metadata.properties) {
    if (!describes_layout(key)) text += fmt::format(",{}:{}", dump(key), is_json ? value : dump(value));
  }
  return text + '}';
}

}  // namespace faltung::io::tiff
