#include "io/tiff/xml.hpp"

#include <expat.h>

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io::tiff {
namespace {

constexpr std::size_t deepest_nesting = 200;

/// The elements that have started and not ended, below one that stands for the document.
struct Builder {
  XML_Parser parser;
  std::vector<Element> open = std::vector<Element>(1);
};

void on_start(void* user, const char* name, const char** pairs) {
  auto& builder = *static_cast<Builder*>(user);
  Element& element = builder.open.emplace_back(Element{name});
  for (; *pairs != nullptr; pairs += 2) element.attributes.emplace_back(pairs[0], pairs[1]);
  if (builder.open.size() > deepest_nesting) XML_StopParser(builder.parser, XML_FALSE);
}

void on_end(void* user, const char* /*name*/) {
  std::vector<Element>& open = static_cast<Builder*>(user)->open;
  open[open.size() - 2].children.push_back(std::move(open.back()));
  open.pop_back();
}

void on_text(void* user, const char* text, int length) {
  Element& element = static_cast<Builder*>(user)->open.back();
  (element.children.empty() ? element.text : element.children.back().tail).append(text, length);
}

std::string escaped(const std::string& text, bool in_attribute) {
  std::string result;
  for (const char letter : replaced(replaced(as_utf8(text), "\uFFFE", " "), "\uFFFF", " ")) {
    const bool is_space = letter == '\t' || letter == '\n';
    if (letter == '&' || letter == '<' || letter == '>') {
      result += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : "&gt;";
    } else if (letter == '\r' || (in_attribute && (is_space || letter == '"'))) {
      result += fmt::format("&#{};", int{letter});
    } else {
      result += is_control(letter) && !is_space ? ' ' : letter;  // XML has no way to hold those.
    }
  }
  return result;
}

void append(std::string& xml, const Element& element) {
  xml += '<' + element.name;
  for (const auto& [key, value] : element.attributes)
    xml += fmt::format(" {}=\"{}\"", key, escaped(value, true));
  if (element.text.empty() && element.children.empty()) {
    xml += "/>";
    return;
  }
  xml += '>' + escaped(element.text, false);
  for (const Element& child : element.children) {
    append(xml, child);
    xml += escaped(child.tail, false);
  }
  xml += fmt::format("</{}>", element.name);
}

auto attribute_of(auto& attributes, std::string_view key) {
  return std::ranges::find_if(attributes, [&](const auto& attribute) { return attribute.first == key; });
}

}  // namespace

bool Element::is(std::string_view local_name) const {
  return std::string_view(name).substr(name.rfind(':') + 1) == local_name;
}

bool Element::has(std::string_view key) const { return attribute_of(attributes, key) != attributes.end(); }

std::string Element::get(std::string_view key) const {
  return has(key) ? attribute_of(attributes, key)->second : "";
}

void Element::set(const std::string& key, std::string value) {
  if (!has(key)) attributes.emplace_back(key, "");
  attribute_of(attributes, key)->second = std::move(value);
}

void Element::unset(std::string_view key) {
  if (has(key)) attributes.erase(attribute_of(attributes, key));
}

const Element* Element::find(std::string_view local_name) const {
  const auto found =
      std::ranges::find_if(children, [&](const Element& child) { return child.is(local_name); });
  return found == children.end() ? nullptr : &*found;
}

Element* Element::find(std::string_view local_name) {
  return const_cast<Element*>(std::as_const(*this).find(local_name));
}

std::vector<const Element*> Element::all(std::string_view local_name) const {
  std::vector<const Element*> found;
  for (const Element& child : children) {
    if (child.is(local_name)) found.push_back(&child);
  }
  return found;
}

Element Element::relative(std::string_view local_name) const {
  return {name.substr(0, name.rfind(':') + 1).append(local_name)};
}

Element parse_xml(const std::string& text, std::string_view what) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                            XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  Builder builder{parser.get()};
  XML_SetUserData(parser.get(), &builder);
  XML_SetElementHandler(parser.get(), on_start, on_end);
  XML_SetCharacterDataHandler(parser.get(), on_text);
  if (XML_Parse(parser.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK) {
    const XML_Error error = XML_GetErrorCode(parser.get());
    if (error == XML_ERROR_NO_MEMORY) throw std::bad_alloc();
    if (error == XML_ERROR_ABORTED) reject("{} nests more than {} elements", what, deepest_nesting);
    reject("{} is damaged: {}", what, XML_ErrorString(error));
  }
  return std::move(builder.open.front().children.front());
}

std::string to_xml(const Element& element) {
  std::string xml;
  append(xml, element);
  return xml;
}

std::string as_utf8(const std::string& text) {
  const auto is_ascii = [](unsigned char letter) { return letter < 0x80; };
  if (std::ranges::all_of(text, is_ascii)) return text;
  using Handler = nlohmann::json::error_handler_t;
  const nlohmann::json value = text;
  if (value.dump(-1, ' ', false, Handler::ignore) == value.dump(-1, ' ', false, Handler::replace))
    return text;
  std::string wide;
  for (const unsigned char letter : text) {
    if (!is_ascii(letter)) wide += static_cast<char>(0xC0 | letter >> 6);
    wide += static_cast<char>(is_ascii(letter) ? letter : letter & 0xBF);
  }
  return wide;
}

}  // namespace faltung::io::tiff
