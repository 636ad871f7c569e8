#include "io/fits/cards.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

constexpr std::size_t keyword_length = 8;
constexpr std::size_t value_start = 10;

template <class AnyCards>
auto find_card(AnyCards& cards, std::string_view keyword) {
  return std::ranges::find(cards, keyword, keyword_of);
}

/// A missing card stands for zero.
void add_to(Cards& cards, const std::string& keyword, std::int64_t change) {
  const double value = number_of(cards, keyword).value_or(0) + static_cast<double>(change);
  const std::string card = make_card(keyword, replaced(fmt::format("{:#}", value), "e", "E"));
  const auto old = find_card(cards, keyword);
  if (old == cards.end()) return cards.push_back(card);
  *old = fmt::format("{} {}", trimmed(card), old->substr(std::min(old->find('/'), old->size())));
  // In bytes, whereas a format's width counts letters. Comments do hold UTF-8, against the standard.
  old->resize(card_length, ' ');
}

}  // namespace

std::string_view keyword_of(std::string_view card) { return trimmed(card.substr(0, keyword_length)); }

std::string_view text_of(const Cards& cards, std::string_view keyword) {
  const auto card = find_card(cards, keyword);
  if (card == cards.end()) return {};
  const std::string_view value = trimmed(std::string_view(*card).substr(value_start - 1));
  return trimmed(value.starts_with('\'') ? split(value, "'")[1] : split(value, "/")[0]);
}

std::optional<double> number_of(const Cards& cards, std::string_view keyword) {
  const std::string_view text = text_of(cards, keyword);
  if (text.empty()) return {};
  const auto number = parse_number<double>(replaced(lower_case(text), "d", "e"));
  if (!number) reject("the FITS keyword {} is '{}'; expected a number", keyword, excerpt(text));
  return number;
}

std::string make_card(std::string_view keyword, std::string_view value) {
  return fmt::format("{:<80}", fmt::format("{:<8}= {:>20}", keyword, value));
}

bool describes_storage(std::string_view card) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"SIMPLE", "XTENSION", "BITPIX", "EXTEND", "NEXTEND", "PCOUNT", "GCOUNT", "GROUPS", "INHERIT", "BSCALE",
       "BZERO", "BLANK", "ZBLANK", "DATAMIN", "DATAMAX", "CHECKSUM", "DATASUM", "END"});
  const std::string_view keyword = keyword_of(card);
  return keyword.starts_with("NAXIS") || std::ranges::find(keywords, keyword) != keywords.end();
}

void shift_origin(Cards& cards, std::size_t axis, std::int64_t offset) {
  if (offset == 0) return;
  const auto has = [&](const std::string& keyword) { return find_card(cards, keyword) != cards.end(); };
  // The primary coordinate system has no letter, and up to 26 others may stand beside it.
  for (const char letter : std::string_view(" ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    const std::string suffix(trimmed(fmt::format("{}{}", axis, letter)));
    if (has("CRPIX" + suffix) || has("CTYPE" + suffix) || has("CRVAL" + suffix)) {
      add_to(cards, "CRPIX" + suffix, -offset);
    }
  }
  // IRAF's physical coordinates, and the corner of a scan of the Digitized Sky Survey.
  if (has(fmt::format("LTV{}", axis)) || has(fmt::format("LTM{0}_{0}", axis))) {
    add_to(cards, fmt::format("LTV{}", axis), -offset);
  }
  if (has(fmt::format("CNPIX{}", axis))) add_to(cards, fmt::format("CNPIX{}", axis), offset);
}

}  // namespace faltung::io::fits
