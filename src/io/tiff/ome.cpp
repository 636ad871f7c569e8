/// OME-XML. The first Pixels element gives the sizes and their order, and its TiffData elements say which
/// page holds which plane.

#include <expat.h>

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"
#include "io/tiff/description.hpp"

namespace faltung::io::tiff {
namespace {

using Attributes = TiffMetadata::Properties;

struct PlaneRun {
  Attributes attributes;
  std::string file_id = {};  ///< Empty for this file.
};

/// What is needed of the document.
struct Document {
  std::string id;
  std::optional<Attributes> pixels;
  std::vector<Attributes> channels;
  std::vector<PlaneRun> runs;
  bool in_first_pixels = false;
  bool in_file_id = false;
};

std::string_view local_name(std::string_view name) { return name.substr(name.rfind(':') + 1); }

void on_start(void* user, const char* element, const char** pairs) {
  auto& document = *static_cast<Document*>(user);
  Attributes attributes;
  for (; *pairs != nullptr; pairs += 2) attributes[pairs[0]] = pairs[1];
  const std::string_view name = local_name(element);
  if (name == "OME") document.id = attributes["UUID"];
  if (name == "Pixels" && !document.pixels) {
    document.pixels = attributes;
    document.in_first_pixels = true;
  }
  if (!document.in_first_pixels) return;
  if (name == "Channel") document.channels.push_back(attributes);
  if (name == "TiffData") document.runs.push_back({attributes});
  document.in_file_id = name == "UUID" && !document.runs.empty();
}

void on_end(void* user, const char* element) {
  auto& document = *static_cast<Document*>(user);
  document.in_file_id = false;
  if (local_name(element) == "Pixels") document.in_first_pixels = false;
}

void on_text(void* user, const char* text, int length) {
  auto& document = *static_cast<Document*>(user);
  if (document.in_file_id) document.runs.back().file_id += trimmed({text, text + length}, " \t\r\n");
}

Document parse(const std::string& xml) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                            XML_ParserFree);
  Document document;
  XML_SetUserData(parser.get(), &document);
  XML_SetElementHandler(parser.get(), on_start, on_end);
  XML_SetCharacterDataHandler(parser.get(), on_text);
  if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE) != XML_STATUS_OK) {
    reject("the OME-XML is damaged: {}", XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
  return document;
}

std::int64_t count_of(const Attributes& attributes, const std::string& key, std::int64_t otherwise) {
  const auto entry = attributes.find(key);
  if (entry == attributes.end()) return otherwise;
  const auto count = parse_number<std::uint32_t>(entry->second);
  if (!count) reject("the OME-XML has {}=\"{}\"; expected a count", key, excerpt(entry->second));
  return *count;
}

/// Z, C and T, slowest first.
std::string outer_axes(const std::string& order) {
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) {
    reject("the OME-XML has DimensionOrder=\"{}\"; expected one such as XYZCT", excerpt(order));
  }
  return {order.rbegin(), order.rend() - 2};
}

std::vector<Page> find_planes(Document& document, const std::vector<Page>& pages, const std::string& names,
                              const Shape& extents) {
  const std::int64_t count = element_count(extents);
  if (count == 0 || count > std::ssize(pages)) {
    reject("the OME-XML claims {} planes, but the file has {}; a set of several files is not supported",
           count, pages.size());
  }
  if (document.runs.empty()) document.runs.emplace_back();
  std::vector<Page> planes(count, Page{});
  for (const auto& [run, file_id] : document.runs) {
    if (!file_id.empty() && !document.id.empty() && file_id != document.id) continue;
    std::int64_t plane = 0;
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      plane = plane * extents[axis] + std::min(count_of(run, std::string("First") + names[axis], 0), count);
    }
    std::int64_t page = count_of(run, "IFD", 0);
    std::int64_t left =
        count_of(run, "PlaneCount", count_of(run, "NumPlanes", run.contains("IFD") ? 1 : count));
    while (left-- > 0 && plane < count && page < std::ssize(pages)) planes[plane++] = pages[page++];
  }
  for (const Page& plane : planes) {
    if (plane.position == 0) reject("the OME-XML names planes that this file does not hold");
    if (plane.shape != planes.front().shape) reject("the planes of the OME image differ in size or type");
  }
  return planes;
}

std::string to_xml(const Attributes& attributes) {
  std::string xml;
  for (const auto& [key, value] : attributes) {
    if (key.find(':') != std::string::npos) continue;  // Its namespace is not declared in our document.
    xml += fmt::format(" {}=\"{}\"", key,
                       replaced(replaced(replaced(value, "&", "&amp;"), "<", "&lt;"), "\"", "&quot;"));
  }
  return xml;
}

std::optional<std::string> pixel_type(ElementType type) {
  using enum ElementType;
  if (type == int64 || type == uint64 || type == float16) return {};
  if (type == float32) return "float";
  if (type == float64) return "double";
  if (type == complex64) return "complex";
  if (type == complex128) return "double-complex";
  return std::string(name_of(type));
}

/// Fastest first, with the axes that the image lacks last.
std::optional<std::string> dimension_order(std::string axes) {
  if (axes.ends_with("YXS") || axes.ends_with("SYX")) axes.erase(axes.rfind('S'), 1);
  std::string order(axes.rbegin(), axes.rend());
  if (order.find('Z') == std::string::npos) std::ranges::replace(order, 'Q', 'Z');
  for (const char name : {'Z', 'C', 'T'}) {
    if (order.find(name) == std::string::npos) order += name;
  }
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) return {};
  return order;
}

}  // namespace

std::optional<Stack> read_ome(const std::string& description, const std::vector<Page>& pages) {
  if (!description.starts_with('<') || description.find("openmicroscopy.org") == std::string::npos) return {};
  Document document = parse(description);
  if (!document.pixels) return {};
  Attributes& pixels = *document.pixels;
  const std::string names = outer_axes(pixels["DimensionOrder"]);
  Shape extents;
  for (const char name : names) extents.push_back(count_of(pixels, std::string("Size") + name, 1));
  std::int64_t& channels = extents[names.find('C')];
  if (channels % pages.front().shape.samples == 0) channels /= pages.front().shape.samples;

  Stack stack = stack_of(extents, names, find_planes(document, pages, names, extents));
  std::erase_if(pixels, [](const auto& entry) {
    return !entry.first.starts_with("PhysicalSize") && !entry.first.starts_with("TimeIncrement");
  });
  stack.metadata = {TiffMetadata::Dialect::ome, pixels, document.channels, {}};
  return stack;
}

std::optional<std::string> describe_ome(const ImageHeader& header, const TiffMetadata& metadata) {
  const std::optional<std::string> order = dimension_order(header.axes);
  const std::optional<std::string> type = pixel_type(header.type);
  if (!order || !type) return {};
  const std::int64_t samples = extent_of(header, 'S');
  const std::int64_t channels = extent_of(header, 'C');
  const std::int64_t depth = extent_of(header, 'Z') * extent_of(header, 'Q');
  std::string xml = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">)"
      R"(<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="{}" Type="{}" SizeX="{}" SizeY="{}" )"
      R"(SizeZ="{}" SizeC="{}" SizeT="{}"{}>)",
      *order, *type, extent_of(header, 'X'), extent_of(header, 'Y'), depth, channels * samples,
      extent_of(header, 'T'),
      metadata.dialect == TiffMetadata::Dialect::ome ? to_xml(metadata.properties) : "");
  for (std::int64_t index = 0; index < channels; ++index) {
    Attributes channel = std::ssize(metadata.channels) == channels ? metadata.channels[index] : Attributes{};
    channel["ID"] = fmt::format("Channel:0:{}", index);
    channel["SamplesPerPixel"] = std::to_string(samples);
    xml += fmt::format("<Channel{}/>", to_xml(channel));
  }
  return xml + fmt::format(R"(<TiffData IFD="0" PlaneCount="{}"/></Pixels></Image></OME>)",
                           depth * channels * extent_of(header, 'T'));
}

}  // namespace faltung::io::tiff
