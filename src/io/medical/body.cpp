#include "io/medical/body.hpp"

#include <algorithm>
#include <limits>

#include "core/layout.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

/// A block of 46 MB of zeros takes over 23 bytes.
constexpr std::int64_t best_bzip2_ratio = 2'000'000;
constexpr std::int64_t line_end_bytes = 2;
constexpr std::string_view blanks = " \t\r\n\f\v,";

template <class Work>
auto naming_if_detached(const Body& body, Work&& work) {
  return body.is_detached ? naming(body.file.native(), work) : work();
}

std::int64_t bytes_of(const ImageHeader& header) {
  return element_count(header.shape) * size_of(header.type);
}

[[noreturn]] void reject_length(const ImageHeader& header, std::int64_t found) {
  reject("{}: there are {} bytes of voxels, but {} {} takes {}",
         found < bytes_of(header) ? "the file is cut short" : "the header's shape or type is wrong", found,
         to_string(header.shape), name_of(header.type), bytes_of(header));
}

template <class Number>
void parse_decimals(std::string_view text, const View& voxels) {
  std::vector<Number> values;
  for (text = trimmed(text, blanks); !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    const std::optional<Number> value = parse_number<Number>(word);
    const std::int64_t bits = 8 * size_of(voxels.type());
    bool fits = value.has_value();
    if constexpr (std::is_integral_v<Number>) {
      const Number high = value.value_or(0) >> (bits - 1);
      fits = fits && (high == 0 || high == (std::is_signed_v<Number> ? Number(-1) : 1));
    }
    if (!fits)
      reject("voxel {} is '{}', which is no {}", values.size(), excerpt(word), name_of(voxels.type()));
    values.push_back(*value);
    text = trimmed(text.substr(word.size()), blanks);
  }
  if (std::ssize(values) != voxels.size())
    reject("there are {} values, but {} takes {}", values.size(), to_string(voxels.shape()), voxels.size());
  convert_on_host(ConstView(values.data(), voxels.shape()), voxels);
}

/// Voxels that can only be decoded from first to last.
class StreamDecoder final : public Decoder {
 public:
  StreamDecoder(Body body, ImageHeader header)
      : body_(std::move(body)), file_(body_.file), header_(std::move(header)) {
    file_.require(body_.offset, 0);
    const std::int64_t stored = file_.size() - body_.offset;
    const std::int64_t ratio = !body_.compression                        ? size_of(header_.type)
                               : body_.compression == Compression::bzip2 ? best_bzip2_ratio
                                                                         : best_deflate_ratio;
    if (bytes_of(header_) / ratio > stored) {
      reject("the file is cut short: the header claims {} {}, more than {} bytes can hold",
             to_string(header_.shape), name_of(header_.type), stored);
    }
    if (body_.skip < 0 && !body_.compression) reject("voxels in text cannot be counted from the file's end");
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }

  void read(const Shape& start, const View& destination) override {
    if (!voxels_) {
      const bool is_whole = destination.shape() == header_.shape && destination.type() == header_.type;
      if (is_whole && is_dense(destination)) return decode(destination);
      const Array voxels(header_.type, header_.shape);
      decode(voxels);
      voxels_ = voxels;
    }
    convert_on_host(part_of(*voxels_, {start, destination.shape()}), destination);
  }

 private:
  void decode(const View& voxels) const {
    naming_if_detached(body_, [&] {
      if (body_.spelling == Spelling::decimal) return read_decimal(voxels);
      const std::span bytes(voxels.data(), bytes_of(header_));
      body_.compression ? unpack(bytes) : read_hexadecimal(bytes);
      if (body_.big_endian) swap_bytes(bytes, header_.type);
    });
  }

  void unpack(std::span<std::byte> bytes) const {
    constexpr std::int64_t all = std::numeric_limits<std::int64_t>::max();
    const auto open = [this] { return Decompressor(file_, body_.offset, *body_.compression); };
    const std::int64_t skip =
        body_.skip >= 0 ? body_.skip : std::max<std::int64_t>(open().skip(all) - std::ssize(bytes), 0);
    Decompressor stream = open();
    const std::int64_t found = stream.skip(skip) == skip ? stream.read(bytes.data(), std::ssize(bytes)) : 0;
    const std::int64_t surplus = stream.skip(all);  // To the checksum.
    if (found < std::ssize(bytes) || (surplus > 0 && !body_.may_be_longer))
      reject_length(header_, found + surplus);
  }

  [[nodiscard]] std::string text() const {
    file_.require(body_.offset, body_.skip);
    return file_.read_text(body_.offset + body_.skip, file_.size() - body_.offset - body_.skip);
  }

  void read_decimal(const View& voxels) const {
    if (is_complex(voxels.type())) {
      Shape parts = voxels.shape();
      parts.push_back(2);
      return read_decimal(View(voxels.data(), real_part_of(voxels.type()), parts));
    }
    if (is_signed_integer(voxels.type())) return parse_decimals<std::int64_t>(text(), voxels);
    if (is_unsigned_integer(voxels.type())) return parse_decimals<std::uint64_t>(text(), voxels);
    parse_decimals<double>(text(), voxels);
  }

  void read_hexadecimal(std::span<std::byte> bytes) const {
    std::string digits = text();
    std::erase_if(digits, [](char letter) { return blanks.find(letter) != std::string_view::npos; });
    if (digits.size() != 2 * bytes.size()) reject_length(header_, std::ssize(digits) / 2);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      const char* const pair = &digits[2 * index];
      std::uint8_t value = 0;
      if (std::from_chars(pair, pair + 2, value, 16).ptr != pair + 2)
        reject("'{}' is not hexadecimal", excerpt({pair, 2}));
      bytes[index] = std::byte{value};
    }
  }

  Body body_;
  InputFile file_;
  ImageHeader header_;
  std::optional<Array> voxels_;
};

class CompressedEncoder final : public Encoder {
 public:
  CompressedEncoder(const Path& path, BodyContents contents)
      : contents_(std::move(contents)), file_(path), stream_(file_, *contents_.compression) {
    const std::string& header = contents_.header;
    contents_.compresses_header ? stream_.write(header.data(), header.size())
                                : file_.write(header.data(), header.size());
  }

  void write(const ConstView& box) override {
    for_each_piece(box.shape(), contents_.type, [&](const Shape& start, const Shape& extents) {
      staging_.resize(element_count(extents) * size_of(contents_.type));
      convert_on_host(part_of(box, {start, extents}), View(staging_.data(), contents_.type, extents));
      stream_.write(staging_.data(), staging_.size());
    });
  }

  void finish() override {
    const std::string length = std::to_string(stream_.finish());
    if (contents_.length_field) {
      if (std::fseek(file_.stream(), static_cast<long>(*contents_.length_field), SEEK_SET) != 0)
        OutputFile::fail_to_write();
      file_.write(length.data(), length.size());
    }
    file_.close();
  }

 private:
  BodyContents contents_;
  OutputFile file_;
  Compressor stream_;
  std::vector<std::byte> staging_;
};

}  // namespace

std::unique_ptr<Decoder> open_body(const Body& body, ImageHeader header) {
  auto decoder = naming_if_detached(body, [&]() -> std::unique_ptr<Decoder> {
    if (body.compression || body.spelling != Spelling::binary)
      return std::make_unique<StreamDecoder>(body, std::move(header));
    InputFile file(body.file);
    const std::int64_t skip = std::max<std::int64_t>(body.skip, 0);
    file.require(body.offset, skip);
    const std::int64_t found = file.size() - body.offset - skip;
    const std::int64_t surplus = found - bytes_of(header);
    // An editor may have ended the last "line".
    const bool is_exact =
        surplus == 0 || (surplus > 0 && surplus <= line_end_bytes &&
                         std::string_view("\r\n").ends_with(file.read_text(file.size() - surplus, surplus)));
    if (surplus < 0 || !(is_exact || body.may_be_longer || body.skip != 0)) reject_length(header, found);
    const std::int64_t first = body.offset + (body.skip < 0 ? surplus : skip);
    return open_flat(std::move(file), std::move(header), {first, body.big_endian});
  });
  if (body.is_detached) decoder->detached_file = body.file;
  return decoder;
}

std::unique_ptr<Encoder> create_body(const Path& path, BodyContents contents) {
  if (contents.compression) return std::make_unique<CompressedEncoder>(path, std::move(contents));
  return create_flat(path, {contents.type, contents.header});
}

}  // namespace faltung::io
