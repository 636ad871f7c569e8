#pragma once

/// Image files, whole or box by box. Every error starts with the file's name.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/atomic_file.hpp"
#include "faltung/array.hpp"
#include "io/image_header.hpp"

namespace faltung::io {

class Decoder;
class Encoder;

enum class Format { npy, raw, tiff, png, fits, nifti, nrrd, metaimage };

/// Whether a PNG's palette gives colours, or its indices are the values, as they are for labels. With
/// `indices`, grey of one bit is bool.
enum class Palette { colours, indices };

/// What a file without a header holds, in C order.
struct RawLayout {
  Shape shape;
  std::string type;  ///< A name such as "uint16", or NumPy's code with a byte order, such as ">u2".
};

/// One of a file's images.
struct ImageEntry {
  std::string name = {};
  bool is_default = true;  ///< It is the first image or a peer of it, and no thumbnail or pyramid level.
};

/// What an output holds.
struct Contents {
  /// In the order in which they are written. There is one, unless there is a `source`.
  std::vector<ImageHeader> images;
  /// Empty, or an input of the output's format. The output holds a copy of all else in it that is still true.
  std::filesystem::path source = {};
  /// For each image, the number of the one in `source` that it replaces. They ascend.
  std::vector<std::size_t> replaced = {};
};

/// The format that a file's first bytes announce, if any.
[[nodiscard]] std::optional<Format> format_of_contents(const std::filesystem::path& path);

/// The format that a name's extension asks for, if any.
[[nodiscard]] std::optional<Format> format_of_name(const std::filesystem::path& path);

/// Refuses a name that asks for none.
[[nodiscard]] Format format_of_output(const std::filesystem::path& path);

/// Whether an output of the format can hold several images, and a copy of the rest of a `Contents::source`.
[[nodiscard]] bool holds_several_images(Format format);

/// Whether it can say which number of that type marks a gap.
[[nodiscard]] bool holds_nodata(Format format, ElementType type);

/// Serves one thread at a time.
class ImageReader {
 public:
  /// Reads the header, and checks that the file can hold what the header claims.
  explicit ImageReader(std::filesystem::path path, const std::optional<RawLayout>& raw = {},
                       Palette palette = Palette::colours);
  ~ImageReader();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// That of a detached header's voxels, or else empty.
  [[nodiscard]] const std::filesystem::path& detached_file() const;
  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] const std::vector<ImageEntry>& images() const { return images_; }

  /// Turns the headers and the reads to one of `images`. The first is selected from the start.
  void select(std::size_t image);

  /// Of the values that `read` gives, so its map is the identity. Gaps hold its `nodata`.
  [[nodiscard]] const ImageHeader& header() const { return header_; }
  /// Of the numbers that `read_stored` gives.
  [[nodiscard]] const ImageHeader& stored_header() const;

  /// What was odd about the file but did no harm, each as a sentence.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Fills `destination`, a host view of any type and strides, with the box of its shape that begins at
  /// `start`. This takes some 32 MiB at most, or one compressed strip or tile, but PNG and files compressed
  /// as one stream are held whole.
  void read(const Shape& start, const View& destination);
  void read_stored(const Shape& start, const View& destination);

 private:
  void require_inside(const Shape& start, const Shape& extents) const;

  std::filesystem::path path_;
  Format format_ = Format::raw;
  std::unique_ptr<Decoder> decoder_;
  std::vector<ImageEntry> images_;
  std::size_t selected_ = 0;
  ImageHeader header_;
};

/// The file appears, whole, on `commit`. Until then an older one stays as it was.
class ImageWriter {
 public:
  /// The extension names the format. Refuses a shape or type that it cannot hold.
  ImageWriter(std::filesystem::path path, const Contents& contents);
  ImageWriter(std::filesystem::path path, const ImageHeader& header);
  ~ImageWriter();

  /// Appends the elements of a host view, in C order and converted to the header's type. Boxes are thus whole
  /// planes, runs of whole rows, or parts of one row. The box after an image's last begins the next image.
  void write(const ConstView& box);
  void commit();

 private:
  void pass_finished_images();

  std::filesystem::path path_;
  AtomicFile file_;  ///< For .nhdr and .mhd, the voxels' own file.
  std::string detached_header_;
  std::unique_ptr<Encoder> encoder_;
  std::vector<std::int64_t> sizes_;  ///< Of the images.
  std::size_t image_ = 0;
  std::int64_t elements_left_ = 0;  ///< Of that image.
};

struct Image {
  ImageHeader header;
  Array pixels;
};

[[nodiscard]] Image read_image(const std::filesystem::path& path, const std::optional<RawLayout>& raw = {});

/// `pixels` has the header's shape.
void write_image(const std::filesystem::path& path, const ImageHeader& header, const ConstView& pixels);

}  // namespace faltung::io
