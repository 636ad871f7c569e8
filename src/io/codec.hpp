#pragma once

/// What each format implements. `ImageReader` and `ImageWriter` check the arguments and add the file's name
/// to errors.

#include <filesystem>
#include <memory>

#include "io/image_file.hpp"

namespace faltung::io {

class Decoder {
 public:
  virtual ~Decoder() = default;
  /// At least one, in the file's order. An image that cannot be read is listed, and refused by `select`.
  [[nodiscard]] virtual std::vector<ImageEntry> images() const { return {{}}; }
  /// Turns `header` and `read` to that image. The first image is selected from the start.
  virtual void select(std::size_t /*image*/) {}
  /// Of the numbers that `read` gives. The caller applies the header's map and no-data value.
  [[nodiscard]] virtual const ImageHeader& header() const = 0;
  /// What was odd about the file but did no harm, each as a sentence.
  [[nodiscard]] virtual std::vector<std::string> notes() const { return {}; }
  /// The box is inside the image and not empty.
  virtual void read(const Shape& start, const View& destination) = 0;

  std::filesystem::path detached_file;  ///< Holds the values, where the header has a file of its own.
};

class Encoder {
 public:
  virtual ~Encoder() = default;
  virtual void write(const ConstView& box) = 0;
  /// Comes between the last box of an image and the first of the next.
  virtual void next_image() {}
  virtual void finish() = 0;
};

using Path = std::filesystem::path;

[[nodiscard]] std::unique_ptr<Decoder> open_fits(const Path& path);
[[nodiscard]] std::unique_ptr<Decoder> open_metaimage(const Path& path);
[[nodiscard]] std::unique_ptr<Decoder> open_nifti(const Path& path);
[[nodiscard]] std::unique_ptr<Decoder> open_nrrd(const Path& path);
[[nodiscard]] std::unique_ptr<Decoder> open_npy(const Path& path);
[[nodiscard]] std::unique_ptr<Decoder> open_png(const Path& path, Palette palette);
[[nodiscard]] std::unique_ptr<Decoder> open_raw(const Path& path, const RawLayout& layout);
[[nodiscard]] std::unique_ptr<Decoder> open_tiff(const Path& path);

[[nodiscard]] std::unique_ptr<Encoder> create_fits(const Path& path, const Contents& contents);
[[nodiscard]] std::unique_ptr<Encoder> create_nifti(const Path& path, const ImageHeader& header,
                                                    bool as_gzip);
[[nodiscard]] std::unique_ptr<Encoder> create_npy(const Path& path, const ImageHeader& header);
[[nodiscard]] std::unique_ptr<Encoder> create_png(const Path& path, const Contents& contents);
[[nodiscard]] std::unique_ptr<Encoder> create_raw(const Path& path, const ImageHeader& header);
[[nodiscard]] std::unique_ptr<Encoder> create_tiff(const Path& path, const Contents& contents, bool as_ome);

/// With a `data_name`, `path` gets the voxels alone, and the header that refers to them by that name is left
/// to the caller.
struct TextHeaded {
  std::unique_ptr<Encoder> encoder;
  std::string detached_header = {};
};

[[nodiscard]] TextHeaded create_metaimage(const Path& path, const ImageHeader& header,
                                          const std::string& data_name);
[[nodiscard]] TextHeaded create_nrrd(const Path& path, const ImageHeader& header,
                                     const std::string& data_name);

}  // namespace faltung::io
