#pragma once

/// What the headers of NRRD and MetaImage share: lines that each give a field a value.

#include <initializer_list>
#include <map>
#include <optional>

#include "io/codec.hpp"
#include "io/file.hpp"

namespace faltung::io {

class HeaderLines {
 public:
  explicit HeaderLines(const Path& path, std::int64_t offset = 0);

  /// Without its end, a byte order mark and the blanks around it. Nothing at the file's end.
  [[nodiscard]] std::optional<std::string> next();

  [[nodiscard]] int number() const { return number_; }

  /// Where the next line starts.
  [[nodiscard]] std::int64_t offset() const { return offset_; }

 private:
  InputFile file_;
  std::int64_t offset_;
  int number_ = 0;
};

/// Names match whatever their case and blanks. Errors name the field.
class Fields {
 public:
  [[nodiscard]] static std::string key_of(std::string_view name);

  /// Refuses a second, different value.
  void add(std::string_view name, std::string_view value);

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(key_of(name)); }

  /// The first of the synonyms that is there, or else the first.
  [[nodiscard]] std::string_view choose(std::initializer_list<std::string_view> names) const;

  /// These refuse a field that is missing.
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::vector<double> numbers(std::string_view name, std::size_t count) const;
  [[nodiscard]] Shape integers(std::string_view name, std::size_t count, std::int64_t least) const;
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t least) const {
    return integers(name, 1, least).front();
  }

 private:
  std::map<std::string, std::string> values_;
};

/// Exactly `count` numbers between any of `separators`.
[[nodiscard]] std::vector<double> parse_numbers(std::string_view name, std::string_view text,
                                                std::size_t count, std::string_view separators);

/// The file that a header at `path` names for its voxels.
[[nodiscard]] Path data_file_of(const Path& path, std::string_view name);

/// How a header names a file beside it, so that no reader trims the name or takes it for a keyword.
[[nodiscard]] std::string data_file_field(const std::string& name);

/// For the voxels' file. Readers take a percent sign for a pattern, and a line end would end the field.
[[nodiscard]] std::string spellable_name(std::string_view name);

/// Whatever the word's case and blanks. `words` are in lower case, with blanks between them.
[[nodiscard]] bool is_among(std::string_view word, std::string_view words);

}  // namespace faltung::io
