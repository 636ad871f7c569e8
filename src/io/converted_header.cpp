#include "io/converted_header.hpp"

#include <algorithm>
#include <regex>

#include "io/fits/cards.hpp"
#include "io/fits/metadata.hpp"
#include "io/medical/metadata.hpp"
#include "io/png_metadata.hpp"
#include "io/text.hpp"
#include "io/tiff/carried_tags.hpp"
#include "io/tiff/metadata.hpp"

namespace faltung::io {
namespace {

/// What becomes of the rows and columns of a picture.
enum class Page { kept, turned, replaced };

Page page_after(const ImageHeader& before, const ImageHeader& after, std::span<const int> order) {
  const auto columns_of = [](const ImageHeader& header) {
    return static_cast<int>(header.shape.size()) - (header.axes.ends_with('S') ? 2 : 1);
  };
  const int was = columns_of(before);
  const int now = columns_of(after);
  if (was < 1 || now < 1) return Page::replaced;
  if (order[now] == was && order[now - 1] == was - 1) return Page::kept;
  return order[now] == was - 1 && order[now - 1] == was ? Page::turned : Page::replaced;
}

/// The descriptions give sizes by the names of axes, and so stay right. Tags speak of rows and columns.
void turn_tags(tiff::Tags& tags, Page page) {
  if (page == Page::kept) return;
  tiff::Tags kept;
  const auto keep = [&](std::uint16_t from, std::uint16_t to) {
    if (tags.contains(from)) kept[to] = tags[from];
  };
  keep(TIFFTAG_PHOTOMETRIC, TIFFTAG_PHOTOMETRIC);
  keep(TIFFTAG_EXTRASAMPLES, TIFFTAG_EXTRASAMPLES);
  if (page == Page::turned) {
    keep(TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION);
    keep(TIFFTAG_YRESOLUTION, TIFFTAG_XRESOLUTION);
    keep(TIFFTAG_RESOLUTIONUNIT, TIFFTAG_RESOLUTIONUNIT);
  }
  tags = kept;
}

/// World coordinates go by the numbers of axes in their keywords, so those are renumbered. Rotation angles
/// and distortions also depend on the order of the axes: with any of them, all coordinates are dropped.
void renumber_axes(fits::Cards& cards, std::span<const int> order) {
  // Each group is the number of an axis.
  const std::regex numbered(
      R"((?:CRPIX|CRVAL|CDELT|CTYPE|CUNIT|CNAME|CRDER|CSYER|CROTA|LTV)(\d)[A-Z]?|(?:CD|PC|LTM)(\d)_(\d)[A-Z]?|)"
      R"(P[VS](\d)_\d+[A-Z]?)");
  const std::regex harmless_if_zero(R"(CROTA\d|PV\d_\d+[A-Z]?)");
  const std::regex ordered(
      R"([AB]P?_(\d+_\d+|ORDER|DMAX)|(PC|CD)\d{6}|CNPIX\d|AMD[XY]\d+|PPO\d|PLT(RA|DEC)\w+|)"
      R"([XY]PIXELSZ|WAT\d_\d+|(C[PQ]DIS|C[PQ]ERR|D[PQ]|D2IM(DIS|ERR)?)\d[A-Z]?)");
  const std::regex section("(DATA|BIAS|TRIM|CCD|DET|AMP)SEC");
  const auto is = [](const std::string& card, const std::regex& pattern) {
    return std::regex_match(std::string(fits::keyword_of(card)), pattern);
  };
  const bool is_lost = std::ranges::any_of(cards, [&](const std::string& card) {
    return is(card, ordered) || (is(card, harmless_if_zero) &&
                                 parse_number<double>(fits::text_of({card}, fits::keyword_of(card))) != 0.0);
  });
  std::erase_if(cards, [&](const std::string& card) {
    return is(card, section) || (is_lost && (is(card, numbered) || is(card, ordered)));
  });
  for (std::string& card : cards) {
    const std::string keyword(fits::keyword_of(card));
    std::smatch match;
    if (!std::regex_match(keyword, match, numbered)) continue;
    for (std::size_t group = 1; group < match.size(); ++group) {
      if (!match[group].matched) continue;
      // FITS counts from 1 at the fastest axis. Numbers past the image's own axes stay.
      const auto now = std::ranges::find(order, std::ssize(order) - (*match[group].first - '0'));
      if (now != order.end()) card[match.position(group)] = static_cast<char>('0' + (order.end() - now));
    }
  }
}

}  // namespace

ImageHeader transposed(const ImageHeader& header, std::span<const int> order) {
  ImageHeader result = header;
  if (std::ranges::is_sorted(order)) return result;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    result.shape[axis] = header.shape[order[axis]];
    if (!header.axes.empty()) result.axes[axis] = header.axes[order[axis]];
    if (!header.changes.offset.empty()) result.changes.offset[axis] = header.changes.offset[order[axis]];
  }
  const Page page = page_after(header, result, order);
  if (auto* tiff = std::any_cast<TiffMetadata>(&result.metadata)) turn_tags(tiff->tags, page);
  if (auto* fits = std::any_cast<FitsMetadata>(&result.metadata)) renumber_axes(fits->cards, order);
  if (auto* medical = std::any_cast<MedicalMetadata>(&result.metadata)) {
    const std::vector<MedicalMetadata::Axis> before = medical->axes;
    std::ranges::transform(order, medical->axes.begin(), [&](int axis) { return before[axis]; });
    medical->segments.clear();  // They hold extents along the old axes.
  }
  if (auto* png = std::any_cast<PngMetadata>(&result.metadata)) {
    if (page == Page::turned) std::swap(png->pixels_per_unit_x, png->pixels_per_unit_y);
    if (page == Page::replaced) result.metadata = {};
  }
  return result;
}

void drop_unit_of_values(ImageHeader& header) {
  if (auto* fits = std::any_cast<FitsMetadata>(&header.metadata)) {
    std::erase_if(fits->cards, [](const std::string& card) { return fits::keyword_of(card) == "BUNIT"; });
  }
  if (auto* medical = std::any_cast<MedicalMetadata>(&header.metadata)) medical->segments.clear();
  // ImageJ's calibration: a function, its coefficients and the unit that it gives.
  auto* tiff = std::any_cast<TiffMetadata>(&header.metadata);
  if (tiff == nullptr || tiff->dialect != TiffMetadata::Dialect::imagej) return;
  for (const char* key : {"cf", "c0", "c1", "c2", "c3", "c4", "vunit"}) tiff->properties.erase(key);
}

}  // namespace faltung::io
