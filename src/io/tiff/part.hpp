#pragma once

/// An output file is made of parts: the results, and copies of the series that they leave true.

#include "io/tiff/movement.hpp"
#include "io/tiff/series.hpp"

namespace faltung::io::tiff {

struct Part {
  enum class Kind {
    result,
    copy,
    repeat  ///< An unchanged preview or mask. Its pixels are passed over, since a copy holds them.
  };

  Kind kind = Kind::result;
  const Series* source = nullptr;  ///< Null where there is no source file.
  ImageHeader header = {};         ///< Of what is stored. A copy has one only if it is described anew.
  /// Of the numbers that come, if the dialect cannot hold their map and so stores their values.
  std::optional<ImageHeader> unmapped = {};
  Dialect dialect = Dialect::shaped;
  Tags tags = {};  ///< Of the first page, except where a result's strips are.
  bool has_new_resolution = false;
  std::size_t place = 0;       ///< Among the file's pages.
  std::uint64_t position = 0;  ///< Of a result's pixels.

  [[nodiscard]] bool is_result() const { return kind == Kind::result; }
  /// Whether it inherits nothing from a TIFF file.
  [[nodiscard]] bool is_foreign() const { return is_result() && metadata_of(header) == nullptr; }
  [[nodiscard]] const TiffMetadata& inherited() const;
  [[nodiscard]] std::int64_t pages() const;
  /// The source's page that has the tags and the SubIFDs for this page, or null.
  [[nodiscard]] const Page* origin(std::int64_t page) const;
  /// Reads the header of a copy.
  const ImageHeader& load_header(TiffFile* file);
};

/// The results in the order in which they come, and then the copies. `source` and its series may be absent.
[[nodiscard]] std::vector<Part> list_parts(const Contents& contents, TiffFile* source,
                                           const std::vector<Series>& all);

/// The parts that have pages, in the order of the file.
[[nodiscard]] std::vector<Part*> in_file_order(std::vector<Part>& parts);

void choose_dialects(const std::vector<Part*>& parts, TiffFile* source, bool must_be_ome);

/// Chooses each part's dialect, and gives it the tags of its first page.
void describe_parts(std::vector<Part>& parts, TiffFile* source, bool must_be_ome);

}  // namespace faltung::io::tiff
