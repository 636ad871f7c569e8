#pragma once

#include <functional>

#include "io/tiff/tags.hpp"

namespace faltung::io::tiff {

inline constexpr std::uint64_t file_header_bytes = 16;

[[nodiscard]] std::string file_header(Encoding encoding, std::uint64_t first_directory);

/// Turns the tags of one page after another into a linked run of directories.
class DirectoryChain {
 public:
  using Sink = std::function<void(const std::string&)>;

  /// The bytes that `sink` gets belong at `position`, which is even, and after it.
  DirectoryChain(Encoding encoding, std::uint64_t position, Sink sink);

  void add(const Tags& tags);
  /// Returns the position after the last byte.
  std::uint64_t finish();

 private:
  /// Appends the directory, its longer values and its children, and returns where in `pending_` its link is.
  std::size_t append(const Tags& tags);
  [[nodiscard]] std::string entry_of(std::uint16_t code, const Tag& tag);
  [[nodiscard]] Tag pointers_to(const std::vector<Tags>& children);
  [[nodiscard]] std::uint64_t end() const { return position_ + pending_.size(); }

  Encoding encoding_;
  std::uint64_t position_;  ///< Of `pending_`.
  Sink sink_;
  std::string pending_;  ///< The last page, which waits to learn whether another follows.
  std::size_t link_ = 0;
  /// For each tag, the last long value and its position. Pages share one colour map or profile.
  std::map<std::uint16_t, std::pair<std::string, std::uint64_t>> shared_;
};

}  // namespace faltung::io::tiff
