#pragma once

#include "io/tiff/series.hpp"

namespace faltung::io::tiff {

/// Copies pages from one file to another of the same byte order, without decoding them.
class PageCopier {
 public:
  explicit PageCopier(const TiffFile& source) : source_(source) {}

  /// Appends the page's strips or tiles, which start at `position` in `output`, and moves that past them.
  /// The pixels of `planes` - 1 more pages follow those of a single directory.
  void copy_pixels(const Page& page, std::int64_t planes, OutputFile& output, std::uint64_t& position);

  /// Points the tags of a page, or of a later plane of its run, to the copied pixels.
  void redirect(Tags& tags, const Page& page, std::int64_t plane) const;

 private:
  void copy_bytes(std::uint64_t start, std::uint64_t bytes, OutputFile& output);

  const TiffFile& source_;
  std::map<std::uint64_t, std::uint64_t>
      starts_;  ///< Of the copies, by the position of the page's directory.
  std::vector<std::byte> buffer_;
};

}  // namespace faltung::io::tiff
