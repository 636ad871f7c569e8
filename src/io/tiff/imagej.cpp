/// ImageJ's description: lines of key=value. Pages run over channels, then slices, then frames.

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/description.hpp"

namespace faltung::io::tiff {
namespace {

/// Removes the key, since the writer derives it from the shape.
std::int64_t take_count(TiffMetadata::Properties& properties, const std::string& key) {
  const auto entry = properties.extract(key);
  if (!entry) return 1;
  const auto count = parse_number<std::int64_t>(entry.mapped());
  if (!count || *count < 1)
    reject("the ImageJ description has {}={}; expected a count", key, excerpt(entry.mapped()));
  return *count;
}

bool is_subsequence(std::string_view part, std::string_view whole) {
  for (const char letter : whole) {
    if (part.starts_with(letter)) part.remove_prefix(1);
  }
  return part.empty();
}

}  // namespace

std::optional<Stack> read_imagej(const std::string& description, const std::vector<Page>& pages) {
  if (!description.starts_with("ImageJ=") && !description.starts_with("SCIFIO=")) return {};
  TiffMetadata::Properties properties;
  for (const std::string_view line : words_of(description, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos)
      properties.emplace(line.substr(0, equals), trimmed(line.substr(equals + 1)));
  }
  std::vector<Page> planes = main_pages(pages);
  const PageShape page = planes.front().shape;
  const std::int64_t images = take_count(properties, "images");
  Shape extents{take_count(properties, "frames"), take_count(properties, "slices"),
                take_count(properties, "channels")};
  if (page.samples > 1 && page.samples == extents[2] && element_count(extents) > std::ssize(planes))
    extents[2] = 1;
  if (element_count(extents) == 1) extents[1] = std::max(images, std::ssize(planes));
  const std::int64_t count = element_count(extents);
  if (count < std::ssize(planes)) return {};
  if (count > std::ssize(planes) && planes.size() > 1) {
    reject("the ImageJ description claims {} images, but the file has {}", count, planes.size());
  }

  Stack stack = stack_of(extents, "TZC", std::move(planes));
  stack.single_directory = count > std::ssize(stack.pages);
  // The display range belongs to the old values.
  for (const char* key : {"ImageJ", "SCIFIO", "hyperstack", "min", "max"}) properties.erase(key);
  stack.metadata.dialect = TiffMetadata::Dialect::imagej;
  stack.metadata.properties = std::move(properties);
  return stack;
}

std::optional<std::string> describe_imagej(const ImageHeader& header, const TiffMetadata& metadata) {
  if (header.axes.find("YX") == std::string::npos || !is_subsequence(header.axes, "TZCYXS")) return {};
  const Shape counts{extent_of(header, 'C'), extent_of(header, 'Z'), extent_of(header, 'T')};
  std::string text =
      fmt::format("ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\n",
                  element_count(counts), counts[0], counts[1], counts[2]);
  TiffMetadata::Properties properties = metadata.properties;
  for (const auto& [name, key] : {std::pair{'X', "xorigin"}, {'Y', "yorigin"}, {'Z', "zorigin"}}) {
    const std::size_t axis = header.axes.find(name);
    if (axis == std::string::npos || header.offset_along(axis) == 0) continue;
    const double origin = parse_number<double>(properties[key]).value_or(0);
    properties[key] = fmt::format("{}", origin - static_cast<double>(header.offset_along(axis)));
  }
  for (const auto& [key, value] : properties) text += fmt::format("{}={}\n", key, value);
  return text;
}

}  // namespace faltung::io::tiff
