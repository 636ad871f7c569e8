#pragma once

/// The rows that the options name. A word is a label or a segment's name, which only the files can tell.

#include <set>

#include "faltung/compare.hpp"

namespace faltung::cli {

using Words = std::vector<std::string>;

struct WordRegion {
  std::string name;
  Words members;
};

struct RowChoice {
  std::optional<Words> labels;
  std::vector<WordRegion> regions;
  std::optional<std::string> ignore;
  std::map<std::string, double> tolerances;
};

/// A uint64 of 2^63 or more becomes the int64 with the same bits, as it does in the library.
[[nodiscard]] std::optional<std::int64_t> label_of(std::string_view word);

/// Such as "1,2", "[1, 2]" or "ribs,left lung".
[[nodiscard]] Words parse_words(std::string_view text);
[[nodiscard]] WordRegion parse_region(std::string_view text);

/// `options` for files that are paired by value. Refuses words that are no labels.
[[nodiscard]] CompareOptions with_labels(CompareOptions options, const RowChoice& choice);

/// What the headers of all cases offer.
struct OfferedRows {
  std::set<std::string> segments;
  bool has_names = false;   ///< Some case is paired by name.
  bool has_values = false;  ///< Some case is paired by value.
};

/// Refuses words that can name no row of any case. It leaves labels to the library.
void require_rows(const RowChoice& choice, Instances instances, const OfferedRows& offered);

}  // namespace faltung::cli
