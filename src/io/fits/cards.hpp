#pragma once

/// A FITS header is a list of cards of 80 characters: a keyword, "= ", a value and a comment.

#include <optional>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

namespace faltung::io::fits {

using Cards = std::vector<std::string>;

constexpr std::size_t card_length = 80;
constexpr std::size_t keyword_length = 8;

[[nodiscard]] std::string_view keyword_of(std::string_view card);
[[nodiscard]] bool has(const Cards& cards, std::string_view keyword);
[[nodiscard]] bool has_any(const Cards& cards, const std::regex& keywords);

/// Without quotes and comment.
[[nodiscard]] std::string value_of(std::string_view card);

/// The same with its continuation, or empty where no card has the keyword.
[[nodiscard]] std::string text_of(const Cards& cards, std::string_view keyword);

/// Nothing unless the value is a finite number.
[[nodiscard]] std::optional<double> finite_number_of(const Cards& cards, std::string_view keyword);

/// Refuses a value that is there, but is no finite number.
[[nodiscard]] std::optional<double> number_of(const Cards& cards, std::string_view keyword);

[[nodiscard]] std::string make_card(std::string_view keyword, std::string_view value);

/// Replaces the value and keeps the comment, or adds a card.
void set_number(Cards& cards, std::string_view keyword, double value);

/// These two take as many cards as the text needs. A header holds printable ASCII, so all else becomes '?'.
void add_text(Cards& cards, std::string_view keyword, std::string_view text);
void add_history(Cards& cards, std::string_view text);

/// Returns the cards that it removes. Their continuations go too.
Cards remove_cards(Cards& cards, const std::regex& keywords);

/// Adds those of the primary header's cards whose keywords `cards` lacks.
void inherit(Cards& cards, const Cards& primary);

}  // namespace faltung::io::fits
