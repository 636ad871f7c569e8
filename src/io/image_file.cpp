#include "io/image_file.hpp"

#include <algorithm>
#include <array>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/codec.hpp"
#include "io/file.hpp"
#include "io/medical/compression.hpp"
#include "io/medical/text_header.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "io/value_map.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

using namespace std::string_view_literals;
using Sign = std::pair<std::string_view, Format>;

constexpr auto signatures =
    std::to_array<Sign>({{"\x93NUMPY", Format::npy},
                         {"\x89PNG", Format::png},
                         {"II*\0"sv, Format::tiff},
                         {"MM\0*"sv, Format::tiff},
                         {"II+\0"sv, Format::tiff},
                         {"MM\0+"sv, Format::tiff},
                         {"SIMPLE  =", Format::fits},
                         {"NRRD", Format::nrrd},
                         {"ObjectType", Format::metaimage},
                         // The length of the header, 348 or 540, in either byte order.
                         {"\x5c\x01\0\0"sv, Format::nifti},
                         {"\0\0\x01\x5c"sv, Format::nifti},
                         {"\x1c\x02\0\0"sv, Format::nifti},
                         {"\0\0\x02\x1c"sv, Format::nifti}});

constexpr auto extensions = std::to_array<Sign>({{".npy", Format::npy},
                                                 {".png", Format::png},
                                                 {".tif", Format::tiff},
                                                 {".tiff", Format::tiff},
                                                 {".btf", Format::tiff},
                                                 {".fits", Format::fits},
                                                 {".fit", Format::fits},
                                                 {".fts", Format::fits},
                                                 {".nii", Format::nifti},
                                                 {".nii.gz", Format::nifti},
                                                 {".nrrd", Format::nrrd},
                                                 {".nhdr", Format::nrrd},
                                                 {".mha", Format::metaimage},
                                                 {".mhd", Format::metaimage},
                                                 {".raw", Format::raw},
                                                 {".bin", Format::raw}});

std::optional<Format> format_of_start(std::string_view start) {
  for (const auto& [signature, format] : signatures) {
    if (start.starts_with(signature)) return format;
  }
  return {};
}

bool name_ends_with(const Path& path, std::string_view end) {
  return lower_case(path.filename().string()).ends_with(end);
}

Format format_of_input(const Path& path) {
  if (const std::optional<Format> format = format_of_contents(path)) return *format;
  if (InputFile(path).size() == 0) reject("the file is empty");
  // Text headers may start in many ways.
  if (const auto named = format_of_name(path); named == Format::nrrd || named == Format::metaimage)
    return *named;
  if (name_ends_with(path, ".img") || name_ends_with(path, ".img.gz"))
    reject("has no header; name the .hdr file that goes with it");
  reject(
      "not a TIFF, PNG, FITS, NIfTI, NRRD, MetaImage or .npy file; for raw data give --raw-shape and "
      "--raw-dtype");
}

std::unique_ptr<Decoder> open_decoder(const Path& path, Format format, Palette palette) {
  if (format == Format::npy) return open_npy(path);
  if (format == Format::png) return open_png(path, palette);
  if (format == Format::tiff) return open_tiff(path);
  if (format == Format::fits) return open_fits(path);
  if (format == Format::nifti) return open_nifti(path);
  return format == Format::nrrd ? open_nrrd(path) : open_metaimage(path);
}

bool is_detached(const Path& name) { return name_ends_with(name, ".nhdr") || name_ends_with(name, ".mhd"); }

/// The header's extension stays in the name, so that a raw input or another header's voxels are not replaced.
Path voxel_file_of(const Path& name, const ImageHeader& header) {
  if (!is_detached(name)) return name;
  return Path(name).replace_filename(spellable_name(name.filename().native())).native() +
         (!header.compress               ? ".raw"
          : name_ends_with(name, ".mhd") ? ".zraw"
                                         : ".raw.gz");
}

/// Readers seek the voxels beside the name that they are given, so a link and its target cannot both be
/// right.
const Path& checked_header(const Path& name) {
  std::error_code ignored;
  if (is_detached(name) && is_symlink(name, ignored))
    reject("{}: is a link, which would part the header from its voxels; name its target", name.string());
  return checked_destination(name);
}

TextHeaded create_encoder(Format format, const Path& name, const Path& path, const Contents& contents) {
  const ImageHeader& header = contents.images.front();
  const bool is_gzip = name_ends_with(name, ".gz");
  if (header.compress && format != Format::nrrd && format != Format::metaimage && format != Format::png &&
      !is_gzip)
    reject("this format is not written compressed; write .nii.gz, .nrrd or .mha, or leave out --compress");
  if (format == Format::npy) return {create_npy(path, header)};
  if (format == Format::raw) return {create_raw(path, header)};
  for (const ImageHeader& image : contents.images) {
    if (image.shape.empty() || element_count(image.shape) == 0)
      reject("this format cannot hold an image of shape {}; write .npy", to_string(image.shape));
  }
  if (format == Format::png) return {create_png(path, contents)};
  if (format == Format::fits) return {create_fits(path, contents)};
  if (format == Format::nifti) return {create_nifti(path, header, is_gzip)};
  if (format == Format::tiff) return {create_tiff(path, contents, name_ends_with(name.stem(), ".ome"))};
  const std::string data_name = is_detached(name) ? voxel_file_of(name, header).filename().string() : "";
  return format == Format::nrrd ? create_nrrd(path, header, data_name)
                                : create_metaimage(path, header, data_name);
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
  if (!start.starts_with(gzip_signature)) return format_of_start(start);
  if (format_of_name(path.stem()) == Format::fits) return Format::fits;
  std::string inner(4, ' ');
  inner.resize(Decompressor(file, 0, Compression::gzip).read(inner.data(), std::ssize(inner)));
  return format_of_start(inner) == Format::nifti ? std::optional(Format::nifti) : std::nullopt;
}

std::optional<Format> format_of_name(const Path& path) {
  const std::string name = lower_case(path.filename().string());
  for (const auto& [extension, format] : extensions) {
    if (name.ends_with(extension)) return format;
  }
  return {};
}

Format format_of_output(const Path& path) {
  if (const std::optional<Format> format = format_of_name(checked_destination(path))) return *format;
  reject(
      "{}: the extension names no output format; expected .tif, .png, .fits, .nii, .nii.gz, .nrrd, .nhdr, "
      ".mha, .mhd, .npy or .raw",
      path.string());
}

bool holds_several_images(Format format) {
  return format == Format::tiff || format == Format::fits || format == Format::png;
}

bool holds_nodata(Format format, ElementType type) {
  return type != ElementType::boolean &&
         (format == Format::tiff || (format == Format::fits && is_integer(type)));
}

ImageReader::ImageReader(Path path, const std::optional<RawLayout>& raw, Palette palette)
    : path_(std::move(path)) {
  naming(path_.native(), [&] {
    if (!raw) format_ = format_of_input(path_);
    decoder_ = raw ? open_raw(path_, *raw) : open_decoder(path_, format_, palette);
    images_ = decoder_->images();
    header_ = with_map_applied(decoder_->header());
  });
}

ImageReader::~ImageReader() = default;

void ImageReader::select(std::size_t image) {
  if (image == selected_) return;
  naming(fmt::format("{}: image {}", path_.native(), image), [&] {
    if (image >= images_.size()) reject("the file holds only {}", images_.size());
    selected_ = images_.size();  // None, should this one be refused.
    decoder_->select(image);
    header_ = with_map_applied(decoder_->header());
    selected_ = image;
  });
}

const Path& ImageReader::detached_file() const { return decoder_->detached_file; }

const ImageHeader& ImageReader::stored_header() const { return decoder_->header(); }

std::vector<std::string> ImageReader::notes() const { return decoder_->notes(); }

void ImageReader::require_inside(const Shape& start, const Shape& extents) const {
  if (contains(header_.shape, start, extents)) return;
  reject("a box of {} at {} is not inside the image of {}", to_string(extents), to_string(start),
         to_string(header_.shape));
}

void ImageReader::read(const Shape& start, const View& destination) {
  const ImageHeader& stored = stored_header();
  if (stored.map.is_identity()) return read_stored(start, destination);
  naming(path_.native(), [&] {
    require_inside(start, destination.shape());
    for_each_piece(destination.shape(), stored.type, [&](Shape first, const Shape& extents) {
      const View piece = part_of(destination, {first, extents});
      std::ranges::transform(first, start, first.begin(), std::plus{});
      const Array numbers(stored.type, extents);
      decoder_->read(first, numbers);
      convert_on_host(apply_map(numbers, stored), piece);
    });
  });
}

void ImageReader::read_stored(const Shape& start, const View& destination) {
  naming(path_.native(), [&] {
    require_inside(start, destination.shape());
    if (destination.size() > 0) decoder_->read(start, destination);
  });
}

ImageWriter::ImageWriter(Path path, const Contents& contents)
    : path_(std::move(path)),
      file_(checked_destination(voxel_file_of(checked_header(path_), contents.images.at(0)))) {
  const Format format = format_of_output(path_);
  naming(path_.native(), [&] {
    for (const ImageHeader& image : contents.images) sizes_.push_back(element_count(image.shape));
    elements_left_ = sizes_.front();
    TextHeaded created = create_encoder(format, path_, file_.temporary_path(), contents);
    encoder_ = std::move(created.encoder);
    detached_header_ = std::move(created.detached_header);
  });
}

ImageWriter::ImageWriter(Path path, const ImageHeader& header)
    : ImageWriter(std::move(path), Contents{.images = {header}}) {}

ImageWriter::~ImageWriter() = default;

void ImageWriter::pass_finished_images() {
  while (elements_left_ == 0 && image_ + 1 < sizes_.size()) {
    encoder_->next_image();
    elements_left_ = sizes_[++image_];
  }
}

void ImageWriter::write(const ConstView& box) {
  naming(path_.native(), [&] {
    pass_finished_images();
    if (box.size() > elements_left_)
      reject("{} elements came, but only {} are left", box.size(), elements_left_);
    if (box.size() > 0) encoder_->write(box);
    elements_left_ -= box.size();
  });
}

void ImageWriter::commit() {
  naming(path_.native(), [&] {
    pass_finished_images();
    if (elements_left_ > 0) reject("{} elements are still to be written", elements_left_);
    encoder_->finish();
  });
  if (detached_header_.empty()) return file_.commit();
  // Neither file replaces an older one until both are whole.
  AtomicFile header(path_);
  naming(path_.native(), [&] {
    OutputFile text(header.temporary_path());
    text.write(detached_header_.data(), detached_header_.size());
    text.close();
  });
  file_.commit();
  header.commit();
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
