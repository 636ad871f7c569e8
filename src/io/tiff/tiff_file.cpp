#include "io/tiff/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <set>
#include <utility>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/type_code.hpp"

namespace faltung::io::tiff {
namespace {

std::string formatted(const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

/// libtiff has no error codes, and its codecs word this in many ways.
bool tells_of_memory(const std::string& message, int error_number) {
  constexpr std::array signs{"No space",           "Out of memory",  "ot enough memory",
                             "Failed to allocate", "annot allocate", "Unable to allocate",
                             "Insufficient memory"};
  return error_number == ENOMEM || std::ranges::any_of(signs, [&](const char* sign) {
           return message.find(sign) != std::string::npos;
         });
}

std::uint64_t next_directory(const InputFile& file, Encoding encoding, std::uint64_t position) {
  const auto start = static_cast<std::int64_t>(position);
  const auto entries =
      static_cast<std::int64_t>(file.read_unsigned(start, encoding.big ? 8 : 2, encoding.big_endian));
  const std::int64_t link = start + (encoding.big ? 8 + 20 * entries : 2 + 12 * entries);
  return file.read_unsigned(link, static_cast<int>(encoding.word()), encoding.big_endian);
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
  Shape extents = depth > 1 ? Shape{depth, height, width} : Shape{height, width};
  if (samples != 1) extents.insert(planar ? extents.begin() : extents.end(), samples);
  return extents;
}

std::string PageShape::axes() const {
  std::string names = depth > 1 ? "ZYX" : "YX";
  if (samples != 1) names.insert(planar ? names.begin() : names.end(), 'S');
  return names;
}

TiffFile::TiffFile(const Path& path) : bytes_(path) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  errno = 0;
  // No memory map, which would count as resident, and strips as they are stored.
  handle_.reset(TIFFOpenExt(path.c_str(), "rmc", options.get()));
  check(handle_ != nullptr);
}

int TiffFile::on_error(TIFF* /*handle*/, void* self, const char* /*module*/, const char* format,
                       va_list arguments) {
  const int error_number = errno;
  auto& file = *static_cast<TiffFile*>(self);
  file.last_error_ = formatted(format, arguments);
  file.is_out_of_memory_ |= tells_of_memory(file.last_error_, error_number);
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
  errno = 0;
  if (succeeded && damage_.empty()) return;
  if (is_out_of_memory_) fail(ErrorKind::out_of_memory, "out of memory while decoding the TIFF file");
  reject("the TIFF file is damaged or cut short: {}", damage_.empty() ? last_error_ : damage_);
}

Encoding TiffFile::encoding() const { return {TIFFIsBigEndian(handle()) != 0, TIFFIsBigTIFF(handle()) != 0}; }

Page TiffFile::current_page() const {
  // libtiff takes a directory whose link to the next is cut off for the last one.
  next_directory(bytes_, encoding(), TIFFCurrentDirOffset(handle()));

  const auto samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const PageShape shape{field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                        field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                        samples,
                        samples > 1 && field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                        field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                        field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT),
                        std::max(field<std::uint32_t>(TIFFTAG_IMAGEDEPTH), 1U)};
  if (element_count(shape.shape()) == 0) reject("the TIFF file has an empty page");
  Page page{TIFFCurrentDirOffset(handle()), shape,
            field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK),
            TIFFIsTiled(handle()) != 0};
  const Tags links = tags(page, {TIFFTAG_OSUBFILETYPE, TIFFTAG_SUBIFD});
  if (links.integer(TIFFTAG_OSUBFILETYPE, 0) == OFILETYPE_REDUCEDIMAGE) page.role |= FILETYPE_REDUCEDIMAGE;
  for (const std::uint64_t nested : links.integers(TIFFTAG_SUBIFD)) page.nested.push_back({nested});
  return page;
}

std::vector<Page> TiffFile::list_pages() {
  std::vector<Page> pages{current_page()};
  while (TIFFLastDirectory(handle()) == 0) {
    check(TIFFReadDirectory(handle()) != 0);
    pages.push_back(current_page());
    pages.back().number = pages.size() - 1;
  }
  for (Page& page : pages) list_nested(page);
  return pages;
}

/// Each SubIFD may start a chain, which some writers also list in full.
void TiffFile::list_nested(Page& page) {
  std::set<std::uint64_t> seen{0, page.position};
  for (const Page& listed : std::exchange(page.nested, {})) {
    for (std::uint64_t position = listed.position; seen.insert(position).second;) {
      check(TIFFSetSubDirectory(handle(), position) != 0);
      Page& nested = page.nested.emplace_back(current_page());
      nested.number = page.number;
      nested.nested.clear();
      position = next_directory(bytes_, encoding(), position);
    }
  }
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

}  // namespace faltung::io::tiff
