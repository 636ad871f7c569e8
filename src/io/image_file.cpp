#include "io/image_file.hpp"

#include <array>

#include "core/layout.hpp"
#include "io/codec.hpp"
#include "io/file.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"

namespace faltung::io {
namespace {

using namespace std::string_view_literals;
using Sign = std::pair<std::string_view, Format>;

constexpr auto signatures = std::to_array<Sign>({{"\x93NUMPY", Format::npy},
                                                 {"\x89PNG", Format::png},
                                                 {"II*\0"sv, Format::tiff},
                                                 {"MM\0*"sv, Format::tiff},
                                                 {"II+\0"sv, Format::tiff},
                                                 {"MM\0+"sv, Format::tiff},
                                                 {"SIMPLE  =", Format::fits}});

constexpr auto extensions = std::to_array<Sign>({{".npy", Format::npy},
                                                 {".png", Format::png},
                                                 {".tif", Format::tiff},
                                                 {".tiff", Format::tiff},
                                                 {".btf", Format::tiff},
                                                 {".fits", Format::fits},
                                                 {".fit", Format::fits},
                                                 {".fts", Format::fits},
                                                 {".raw", Format::raw},
                                                 {".bin", Format::raw}});

std::unique_ptr<Decoder> open_decoder(const Path& path) {
  const std::optional<Format> format = format_of_contents(path);
  if (format == Format::npy) return open_npy(path);
  if (format == Format::png) return open_png(path);
  if (format == Format::tiff) return open_tiff(path);
  if (format == Format::fits) return open_fits(path);
  if (InputFile(path).size() == 0) reject("the file is empty");
  reject("not a TIFF, PNG, FITS or .npy file; for raw data give --raw-shape and --raw-dtype");
}

std::unique_ptr<Encoder> create_encoder(const Path& name, const Path& path, const ImageHeader& header) {
  const std::optional<Format> format = format_of_name(name);
  if (format == Format::npy) return create_npy(path, header);
  if (format == Format::raw) return create_raw(path, header);
  if (!format) reject("the extension names no output format; expected .tif, .png, .fits, .npy or .raw");
  if (header.shape.empty() || element_count(header.shape) == 0) {
    reject("this format cannot hold an image of shape {}; write .npy", to_string(header.shape));
  }
  if (format == Format::png) return create_png(path, header);
  if (format == Format::fits) return create_fits(path, header);
  return create_tiff(path, header, lower_case(name.stem().string()).ends_with(".ome"));
}

/// A path that can never be written is the caller's mistake, unlike a failure of the disk.
const Path& checked_destination(const Path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status)) reject("{}: exists and is not a file", path.string());
  if (path.has_parent_path() && !is_directory(path.parent_path(), ignored)) {
    reject("{}: the folder {} does not exist", path.string(), path.parent_path().string());
  }
  return path;
}

bool contains(const Shape& shape, const Shape& start, const Shape& extents) {
  if (start.size() != shape.size() || extents.size() != shape.size()) return false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (start[axis] < 0 || start[axis] > shape[axis] - extents[axis]) return false;
  }
  return true;
}

}  // namespace

std::optional<Format> format_of_contents(const Path& path) {
  const InputFile file(path);
  const std::string start = file.read_text(0, std::min<std::int64_t>(file.size(), 16));
  for (const auto& [signature, format] : signatures) {
    if (start.starts_with(signature)) return format;
  }
  if (start.starts_with("\x1f\x8b") && format_of_name(path.stem()) == Format::fits) return Format::fits;
  return {};
}

std::optional<Format> format_of_name(const Path& path) {
  const std::string name = lower_case(path.filename().string());
  for (const auto& [extension, format] : extensions) {
    if (name.ends_with(extension)) return format;
  }
  return {};
}

ImageReader::ImageReader(Path path, const std::optional<RawLayout>& raw) : path_(std::move(path)) {
  naming(path_.native(), [&] { decoder_ = raw ? open_raw(path_, *raw) : open_decoder(path_); });
}

ImageReader::~ImageReader() = default;

const ImageHeader& ImageReader::header() const { return decoder_->header(); }

void ImageReader::read(const Shape& start, const View& destination) {
  naming(path_.native(), [&] {
    if (!contains(header().shape, start, destination.shape())) {
      reject("a box of {} at {} is not inside the image of {}", to_string(destination.shape()),
             to_string(start), to_string(header().shape));
    }
    if (destination.size() > 0) decoder_->read(start, destination);
  });
}

ImageWriter::ImageWriter(Path path, const ImageHeader& header)
    : path_(std::move(path)), file_(checked_destination(path_)), elements_left_(element_count(header.shape)) {
  naming(path_.native(), [&] { encoder_ = create_encoder(path_, file_.temporary_path(), header); });
}

ImageWriter::~ImageWriter() = default;

void ImageWriter::write(const ConstView& box) {
  naming(path_.native(), [&] {
    if (box.size() > elements_left_)
      reject("{} elements came, but only {} are left", box.size(), elements_left_);
    if (box.size() > 0) encoder_->write(box);
    elements_left_ -= box.size();
  });
}

void ImageWriter::commit() {
  naming(path_.native(), [&] {
    if (elements_left_ > 0) reject("{} elements are still to be written", elements_left_);
    encoder_->finish();
  });
  file_.commit();
}

Image read_image(const Path& path, const std::optional<RawLayout>& raw) {
  ImageReader reader(path, raw);
  const ImageHeader& header = reader.header();
  const Array pixels = naming(path.native(), [&] { return Array(header.type, header.shape); });
  reader.read(Shape(header.shape.size(), 0), pixels);
  return {header, pixels};
}

void write_image(const Path& path, const ImageHeader& header, const ConstView& pixels) {
  ImageWriter writer(path, header);
  writer.write(pixels);
  writer.commit();
}

}  // namespace faltung::io
