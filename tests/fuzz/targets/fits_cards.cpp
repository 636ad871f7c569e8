/// Each line of the input is a card of an image's header.

#include <algorithm>
#include <cmath>

#include "fuzz/target.hpp"
#include "io/fits/axes.hpp"
#include "io/fits/coordinates.hpp"
#include "io/fits/result_cards.hpp"
#include "io/text.hpp"

namespace faltung::fuzz {
namespace {

using namespace io::fits;

/// What is written of a description must read as that description.
void describe_twice(const Cards& cards) {
  io::ImageHeader header{{2, 3, 4}};
  describe_axes(cards, header);
  require(header.axes.size() == 3 && (header.scales.empty() || header.scales.size() == 3));
  io::ImageHeader again{header.shape};
  describe_axes(axis_cards(header), again);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const io::AxisScale scale = header.scale_of(axis);
    require(scale.step >= 0 && std::isfinite(scale.step));
    if (scale.unit == again.scale_of(axis).unit) require(scale == again.scale_of(axis));
  }
}

/// Text stays text, however long it is and whatever quotes it has.
void quote(std::string_view text, Cards& cards) {
  Cards quoted;
  add_text(quoted, "BUNIT", text);
  const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (std::ranges::all_of(text, is_plain)) require(text_of(quoted, "BUNIT") == text);
  add_history(quoted, text);
  cards.insert(cards.end(), quoted.begin(), quoted.end());
}

void read(std::string_view input, const Path& /*folder*/) {
  Cards cards;
  for (const std::string_view line : io::split(input, "\n"))
    cards.emplace_back(line).resize(card_length, ' ');
  describe_twice(cards);
  quote(io::split(input, "\n").back(), cards);
  io::ImageHeader changed{{2, 3, 4}};
  changed.changes = {.filtered = {2}, .values = true, .unit = true};
  retire_false_cards(cards, changed);
  require(!has(cards, "BMAJ") && !has(cards, "BUNIT"));

  const std::optional<double> before = number_of(cards, "CRPIX1");
  shift_origin(cards, 1, 3);
  shift_origin(cards, 2, -7);
  for (const Lookup& lookup : lookups_of(cards)) require(!lookup.axes.empty());
  if (lookups_of(cards).empty()) renumber_axes(cards, std::array{0, 2, 1});
  require(std::ranges::all_of(cards, [](const std::string& card) { return card.size() == card_length; }));
  if (before) require(number_of(cards, lookups_of(cards).empty() ? "CRPIX2" : "CRPIX1") == *before - 3);
}

Inputs seeds(const Path& /*folder*/) {
  return {
      "NAXIS1  = 4\nCRPIX1  = 1.25D2 / the middle\nCTYPE2A = 'DEC--TAN'\nCTYPE3  = 'FREQ' / of 'it'",
      "LTM1_1  = 1.\nLTV2    = -3\nCNPIX1  = +8000\nCRVAL1  = 0.5\nCDELT1  = 2\nCUNIT1  = 'um'\nit's",
      "CTYPE1  = 'RA---TAN-SIP'\nCTYPE2  = 'DEC--TAN-SIP'\nCROTA2  = 30\nA_ORDER = 2\nB_0_2   = 1E-5",
      "CD1_1   = 3\nCD2_1   = 4\nPC001002= 1\nDISPAXIS= 1\nBMAJ    = 'a&'\nCONTINUE  'b'\nHISTORY BMAJ= 1",
      "CPDIS1  = 'Lookup'\nDP1     = 'EXTVER: 2'\nDP1     = 'AXIS.1: 2'\nAXISCORR= 1\nCTYPE1  = 'COLOR+A'"};
}

}  // namespace

const Target fits_cards{"fits_cards", read, seeds};

}  // namespace faltung::fuzz
