#include "io/fits/storage.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "io/flat.hpp"
#include "io/text.hpp"

namespace faltung::io::fits {
namespace {

struct Storage {
  ElementType type;
  int bitpix;
  double zero;
};

constexpr auto storages = std::to_array<Storage>({{ElementType::uint8, 8, 0},
                                                  {ElementType::int8, 8, -128},
                                                  {ElementType::int16, 16, 0},
                                                  {ElementType::uint16, 16, 0x1p15},
                                                  {ElementType::int32, 32, 0},
                                                  {ElementType::uint32, 32, 0x1p31},
                                                  {ElementType::int64, 64, 0},
                                                  {ElementType::uint64, 64, 0x1p63},
                                                  {ElementType::float32, -32, 0},
                                                  {ElementType::float64, -64, 0}});

const Storage& storage_of(ElementType type) {
  return *std::ranges::find(storages, stored_type(type), &Storage::type);
}

const Storage& storage_of(int bitpix, const ValueMap& map) {
  const auto* const exact = std::ranges::find_if(storages, [&](const Storage& storage) {
    return storage.bitpix == bitpix && map == ValueMap{1, storage.zero};
  });
  return exact != storages.end() ? *exact : *std::ranges::find(storages, bitpix, &Storage::bitpix);
}

/// The top of the 64-bit range counts, as it is what the largest integer rounds to.
bool is_storable(double number, int bitpix) {
  if (bitpix < 0 || number != std::floor(number)) return false;
  const double least = bitpix == 8 ? 0 : -std::ldexp(1, bitpix - 1);
  return number >= least && number <= least + std::ldexp(1, bitpix) - 1;
}

/// A double cannot hold every 64-bit integer, so the input's own digits go first.
std::string blank_text(const ImageHeader& header, double blank) {
  if (const auto* origin = std::any_cast<Origin>(&header.metadata)) {
    const auto stated = parse_number<std::int64_t>(text_of(origin->file->hdus()[origin->hdu].cards, "BLANK"));
    if (stated && static_cast<double>(*stated) == blank && !header.changes.values)
      return std::to_string(*stated);
  }
  return std::to_string(blank < 0x1p63 ? static_cast<std::int64_t>(blank)
                                       : std::numeric_limits<std::int64_t>::max());
}

void flip_top_bits(std::span<std::byte> big_endian, ElementType type) {
  if (storage_of(type).zero == 0) return;
  const std::size_t step = size_of(type);
  for (std::size_t top = 0; top < big_endian.size(); top += step) big_endian[top] ^= std::byte{0x80};
}

}  // namespace

ImageHeader stored_header(const Hdu& hdu) {
  const ValueMap map{number_of(hdu.cards, "BSCALE").value_or(1), number_of(hdu.cards, "BZERO").value_or(0)};
  const Storage& storage = storage_of(hdu.bitpix(), map);
  ImageHeader header{hdu.shape, storage.type};
  if (storage.zero == 0) header.map = map;
  const bool is_tiles_own = hdu.is_compressed && !has(hdu.cards, "BLANK");
  const std::optional<double> blank = finite_number_of(hdu.cards, is_tiles_own ? "ZBLANK" : "BLANK");
  if (blank && is_storable(*blank, storage.bitpix)) header.nodata = *blank + storage.zero;
  return header;
}

ElementType stored_type(ElementType type) {
  if (is_complex(type)) reject("FITS cannot hold {}; write .npy or .tif", name_of(type));
  if (type == ElementType::boolean) return ElementType::uint8;
  return type == ElementType::float16 ? ElementType::float32 : type;
}

Cards storage_cards(const ImageHeader& header, bool is_primary) {
  const Storage& storage = storage_of(header.type);
  const std::size_t rank = header.shape.size();
  Cards cards;
  const auto add = [&](std::string_view keyword, auto value) {
    cards.push_back(make_card(keyword, fmt::format("{}", value)));
  };
  if (is_primary) {
    add("SIMPLE", "T");
  } else {
    add_text(cards, "XTENSION", "IMAGE");
  }
  add("BITPIX", storage.bitpix);
  add("NAXIS", rank);
  for (std::size_t axis = 1; axis <= rank; ++axis)
    add(fmt::format("NAXIS{}", axis), header.shape[rank - axis]);
  if (!is_primary) {
    add("PCOUNT", 0);
    add("GCOUNT", 1);
  }
  if (!header.map.is_identity()) {
    set_number(cards, "BSCALE", header.map.scale);
    set_number(cards, "BZERO", header.map.offset + header.map.scale * storage.zero);
  } else if (storage.zero != 0) {
    add("BSCALE", 1);
    add("BZERO", fmt::format("{:.0f}", storage.zero));
  }
  if (header.nodata && is_storable(*header.nodata - storage.zero, storage.bitpix))
    add("BLANK", blank_text(header, *header.nodata - storage.zero));
  return cards;
}

void encode(std::span<std::byte> elements, ElementType type) {
  swap_bytes(elements, type);
  flip_top_bits(elements, type);
}

void decode(std::span<std::byte> elements, ElementType type) {
  flip_top_bits(elements, type);
  swap_bytes(elements, type);
}

}  // namespace faltung::io::fits
