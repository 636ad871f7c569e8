#include "io/fits/parts.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/fail.hpp"
#include "io/fits/coordinates.hpp"
#include "io/fits/result_cards.hpp"
#include "io/fits/storage.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

using Kind = Part::Kind;

Cards header_of(const ImageHeader& image, bool is_primary, const Cards& rest) {
  Cards cards = storage_cards(image, is_primary);
  cards.insert(cards.end(), rest.begin(), rest.end());
  return cards;
}

/// The header of a copy, to be changed.
Cards& editable_cards(Part& part, const File& source) {
  static const std::regex checksum("CHECKSUM");
  if (part.cards.empty()) {
    part.cards = source.hdus()[part.hdu].cards;
    remove_cards(part.cards, checksum);
  }
  return part.cards;
}

bool is_moved(const Part& part, const File& source) {
  return is_from_fits(part.image) && is_regridded(part.image, source.hdus()[part.hdu].shape);
}

/// Only the name tells an image that describes another pixel by pixel from a further chip of a mosaic.
bool is_companion(const Hdu& hdu, const Hdu& of) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"err", "error",    "errors",  "uncert", "uncertainty", "sig",    "sigma",     "rms",    "noise",
       "var", "variance", "ivar",    "invvar", "stat",        "wht",    "wgt",       "weight", "weights",
       "dq",  "qual",     "quality", "mask",   "msk",         "bpm",    "flag",      "flags",  "con",
       "ctx", "samp",     "time",    "area",   "exp",         "expmap", "wavelength"});
  const auto number_in = [](const std::string& name) {
    return name.substr(name.find_last_not_of("0123456789") + 1);
  };
  const std::string name = lower_case(hdu.name);
  const std::vector<std::string_view> words = words_of(name, "-_. 0123456789");
  return hdu.shape == of.shape && hdu.version() == of.version() &&
         number_in(hdu.name) == number_in(of.name) && !hdu.is_named(of.name) &&
         std::ranges::find_first_of(words, kinds) != words.end();
}

void move_companions(std::vector<Part>& parts, const std::shared_ptr<const File>& source) {
  for (const Part& result : parts) {
    if (result.kind != Kind::result || !is_moved(result, *source)) continue;
    if (result.image.shape.size() != source->hdus()[result.hdu].shape.size()) continue;
    for (const std::size_t hdu : source->images()) {
      if (parts[hdu].kind != Kind::copy || !is_companion(source->hdus()[hdu], source->hdus()[result.hdu]))
        continue;
      ImageHeader image = stored_header(source->hdus()[hdu]);
      image.shape = result.image.shape;
      image.changes = {.order = result.image.changes.order, .offset = result.image.changes.offset};
      image.value_unit = text_of(source->all_cards(hdu), "BUNIT");
      image.metadata = Origin{source, hdu};
      parts[hdu] = {Kind::companion, hdu,
                    header_of(image, hdu == 0, result_cards(image, {source, hdu}, false)), image};
    }
  }
}

Shape offsets_along(const Lookup& lookup, const Part& part) {
  const std::size_t rank = part.image.shape.size();
  Shape offsets;
  for (const std::size_t axis : lookup.axes)
    offsets.push_back(axis <= rank ? part.image.offset_along(rank - axis) : 0);
  return offsets;
}

/// A table's CRVAL is the pixel of the image at which its own reference point lies.
void move_lookups(std::vector<Part>& parts, const File& source) {
  std::map<std::size_t, Shape> moves;
  for (const std::size_t image : source.images()) {
    for (const Lookup& lookup : lookups_of(source.all_cards(image))) {
      const auto table = std::ranges::find_if(source.hdus(), [&](const Hdu& hdu) {
        return hdu.is_named(lookup.name) && hdu.version() == lookup.version;
      });
      if (table == source.hdus().end()) continue;
      const Shape offsets = offsets_along(lookup, parts[image]);
      if (moves.emplace(table - source.hdus().begin(), offsets).first->second != offsets)
        reject("images that share the table of distortions {} would lie on different grids; use mode same",
               lookup.name);
    }
  }
  for (const auto& [hdu, offsets] : moves) {
    for (std::size_t axis = 0; axis < offsets.size(); ++axis) {
      if (offsets[axis] == 0) continue;
      Cards& cards = editable_cards(parts[hdu], source);
      const std::string keyword = fmt::format("CRVAL{}", axis + 1);
      set_number(cards, keyword, number_of(cards, keyword).value_or(0) - static_cast<double>(offsets[axis]));
    }
  }
}

/// A primary header with no image speaks of the extensions.
void correct_primary(Part& primary, const File& source, const std::vector<ImageHeader>& results) {
  if (!source.hdus().front().shape.empty()) return;
  Cards cards = source.hdus().front().cards;
  retire_false_cards(cards, results.front());
  if (cards != source.hdus().front().cards)
    retire_false_cards(editable_cards(primary, source), results.front());
}

/// Beams for each channel, and other solutions of the coordinates, which are in forms of their own.
bool has_become_false(const Hdu& hdu, bool is_filtered, bool has_moved) {
  if (hdu.is_named("BEAMS") || hdu.is_named("AIPS CG")) return is_filtered;
  return has_moved && (hdu.is_named("ASDF") || hdu.is_named("HDRLET") || hdu.is_named("WCSCORR"));
}

void drop_false_tables(std::vector<Part>& parts, const File& source, bool has_moved) {
  const bool is_filtered =
      std::ranges::any_of(parts, [](const Part& part) { return !part.image.changes.filtered.empty(); });
  const auto is_false = [&](const Part& part) {
    return part.kind == Kind::copy && part.hdu > 0 &&
           has_become_false(source.hdus()[part.hdu], is_filtered, has_moved);
  };
  Cards& first = std::ranges::find(parts, Kind::result, &Part::kind)->cards;
  for (const Part& part : parts) {
    if (is_false(part))
      add_history(first, fmt::format("The extension {} no longer held, and was left out.",
                                     source.hdus()[part.hdu].name));
  }
  if (std::erase_if(parts, is_false) == 0 || !has(source.hdus().front().cards, "NEXTEND")) return;
  for (std::string& card : editable_cards(parts.front(), source)) {
    if (keyword_of(card) == "NEXTEND") card = make_card("NEXTEND", std::to_string(parts.size() - 1));
  }
}

}  // namespace

std::vector<Part> parts_of(const std::shared_ptr<const File>& source, const Contents& contents) {
  std::vector<Part> parts(source->hdus().size());
  for (std::size_t hdu = 0; hdu < parts.size(); ++hdu) parts[hdu].hdu = hdu;
  for (std::size_t result = 0; result < contents.images.size(); ++result) {
    const std::size_t hdu = source->images().at(contents.replaced[result]);
    parts[hdu] = {Kind::result, hdu, {}, contents.images[result]};
  }
  // While some of the peers stay as they are, so does the primary header, and results stop inheriting from
  // it.
  const bool has_all_peers = std::ranges::all_of(source->images(), [&](std::size_t hdu) {
    return parts[hdu].kind == Kind::result || !source->is_peer_of_first(hdu);
  });
  if (has_all_peers) correct_primary(parts.front(), *source, contents.images);
  for (Part& part : parts) {
    if (part.kind != Kind::result) continue;
    const bool inherits = has_all_peers || !part.image.changes.values;
    part.cards = header_of(part.image, part.hdu == 0, result_cards(part.image, {source, part.hdu}, inherits));
  }
  const bool has_moved =
      std::ranges::any_of(parts, [&](const Part& part) { return is_moved(part, *source); });
  if (has_moved) {
    move_companions(parts, source);
    move_lookups(parts, *source);
  }
  drop_false_tables(parts, *source, has_moved);
  return parts;
}

Part lone_part(const ImageHeader& image) {
  const auto* const origin = std::any_cast<Origin>(&image.metadata);
  const Cards cards = origin != nullptr ? result_cards(image, *origin, false) : described_cards(image);
  return {Kind::result, 0, header_of(image, true, cards), image};
}

}  // namespace faltung::io::fits
