/// NIfTI-1 and -2, as one file or as .hdr and .img, and their ancestor Analyze 7.5.

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/box.hpp"
#include "io/medical/body.hpp"
#include "io/medical/nifti_description.hpp"
#include "io/text.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

bool is_gzip(const InputFile& file) { return file.size() >= 2 && file.read_text(0, 2) == gzip_signature; }

/// Fewer where the file ends.
std::string first_bytes(const InputFile& file, std::int64_t count) {
  if (!is_gzip(file)) return file.read_text(0, std::min(file.size(), count));
  std::string bytes(std::min(count, file.size() * best_deflate_ratio), '\0');
  bytes.resize(Decompressor(file, 0, Compression::gzip).read(bytes.data(), std::ssize(bytes)));
  return bytes;
}

/// What follows the last whole extension is padding, as it is to other readers.
std::vector<nifti::Extension> parse_extensions(std::string_view bytes, bool big_endian) {
  std::vector<nifti::Extension> extensions;
  for (std::array<std::uint32_t, 2> words{}; bytes.size() >= sizeof(words); bytes.remove_prefix(words[0])) {
    std::memcpy(words.data(), bytes.data(), sizeof(words));
    if (big_endian) words = {__builtin_bswap32(words[0]), __builtin_bswap32(words[1])};
    if (words[0] < sizeof(words) || words[0] > bytes.size()) break;
    extensions.push_back({static_cast<std::int32_t>(words[1]),
                          std::string(bytes.substr(sizeof(words), words[0] - sizeof(words)))});
  }
  return extensions;
}

nifti::Header read_header(const InputFile& file) {
  constexpr std::int64_t longest_extensions = 1 << 30;
  const std::string start = first_bytes(file, nifti::header_bytes(2));
  nifti::Header header = nifti::parse(start);
  if (!(header.vox_offset >= 0 && header.vox_offset < 0x1p62))
    reject("the NIfTI header is damaged: the voxels start at byte {}", header.vox_offset);
  const std::int64_t first = nifti::header_bytes(header.version);
  if (header.version == 0 || std::ssize(start) < first || start[first - 4] == 0) return header;
  const std::int64_t end =
      header.is_single_file ? static_cast<std::int64_t>(header.vox_offset) : longest_extensions;
  const std::string bytes = first_bytes(file, std::clamp(end, first, longest_extensions + 1));
  if (std::ssize(bytes) > longest_extensions) reject("the NIfTI extensions pass 1 GiB, which is the limit");
  header.extensions = parse_extensions(std::string_view(bytes).substr(first), header.big_endian);
  return header;
}

/// x.hdr goes with x.img, and X.HDR.GZ with X.IMG.GZ.
Path voxel_file_of(const Path& path) {
  std::string name = path.filename().string();
  const std::size_t extension = lower_case(name).rfind(".hdr");
  if (extension == std::string::npos)
    reject("the NIfTI header is damaged, or belongs to a pair of .hdr and .img files");
  return path.parent_path() / name.replace(extension, 4, name[extension + 1] == 'H' ? ".IMG" : ".img");
}

class NiftiDecoder final : public Decoder {
 public:
  explicit NiftiDecoder(const Path& path) {
    const InputFile file(path);
    const nifti::Header fields = read_header(file);
    header_ = nifti::describe(fields);
    // A map would add the intercept to the real part alone, and the standard adds it to both.
    if (is_complex(header_.type)) parts_map_ = std::exchange(header_.map, {});
    const std::int64_t least_offset = fields.is_single_file ? nifti::header_bytes(fields.version) : 0;
    const Body body{.file = fields.is_single_file ? path : voxel_file_of(path),
                    .skip = std::max(static_cast<std::int64_t>(fields.vox_offset), least_offset),
                    .compression = is_gzip(file) ? std::optional(Compression::gzip) : std::nullopt,
                    .big_endian = fields.big_endian,
                    .may_be_longer = true,
                    .is_detached = !fields.is_single_file};
    stored_ = open_body(body, {in_stored_order(header_.shape), header_.type});
    detached_file = stored_->detached_file;
    const Path matrix = Path(path).replace_extension(".mat");
    if (std::error_code ignored; fields.version == 0 && exists(matrix, ignored)) {
      notes_.push_back(fmt::format("SPM's position in {} is not read; save the image as NIfTI to keep it",
                                   excerpt(matrix.filename().native())));
    }
  }

  [[nodiscard]] const ImageHeader& header() const override { return header_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return notes_; }

  void read(const Shape& start, const View& destination) override {
    if (parts_map_.is_identity()) return read_stored(start, destination);
    for_each_piece(destination.shape(), header_.type, [&](Shape first, const Shape& extents) {
      const View piece = part_of(destination, {first, extents});
      std::ranges::transform(first, start, first.begin(), std::plus{});
      const Array stored(header_.type, extents);
      read_stored(first, stored);
      const View parts(stored.data(), real_part_of(stored.type()), {2 * stored.size()});
      const Array scaled(stored.type(), extents);
      convert_on_host(parts, View(scaled.data(), parts.type(), parts.shape()),
                      {parts_map_.scale, parts_map_.offset});
      convert_on_host(scaled, piece);
    });
  }

 private:
  /// Each component of a vector field is a volume of its own.
  [[nodiscard]] Shape in_stored_order(Shape values) const {
    if (header_.is_vector) std::rotate(values.begin(), values.end() - 1, values.end());
    return values;
  }

  void read_stored(const Shape& start, const View& box) {
    stored_->read(in_stored_order(start), View(box.address(), box.type(), in_stored_order(box.shape()),
                                               in_stored_order(box.strides())));
  }

  ImageHeader header_;
  ValueMap parts_map_;
  std::unique_ptr<Decoder> stored_;
  std::vector<std::string> notes_;
};

}  // namespace

std::unique_ptr<Decoder> open_nifti(const Path& path) { return std::make_unique<NiftiDecoder>(path); }

}  // namespace faltung::io
