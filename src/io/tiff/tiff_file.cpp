#include "io/tiff/tiff_file.hpp"

#include <array>

#include "core/fail.hpp"
#include "io/type_code.hpp"

namespace faltung::io::tiff {
namespace {

std::string formatted(const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

char kind_of(int sample_format) {
  switch (sample_format) {
    case SAMPLEFORMAT_UINT:
    case SAMPLEFORMAT_VOID:
      return 'u';
    case SAMPLEFORMAT_INT:
      return 'i';
    case SAMPLEFORMAT_IEEEFP:
      return 'f';
    case SAMPLEFORMAT_COMPLEXIEEEFP:
      return 'c';
    default:
      return '?';
  }
}

}  // namespace

ElementType PageShape::type() const {
  const char kind = kind_of(sample_format);
  if (kind == 'u' && bits == 1) return ElementType::boolean;
  if (kind == 'u' && bits > 1 && bits < 16) return bits <= 8 ? ElementType::uint8 : ElementType::uint16;
  const std::optional<ElementType> type = type_of_code(fmt::format("{}{}", kind, bits / 8));
  if (!type || bits % 8 != 0)
    reject("TIFF samples of {} bits in format {} are not supported", bits, sample_format);
  return *type;
}

Shape PageShape::shape() const {
  if (samples == 1) return {height, width};
  return planar ? Shape{samples, height, width} : Shape{height, width, samples};
}

std::string PageShape::axes() const {
  if (samples == 1) return "YX";
  return planar ? "SYX" : "YXS";
}

TiffFile::TiffFile(const Path& path) : bytes_(path) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  // No memory map, which would count as resident, and strips as they are stored.
  handle_.reset(TIFFOpenExt(path.c_str(), "rmc", options.get()));
  check(handle_ != nullptr);
}

int TiffFile::on_error(TIFF* /*handle*/, void* self, const char* /*module*/, const char* format,
                       va_list arguments) {
  static_cast<TiffFile*>(self)->last_error_ = formatted(format, arguments);
  return 1;
}

int TiffFile::on_warning(TIFF* /*handle*/, void* self, const char* /*module*/, const char* format,
                         va_list arguments) {
  // Most warnings are about private tags. After these, libtiff makes up pixels or drops the description.
  const std::string warning = formatted(format, arguments);
  for (const char* sign : {"IO error", "Corrupt JPEG", "Premature", "Line length mismatch", "Discarding",
                           "Improper JPEG strip", "looping"}) {
    if (warning.find(sign) != std::string::npos) static_cast<TiffFile*>(self)->damage_ = warning;
  }
  return 1;
}

void TiffFile::check(bool succeeded) const {
  if (succeeded && damage_.empty()) return;
  reject("the TIFF file is damaged or cut short: {}", damage_.empty() ? last_error_ : damage_);
}

Page TiffFile::current_page() const {
  // libtiff takes a directory whose link to the next is cut off for the last one.
  const auto position = static_cast<std::int64_t>(TIFFCurrentDirOffset(handle()));
  const bool big = TIFFIsBigTIFF(handle()) != 0;
  const std::uint64_t entries = bytes_.read_unsigned(position, big ? 8 : 2, TIFFIsBigEndian(handle()) != 0);
  bytes_.require(position, big ? 16 + 20 * entries : 6 + 12 * entries);

  const auto samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const PageShape shape{field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                        field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                        samples,
                        samples > 1 && field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                        field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)};
  const auto role = field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
  return {TIFFCurrentDirOffset(handle()), shape, (role & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0};
}

std::vector<Page> TiffFile::list_pages() {
  std::vector<Page> pages{current_page()};
  while (TIFFLastDirectory(handle()) == 0) {
    check(TIFFReadDirectory(handle()) != 0);
    pages.push_back(current_page());
  }
  return pages;
}

void TiffFile::select(const Page& page) {
  if (TIFFCurrentDirOffset(handle()) != page.position)
    check(TIFFSetSubDirectory(handle(), page.position) != 0);
  if (becomes_rgb()) TIFFSetField(handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
}

bool TiffFile::has_plain_strips() const {
  return TIFFIsTiled(handle()) == 0 && field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
         field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) % 8 == 0 &&
         field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
}

bool TiffFile::becomes_rgb() const {
  return field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
         field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR &&
         field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
}

std::string TiffFile::description() const {
  const char* text = nullptr;
  return TIFFGetField(handle(), TIFFTAG_IMAGEDESCRIPTION, &text) != 0 ? text : "";
}

}  // namespace faltung::io::tiff
