/// Each line of the input is a card, as CFITSIO would hand it over.

#include <algorithm>
#include <cmath>

#include "fuzz/target.hpp"
#include "io/fits/cards.hpp"
#include "io/text.hpp"

namespace faltung::fuzz {
namespace {

using namespace io::fits;

void read(std::string_view input, const Path& /*folder*/) {
  Cards cards;
  for (const std::string_view line : io::split(input, "\n"))
    cards.emplace_back(line).resize(card_length, ' ');
  std::erase_if(cards, describes_storage);
  require(text_of(cards, "CTYPE3").size() < card_length);

  const std::optional<double> before = number_of(cards, "CRPIX1");
  shift_origin(cards, 1, 3);
  shift_origin(cards, 2, -7);
  require(std::ranges::all_of(cards, [](const std::string& card) { return card.size() == card_length; }));
  const std::optional<double> after = without_error([&] { return number_of(cards, "CRPIX1"); });
  if (before && !std::isnan(*before)) require(after == *before - 3);
}

Inputs seeds(const Path& /*folder*/) {
  return {"NAXIS1  = 4\nCRPIX1  = 1.25D2 / the middle\nCTYPE2A = 'DEC--TAN'\nCTYPE3  = 'FREQ' / of 'it'",
          "LTM1_1  = 1.\nLTV2    = -3\nCNPIX1  = +8000\nCRVAL1  = 0.5\nBZERO   = 32768\nEND"};
}

}  // namespace

const Target fits_cards{"fits_cards", read, seeds};

}  // namespace faltung::fuzz
