#pragma once

/// A whole XML document, so that OME's and GDAL's can be changed in places and passed on.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faltung::io::tiff {

struct Element {
  std::string name;  ///< With any prefix. The functions below take names without one.
  std::vector<std::pair<std::string, std::string>> attributes = {};
  std::string text = {};  ///< Before the first child.
  std::vector<Element> children = {};
  std::string tail = {};  ///< After the end tag.

  [[nodiscard]] bool is(std::string_view local_name) const;
  [[nodiscard]] bool has(std::string_view key) const;
  /// Empty where the attribute is absent.
  [[nodiscard]] std::string get(std::string_view key) const;
  void set(const std::string& key, std::string value);
  void unset(std::string_view key);

  /// The first child of that name, or null.
  [[nodiscard]] const Element* find(std::string_view local_name) const;
  [[nodiscard]] Element* find(std::string_view local_name);
  [[nodiscard]] std::vector<const Element*> all(std::string_view local_name) const;
  /// A new element in this one's namespace.
  [[nodiscard]] Element relative(std::string_view local_name) const;
};

/// `what` names the document in a refusal.
[[nodiscard]] Element parse_xml(const std::string& text, std::string_view what);

/// In UTF-8, without a declaration.
[[nodiscard]] std::string to_xml(const Element& element);

/// The text if it is UTF-8, and otherwise its reading as Latin-1.
[[nodiscard]] std::string as_utf8(const std::string& text);

}  // namespace faltung::io::tiff
