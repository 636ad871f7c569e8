/// PNG through libspng. Palettes, transparent colours and depths under 8 bits are expanded, as viewers do.

#include <spng.h>

#include <algorithm>
#include <array>
#include <span>

#include "convert/host_copy.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/codec.hpp"
#include "io/file.hpp"
#include "io/png_metadata.hpp"

namespace faltung::io {
namespace {

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

constexpr std::int64_t signature_bytes = 8;
constexpr std::int64_t longest_side = 0x7fffffff;

/// By number of channels, from one.
constexpr std::array<std::uint8_t, 4> colour_types{SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA,
                                                   SPNG_COLOR_TYPE_TRUECOLOR,
                                                   SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};

Context make_context(int flags) {
  Context context(spng_ctx_new(flags), spng_ctx_free);
  if (!context) throw std::bad_alloc();
  return context;
}

std::int64_t stored_channels(const spng_ihdr& ihdr) {
  if (ihdr.color_type == SPNG_COLOR_TYPE_INDEXED) return 1;
  return std::ranges::find(colour_types, ihdr.color_type) - colour_types.begin() + 1;
}

/// The file without the optional chunks that are not used. libspng would inflate and keep all texts and
/// profiles, whatever their size, and gives up after a thousand.
class NeededChunks {
 public:
  /// Refuses a file that lacks its end.
  explicit NeededChunks(const InputFile& file) : file_(file) {
    for (std::int64_t chunk = signature_bytes; name_at(chunk) != "IEND";) chunk = end_of(chunk);
  }

  /// For `spng_set_png_stream`.
  static int serve(spng_ctx* /*context*/, void* self, void* destination, std::size_t bytes) noexcept {
    try {
      static_cast<NeededChunks*>(self)->read({static_cast<char*>(destination), bytes});
      return SPNG_OK;
    } catch (const std::exception&) {
      return SPNG_IO_ERROR;
    }
  }

 private:
  /// A chunk is a length, a name, the data and a checksum.
  [[nodiscard]] std::string name_at(std::int64_t chunk) const {
    return file_.read_text(chunk, 12).substr(4, 4);
  }
  [[nodiscard]] std::int64_t end_of(std::int64_t chunk) const {
    return chunk + 12 + static_cast<std::int64_t>(file_.read_unsigned(chunk, 4, true));
  }

  /// The name of an optional chunk starts in lower case.
  [[nodiscard]] bool is_needed(std::int64_t chunk) const {
    const std::string name = name_at(chunk);
    return name[0] < 'a' || name == "tRNS" || name == "pHYs";
  }

  void read(std::span<char> destination) {
    while (!destination.empty()) {
      if (position_ == chunk_end_) {
        while (!is_needed(position_)) position_ = end_of(position_);
        chunk_end_ = end_of(position_);
      }
      const std::int64_t count = std::min(std::ssize(destination), chunk_end_ - position_);
      file_.read(position_, count, destination.data());
      position_ += count;
      destination = destination.subspan(count);
    }
  }

  const InputFile& file_;
  std::int64_t position_ = 0;
  std::int64_t chunk_end_ = signature_bytes;
};

struct Expansion {
  spng_format format;
  std::int64_t channels;
};

Expansion expansion_for(const spng_ihdr& ihdr, bool has_transparency) {
  const bool wide = ihdr.bit_depth == 16;
  if (ihdr.color_type == SPNG_COLOR_TYPE_GRAYSCALE) {
    if (has_transparency) return {wide ? SPNG_FMT_GA16 : SPNG_FMT_GA8, 2};
    return {wide ? SPNG_FMT_PNG : SPNG_FMT_G8, 1};
  }
  if (has_transparency) return {wide ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, 4};
  if (ihdr.color_type == SPNG_COLOR_TYPE_INDEXED) return {SPNG_FMT_RGB8, 3};
  return {SPNG_FMT_PNG, stored_channels(ihdr)};
}

class PngDecoder final : public Decoder {
 public:
  PngDecoder(const Path& path, Palette palette) : file_(path) {
    check(spng_set_png_stream(context_.get(), NeededChunks::serve, &chunks_));
    // Otherwise a damaged transparent colour or pixel size is silently dropped.
    check(spng_set_crc_action(context_.get(), SPNG_CRC_ERROR, SPNG_CRC_ERROR));
    spng_ihdr ihdr{};
    check(spng_get_ihdr(context_.get(), &ihdr));
    const double bytes =
        1.0 * ihdr.width * ihdr.height * static_cast<double>(stored_channels(ihdr)) * ihdr.bit_depth / 8;
    if (bytes > static_cast<double>(file_.size() * best_deflate_ratio)) {
      reject("the header claims {} x {} pixels, more than {} bytes can hold", ihdr.height, ihdr.width,
             file_.size());
    }
    spng_trns transparency{};
    const bool is_mask =
        palette == Palette::indices && ihdr.color_type == SPNG_COLOR_TYPE_GRAYSCALE && ihdr.bit_depth == 1;
    if (is_mask || (palette == Palette::indices && ihdr.color_type == SPNG_COLOR_TYPE_INDEXED))
      index_bits_ = ihdr.bit_depth;
    const Expansion expansion =
        index_bits_ > 0 ? Expansion{SPNG_FMT_PNG, 1}
                        : expansion_for(ihdr, has_chunk(spng_get_trns(context_.get(), &transparency)));
    format_ = expansion.format;
    header_ = {
        {ihdr.height, ihdr.width}, ihdr.bit_depth == 16 ? ElementType::uint16 : ElementType::uint8, "YX"};
    if (is_mask) header_.type = ElementType::boolean;
    if (expansion.channels > 1) {
      header_.shape.push_back(expansion.channels);
      header_.axes += 'S';
    }
    if (spng_phys size{}; has_chunk(spng_get_phys(context_.get(), &size))) {
      header_.metadata = PngMetadata{size.ppu_x, size.ppu_y, size.unit_specifier};
    }
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    if (!pixels_) pixels_ = decode();
    convert_on_host(box_of<View>(*pixels_, start, destination.shape()), destination);
  }

 private:
  static void check(int status) {
    if (status == SPNG_IO_EOF || status == SPNG_EOF) reject("the PNG file is cut short");
    if (status == SPNG_IO_ERROR) fail(ErrorKind::io, "cannot read the rest of the PNG file");
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK) reject("the PNG file is damaged: {}", spng_strerror(status));
  }

  static bool has_chunk(int status) {
    if (status != SPNG_ECHUNKAVAIL) check(status);
    return status == SPNG_OK;
  }

  Array decode() {
    Array pixels(header_.type, header_.shape);
    const std::size_t bytes = pixels.size() * size_of(pixels.type());
    check(spng_decode_image(context_.get(), pixels.data(), bytes, format_, SPNG_DECODE_TRNS));
    check(spng_decode_chunks(context_.get()));  // The last checksum comes after the last pixel.
    if (index_bits_ > 0 && index_bits_ < 8) unpack_indices(reinterpret_cast<std::uint8_t*>(pixels.data()));
    return pixels;
  }

  /// In place, from the end. Each row starts on a new byte, at its high bits.
  void unpack_indices(std::uint8_t* pixels) const {
    const std::int64_t width = header_.shape[1];
    const std::int64_t row_bytes = ceil_div(width * index_bits_, 8);
    for (std::int64_t pixel = element_count(header_.shape); pixel-- > 0;) {
      const std::int64_t bit = pixel % width * index_bits_;
      pixels[pixel] = pixels[pixel / width * row_bytes + bit / 8] >> (8 - index_bits_ - bit % 8) &
                      ((1 << index_bits_) - 1);
    }
  }

  InputFile file_;
  NeededChunks chunks_{file_};
  Context context_ = make_context(0);
  spng_format format_ = SPNG_FMT_PNG;
  int index_bits_ = 0;  ///< Unless a palette is expanded.
  ImageHeader header_;
  std::optional<Array> pixels_;
};

/// How an array lies in a picture.
struct Picture {
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
  bool planar;
};

Picture picture_of(const ImageHeader& header) {
  const Shape& shape = header.shape;
  std::size_t first = 0;
  while (shape.size() - first > 2 && shape[first] == 1 && header.axis_name(first) != 'Y') ++first;
  const std::size_t rank = shape.size() - first;
  if (rank == 2) return {shape[first], shape[first + 1], 1, false};
  if (rank == 3) {
    const auto holds_colour = [&](std::size_t axis, std::string_view names) {
      return shape[axis] <= 4 && names.find(header.axis_name(axis)) != std::string_view::npos;
    };
    if (holds_colour(first + 2, "SCQ")) return {shape[first], shape[first + 1], shape[first + 2], false};
    if (holds_colour(first, "S")) return {shape[first + 1], shape[first + 2], shape[first], true};
  }
  reject("PNG holds rows x columns with up to 4 colours, not {}; write .tif, .fits or .npy",
         to_string(shape));
}

ElementType stored_type(ElementType type) {
  if (type == ElementType::boolean) return ElementType::uint8;
  if (type == ElementType::uint8 || type == ElementType::uint16) return type;
  reject("PNG holds uint8 or uint16, not {}; give one of them as --dtype, or write .tif, .fits or .npy",
         name_of(type));
}

class PngEncoder final : public Encoder {
 public:
  PngEncoder(const Path& path, const ImageHeader& header)
      : file_(path), picture_(picture_of(header)), type_(stored_type(header.type)) {
    if (std::max(picture_.height, picture_.width) > longest_side) reject("PNG holds sides under 2^31");
    spng_ihdr ihdr{};
    ihdr.width = picture_.width;
    ihdr.height = picture_.height;
    ihdr.bit_depth = 8 * size_of(type_);
    ihdr.color_type = colour_types[picture_.channels - 1];
    check(spng_set_png_file(context_.get(), file_.stream()));
    check(spng_set_ihdr(context_.get(), &ihdr));
    if (const auto* metadata = std::any_cast<PngMetadata>(&header.metadata)) {
      spng_phys size{metadata->pixels_per_unit_x, metadata->pixels_per_unit_y, metadata->unit};
      check(spng_set_phys(context_.get(), &size));
    }
    check(spng_encode_image(context_.get(), nullptr, 0, SPNG_FMT_PNG,
                            SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
  }

  void write(const ConstView& box) override {
    for_each_piece(box.shape(), type_, [&](const Shape& start, const Shape& extents) {
      const std::size_t held = pending_.size();
      pending_.resize(held + element_count(extents) * size_of(type_));
      convert_on_host(box_of(box, start, extents), View(&pending_[held], type_, extents));
      if (!picture_.planar) encode_whole_rows();
    });
  }

  void finish() override {
    if (picture_.planar) {
      interleave_planes();
      encode_whole_rows();
    }
    file_.close();
  }

 private:
  /// The library does not report every write that fails.
  void check(int status) const {
    if (std::ferror(file_.stream()) != 0) OutputFile::fail_to_write();
    if (status == SPNG_EMEM) throw std::bad_alloc();
    if (status != SPNG_OK && status != SPNG_EOI)
      fail(ErrorKind::io, "cannot write: {}", spng_strerror(status));
  }

  void encode_whole_rows() {
    const std::int64_t row_bytes = picture_.width * picture_.channels * size_of(type_);
    auto row = pending_.begin();
    for (; pending_.end() - row >= row_bytes; row += row_bytes) {
      check(spng_encode_row(context_.get(), &*row, row_bytes));
    }
    pending_.erase(pending_.begin(), row);
  }

  void interleave_planes() {
    const ConstView planes(pending_.data(), type_, {picture_.channels, picture_.height, picture_.width});
    const ConstView pixels = transposed(planes, std::array{1, 2, 0});
    std::vector<std::byte> interleaved(pending_.size());
    convert_on_host(pixels, View(interleaved.data(), type_, pixels.shape()));
    pending_ = std::move(interleaved);
  }

  OutputFile file_;
  Context context_ = make_context(SPNG_CTX_ENCODER);
  Picture picture_;
  ElementType type_;
  std::vector<std::byte> pending_;
};

}  // namespace

std::unique_ptr<Decoder> open_png(const Path& path, Palette palette) {
  return std::make_unique<PngDecoder>(path, palette);
}

std::unique_ptr<Encoder> create_png(const Path& path, const Contents& contents) {
  const ImageHeader& header = contents.images.front();
  return std::make_unique<PngEncoder>(path, header);
}

}  // namespace faltung::io
