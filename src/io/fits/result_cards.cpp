#include "io/fits/result_cards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/fits/axes.hpp"
#include "io/fits/coordinates.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

/// In lower case, because some programs look for BMAJ in the history too.
void retire(Cards& cards, const std::regex& keywords) {
  for (const std::string& card : remove_cards(cards, keywords)) {
    if (keyword_of(card) != "CONTINUE")
      add_history(cards, fmt::format("The input had {} = {}", lower_case(keyword_of(card)), value_of(card)));
  }
}

/// AIPS and CASA state the beam as history, such as "AIPS CLEAN BMAJ= 1.4E-03", and read it from there.
void retire_beam_history(Cards& cards) {
  for (const std::string& card : std::exchange(cards, {})) {
    const bool states_beam = keyword_of(card) == "HISTORY" && card.find("BMAJ") != std::string::npos;
    if (!states_beam) {
      cards.push_back(card);
      continue;
    }
    add_history(cards,
                "The input had " + lower_case(fmt::format("{}", trimmed(card.substr(keyword_length)))));
  }
}

void retire_resolution(Cards& cards, const ImageHeader& header) {
  static const std::regex resolution(
      R"(BMAJ|BMIN|BPA|SEEING|SEEFWHM|(L1|PSF_?|STAR|AVG|MED)?FWHM(_?(X|Y|PIX|SEC))?|ELLIPTIC|HF[DR]|BAYERPAT)");
  retire(cards, resolution);
  retire_beam_history(cards);
  if (lower_case(header.value_unit).find("beam") != std::string::npos && has(cards, "BUNIT"))
    add_history(cards, "The values are still per beam of the input.");
}

/// The cards that name pixels.
const std::regex& places() {
  static const std::regex keywords(R"((DATA|BIAS|TRIM|CCD|DET|AMP)SEC[A-D]?|IMAGE[WH]|BAYERPAT)");
  return keywords;
}

void regrid(Cards& cards, const ImageHeader& header) {
  retire(cards, places());
  if (!std::ranges::is_sorted(header.changes.order)) renumber_axes(cards, header.changes.order);
  for (std::size_t axis = 0; axis < header.shape.size(); ++axis)
    shift_origin(cards, header.shape.size() - axis, header.offset_along(axis));
}

Cards carried_cards(const ImageHeader& header, const Origin& place, bool inherits) {
  const bool has_moved = is_regridded(header, place.file->hdus()[place.hdu].shape);
  Cards cards = inherits && !has_moved ? place.file->own_cards(place.hdu) : place.file->all_cards(place.hdu);
  if (has_moved) regrid(cards, header);
  describe_gained_axes(cards, header, place.file->hdus()[place.hdu].shape.size());
  return cards;
}

/// For a result such as a spectrum, which takes an image's place in the file but does not lie on its grid.
Cards cards_without_grid(const ImageHeader& header, const Origin& place) {
  Cards cards = place.file->all_cards(place.hdu);
  retire(cards, places());
  remove_coordinates(cards);
  std::ranges::copy(axis_cards(header), std::back_inserter(cards));
  return cards;
}

void set_unit(Cards& cards, const std::string& unit) {
  static const std::regex keyword("BUNIT");
  if (text_of(cards, "BUNIT") == unit) return;
  remove_cards(cards, keyword);
  if (!unit.empty()) add_text(cards, "BUNIT", unit);
}

}  // namespace

bool is_from_fits(const ImageHeader& header) { return header.metadata.type() == typeid(Origin); }

bool is_regridded(const ImageHeader& header, const Shape& before) {
  return header.shape != before || !std::ranges::is_sorted(header.changes.order) ||
         std::ranges::any_of(header.changes.offset, [](std::int64_t offset) { return offset != 0; });
}

void retire_false_cards(Cards& cards, const ImageHeader& header) {
  static const std::regex statistics(
      R"((DATA|GOOD|SNR|IRAF-)(MIN|MAX|MEAN|MEDN|RMS|SKEW|KURT|P\d\d)|CBLACK|CWHITE|SATURATE|SATLEVEL)");
  static const std::regex noise("RMS|NOISE|SKYSIG|SKYSIGMA|SKYNOISE|SKYRMS|CASAMBM");
  static const std::regex calibration(
      "BUNIT|PHOT(FLAM|FNU|MJSR|UJA2|ZP)|MAGZ(ERO|P|PT)|ZEROPT|ZP|FLUXMAG0|FLXSCALE|E?GAIN");
  static const std::regex levels("PEDESTAL|SKY(LEVEL)?");
  const Changes& changes = header.changes;
  const std::vector<int> spatial = header.spatial_axes();
  if (changes.values) retire(cards, statistics);
  if (changes.unit) retire(cards, calibration);
  if (changes.unit || changes.level) retire(cards, levels);
  if (changes.unit || !changes.filtered.empty()) retire(cards, noise);
  if (std::ranges::find_first_of(changes.filtered, spatial) != changes.filtered.end())
    retire_resolution(cards, header);
}

Cards result_cards(const ImageHeader& header, const Origin& place, bool inherits) {
  Cards cards =
      is_from_fits(header) ? carried_cards(header, place, inherits) : cards_without_grid(header, place);
  add_history(cards, header.changes.history);
  retire_false_cards(cards, header);
  set_unit(cards, header.value_unit);
  return cards;
}

Cards described_cards(const ImageHeader& header) {
  Cards cards = axis_cards(header);
  if (!header.name.empty()) add_text(cards, "EXTNAME", header.name);
  set_unit(cards, header.value_unit);
  add_history(cards, header.changes.history);
  return cards;
}

}  // namespace faltung::io::fits
