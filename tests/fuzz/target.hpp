#pragma once

#include <array>
#include <filesystem>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/error.hpp"

namespace faltung::fuzz {

using Path = std::filesystem::path;
using Inputs = std::vector<std::string>;

/// A parser, and what must hold of all that it accepts. Both functions may write into `folder`.
struct Target {
  std::string_view name;
  /// Throws an `Error` for input that is refused.
  void (*read)(std::string_view input, const Path& folder);
  /// Valid inputs to start from.
  Inputs (*seeds)(const Path& folder);
};

extern const Target checkpoint, fits, fits_cards, fits_streams, fits_tiles, metaimage, nifti, npy, nrrd,
    number, png, proof, table, tiff_description, tiff_tags, wisdom, work_lines;

inline constexpr std::array targets{
    &checkpoint, &fits, &fits_cards, &fits_streams, &fits_tiles,       &metaimage, &nifti,  &npy,       &nrrd,
    &number,     &png,  &proof,      &table,        &tiff_description, &tiff_tags, &wisdom, &work_lines};

/// The message with which the target refuses the input, or nothing. Any exception is a finding.
[[nodiscard]] std::string refusal_of(const Target& target, std::string_view input, const Path& folder);

/// Throws a `std::logic_error` that names the caller's line.
void require(bool holds, std::string_view detail = {},
             std::source_location place = std::source_location::current());

/// A message is one short line, whatever it quotes.
void require_readable(std::string_view message);

/// For work that nothing gives a cause to refuse.
template <class Work>
auto without_error(Work work, std::source_location place = std::source_location::current()) {
  try {
    return work();
  } catch (const Error& error) {
    require(false, error.what(), place);
    throw;
  }
}

/// Returns `file`.
Path saved(const Path& file, std::string_view bytes);

}  // namespace faltung::fuzz
