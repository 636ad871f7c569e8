#include "io/fits/parts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "core/fail.hpp"
#include "io/fits/coordinates.hpp"
#include "io/fits/result_cards.hpp"
#include "io/fits/storage.hpp"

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

/// A further chip of a mosaic has a name like this one's, such as N1 beside S1, or says that it lies
/// elsewhere.
bool is_other_chip(const File& source, std::size_t hdu, std::size_t of) {
  const Hdu& other = source.hdus()[hdu];
  const Hdu& own = source.hdus()[of];
  const auto lies_elsewhere = [&](const char* keyword) {
    const auto [here, there] =
        std::pair{finite_number_of(own.cards, keyword), finite_number_of(other.cards, keyword)};
    return here && there && std::abs(*here - *there) > 1e-6 * std::abs(*here);
  };
  const bool has_like_name = own.name.size() > 1 && own.name.size() == other.name.size() &&
                             std::inner_product(own.name.begin(), own.name.end(), other.name.begin(), 0,
                                                std::plus{}, std::not_equal_to{}) < 2;
  return has_like_name || (source.is_peer_of_first(hdu) && source.is_peer_of_first(of)) ||
         std::ranges::any_of(std::array{"CRPIX1", "CRPIX2", "CRVAL1", "CRVAL2"}, lies_elsewhere);
}

bool has_same_number(const Hdu& hdu, const Hdu& other) {
  const auto number_in = [](const std::string& name) {
    return name.substr(name.find_last_not_of("0123456789") + 1);
  };
  return hdu.version() == other.version() && number_in(hdu.name) == number_in(other.name);
}

/// Whether an image describes another pixel by pixel: they end in the same axes, and it is not another
/// chip's.
bool is_companion(const File& source, std::size_t hdu, std::size_t of) {
  const Hdu& other = source.hdus()[hdu];
  const Shape& grid = source.hdus()[of].shape;
  const std::size_t shared = std::min(other.shape.size(), grid.size());
  if (shared < std::min<std::size_t>(grid.size(), 2) || is_other_chip(source, hdu, of) ||
      !std::ranges::equal(std::span(other.shape).last(shared), std::span(grid).last(shared)))
    return false;
  return has_same_number(other, source.hdus()[of]) ||
         std::ranges::none_of(source.images(), [&](std::size_t chip) {
           return has_same_number(other, source.hdus()[chip]) && is_other_chip(source, chip, of);
         });
}

/// The axes that it shares with the result change as the result's did, and any before them stay.
ImageHeader moved_like(ImageHeader image, const ImageHeader& result) {
  const int extra = static_cast<int>(std::ssize(image.shape) - std::ssize(result.shape));
  image.shape.resize(std::max(extra, 0));
  const auto add_axis = [&](int from, std::int64_t offset) {
    image.changes.order.push_back(from);
    image.changes.offset.push_back(offset);
  };
  for (int axis = 0; axis < extra; ++axis) add_axis(axis, 0);
  for (int axis = 0; axis < std::ssize(result.shape); ++axis) {
    const int from = extra + (result.changes.order.empty() ? axis : result.changes.order[axis]);
    if (from < 0) continue;
    image.shape.push_back(result.shape[axis]);
    add_axis(from, result.offset_along(axis));
  }
  return image;
}

void move_companions(std::vector<Part>& parts, const std::shared_ptr<const File>& source) {
  for (const Part& result : parts) {
    if (result.kind != Kind::result || !is_moved(result, *source)) continue;
    if (result.image.shape.size() != source->hdus()[result.hdu].shape.size()) continue;
    for (const std::size_t hdu : source->images()) {
      if (parts[hdu].kind != Kind::copy || !is_companion(*source, hdu, result.hdu)) continue;
      ImageHeader image = moved_like(stored_header(source->hdus()[hdu]), result.image);
      if (!is_regridded(image, source->hdus()[hdu].shape)) continue;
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
