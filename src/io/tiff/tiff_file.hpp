#pragma once

#include <tiffio.h>

#include <memory>
#include <string>
#include <vector>

#include "io/codec.hpp"
#include "io/file.hpp"
#include "io/tiff/tags.hpp"

namespace faltung::io::tiff {

/// What the pages of one image have in common.
struct PageShape {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t samples = 1;
  bool planar = false;  ///< Whether each sample has a plane of its own.
  int bits = 0;
  int sample_format = SAMPLEFORMAT_UINT;
  std::int64_t depth = 1;  ///< A page may be a volume.

  auto operator<=>(const PageShape&) const = default;

  [[nodiscard]] ElementType type() const;
  /// In the order of storage, with axes for samples and depth where there are several.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] std::string axes() const;
};

struct Page {
  std::uint64_t position = 0;  ///< Of its directory.
  PageShape shape = {};
  std::uint32_t role = 0;  ///< The bits of NewSubfileType that mark a reduced copy and a mask.
  bool is_tiled = false;
  std::size_t number = 0;         ///< In the file's main chain. A SubIFD has its parent's.
  std::vector<Page> nested = {};  ///< Its SubIFDs.
};

/// An open libtiff handle whose complaints become errors and are never printed.
class TiffFile {
 public:
  explicit TiffFile(const Path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* handle() const { return handle_.get(); }
  [[nodiscard]] const InputFile& bytes() const { return bytes_; }

  [[nodiscard]] Encoding encoding() const;
  [[nodiscard]] Tags tags(const Page& page, std::initializer_list<std::uint16_t> wanted = {}) const {
    return read_tags(bytes_, encoding(), page.position, wanted);
  }

  /// Walks the whole chain of directories, once, straight after opening.
  [[nodiscard]] std::vector<Page> list_pages();
  void select(const Page& page);

  /// A numeric tag of the selected page, or the standard's default.
  template <class Number>
  [[nodiscard]] Number field(std::uint32_t tag) const {
    Number value{};
    TIFFGetFieldDefaulted(handle(), tag, &value);
    return value;
  }

  /// Whether the selected page's strips hold its samples as they are, so that they can be read without
  /// libtiff.
  [[nodiscard]] bool has_plain_strips() const;
  /// Whether libtiff turns the selected page's colours into RGB.
  [[nodiscard]] bool becomes_rgb() const;

  /// Refuses the file if a call failed, or if libtiff has noticed damage and carried on.
  void check(bool succeeded) const;

 private:
  static int on_error(TIFF*, void* self, const char*, const char* format, va_list arguments);
  static int on_warning(TIFF*, void* self, const char*, const char* format, va_list arguments);
  [[nodiscard]] Page current_page() const;
  void list_nested(Page& page);

  InputFile bytes_;
  std::string last_error_;
  std::string damage_;
  bool is_out_of_memory_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
};

}  // namespace faltung::io::tiff
