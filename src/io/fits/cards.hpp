#pragma once

/// A FITS header is a list of cards of 80 characters: a keyword, "= ", a value and a comment.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace faltung::io::fits {

using Cards = std::vector<std::string>;

constexpr std::size_t card_length = 80;

[[nodiscard]] std::string_view keyword_of(std::string_view card);

/// Without quotes and comment, or empty where no card has the keyword.
[[nodiscard]] std::string_view text_of(const Cards& cards, std::string_view keyword);
[[nodiscard]] std::optional<double> number_of(const Cards& cards, std::string_view keyword);

[[nodiscard]] std::string make_card(std::string_view keyword, std::string_view value);

/// Whether a card is about one file's storage or values, and so would be wrong in another.
[[nodiscard]] bool describes_storage(std::string_view card);

/// Keeps world coordinates right when the image starts `offset` pixels later along FITS axis `axis`, from 1.
void shift_origin(Cards& cards, std::size_t axis, std::int64_t offset);

}  // namespace faltung::io::fits
