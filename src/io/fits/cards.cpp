#include "io/fits/cards.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

constexpr std::size_t value_start = 10;
constexpr std::size_t longest_text = card_length - value_start - 2;

template <class AnyCards>
auto find_card(AnyCards& cards, std::string_view keyword) {
  return std::ranges::find(cards, keyword, keyword_of);
}

bool is_continuation(std::string_view card) { return keyword_of(card) == "CONTINUE"; }

bool matches(std::string_view card, const std::regex& keywords) {
  const std::string_view keyword = keyword_of(card);
  return std::regex_match(keyword.begin(), keyword.end(), keywords);
}

/// In bytes, whereas a format's width counts letters. Comments do hold UTF-8, against the standard.
std::string padded(std::string card) {
  card.resize(card_length, ' ');
  return card;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return result;
}

}  // namespace

std::string_view keyword_of(std::string_view card) { return trimmed(card.substr(0, keyword_length)); }

bool has(const Cards& cards, std::string_view keyword) { return find_card(cards, keyword) != cards.end(); }

bool has_any(const Cards& cards, const std::regex& keywords) {
  return std::ranges::any_of(cards, [&](const std::string& card) { return matches(card, keywords); });
}

std::string value_of(std::string_view card) {
  const std::string_view value = trimmed(card.substr(value_start - 1));
  if (!value.starts_with('\'')) return std::string(trimmed(value.substr(0, value.find('/'))));
  // A quote inside the text is written twice.
  std::size_t end = value.find('\'', 1);
  while (end != std::string_view::npos && value.substr(end).starts_with("''"))
    end = value.find('\'', end + 2);
  return replaced(trimmed(value.substr(0, end).substr(1)), "''", "'");
}

std::string text_of(const Cards& cards, std::string_view keyword) {
  auto card = find_card(cards, keyword);
  if (card == cards.end()) return {};
  std::string text = value_of(*card);
  while (text.ends_with('&') && ++card != cards.end() && is_continuation(*card)) {
    text.pop_back();
    text += value_of(*card);
  }
  return text;
}

std::optional<double> finite_number_of(const Cards& cards, std::string_view keyword) {
  const auto number = parse_number<double>(replaced(lower_case(text_of(cards, keyword)), "d", "e"));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<double> number_of(const Cards& cards, std::string_view keyword) {
  const std::optional<double> number = finite_number_of(cards, keyword);
  const std::string text = text_of(cards, keyword);
  if (!number && !text.empty())
    reject("the FITS keyword {} is '{}'; expected a number", keyword, excerpt(text));
  return number;
}

std::string make_card(std::string_view keyword, std::string_view value) {
  return padded(fmt::format("{:<8}= {:>20}", keyword, value));
}

void set_number(Cards& cards, std::string_view keyword, double value) {
  const std::string card = make_card(keyword, replaced(fmt::format("{:#}", value), "e", "E"));
  const auto old = find_card(cards, keyword);
  if (old == cards.end()) return cards.push_back(card);
  const std::string comment = old->substr(std::min(old->find('/'), old->size()));
  *old = padded(fmt::format("{} {}", trimmed(card), comment));
}

void add_text(Cards& cards, std::string_view keyword, std::string_view text) {
  std::string card = fmt::format("{:<8}= '", keyword);
  for (const char letter : printable(text)) {
    // Leaves room for a doubled quote and the '&', and does not break before a space, which would be trimmed.
    const std::size_t used = card.size() - value_start;
    if (used >= longest_text - 1 || (used >= longest_text - keyword_length && letter != ' '))
      cards.push_back(padded(std::exchange(card, "CONTINUE  '") + "&'"));
    card.append(letter == '\'' ? 2 : 1, letter);
  }
  card.resize(std::max(card.size(), value_start + 1 + keyword_length), ' ');
  cards.push_back(padded(card + "'"));
}

void add_history(Cards& cards, std::string_view text) {
  constexpr std::size_t room = card_length - keyword_length;
  const std::string whole = printable(text);
  for (std::string_view rest = trimmed(whole); !rest.empty();) {
    const std::string_view line =
        rest.substr(0, rest.size() > room ? std::min(rest.rfind(' ', room), room) : room);
    cards.push_back(padded(fmt::format("HISTORY {}", line)));
    rest = trimmed(rest.substr(line.size()));
  }
}

Cards remove_cards(Cards& cards, const std::regex& keywords) {
  Cards removed;
  bool goes = false;
  for (std::string& card : std::exchange(cards, {})) {
    if (!is_continuation(card)) goes = matches(card, keywords);
    (goes ? removed : cards).push_back(std::move(card));
  }
  return removed;
}

void inherit(Cards& cards, const Cards& primary) {
  const Cards own = cards;
  bool wanted = false;
  for (const std::string& card : primary) {
    if (!is_continuation(card)) wanted = keyword_of(card) == "HIERARCH" || !has(own, keyword_of(card));
    if (wanted) cards.push_back(card);
  }
}

}  // namespace faltung::io::fits
