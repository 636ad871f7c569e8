/// Writes one primary image. FITS has signed big-endian integers only, bytes apart, and stores the other
/// kinds with an offset of half their range, which flips the top bit.

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/fits/cards.hpp"
#include "io/fits/metadata.hpp"
#include "io/flat.hpp"

namespace faltung::io {
namespace {

constexpr std::int64_t block_bytes = 2880;

ElementType stored_type(ElementType type) {
  if (is_complex(type)) reject("FITS cannot hold {}; write .npy or .tif", name_of(type));
  if (type == ElementType::boolean) return ElementType::uint8;
  return type == ElementType::float16 ? ElementType::float32 : type;
}

bool needs_offset(ElementType type) {
  return size_of(type) == 1 ? is_signed_integer(type) : is_unsigned_integer(type);
}

fits::Cards storage_cards(const Shape& shape, ElementType type) {
  using fits::make_card;
  const std::int64_t bits = 8 * size_of(type);
  fits::Cards cards{make_card("SIMPLE", "T"),
                    make_card("BITPIX", std::to_string(is_integer(type) ? bits : -bits)),
                    make_card("NAXIS", std::to_string(shape.size()))};
  for (std::size_t axis = 1; axis <= shape.size(); ++axis) {
    cards.push_back(make_card(fmt::format("NAXIS{}", axis), std::to_string(shape[shape.size() - axis])));
  }
  if (needs_offset(type)) {
    cards.push_back(make_card("BSCALE", "1"));
    cards.push_back(make_card("BZERO", bits == 8 ? "-128" : std::to_string(std::uint64_t{1} << (bits - 1))));
  }
  return cards;
}

fits::Cards carried_cards(const ImageHeader& header) {
  const auto* metadata = std::any_cast<FitsMetadata>(&header.metadata);
  if (metadata == nullptr) return {};
  fits::Cards cards = metadata->cards;
  for (std::size_t axis = 0; axis < header.shape.size(); ++axis) {
    fits::shift_origin(cards, header.shape.size() - axis, header.offset_along(axis));
  }
  return cards;
}

}  // namespace

std::unique_ptr<Encoder> create_fits(const Path& path, const Contents& contents) {
  const ImageHeader& header = contents.images.front();
  const ElementType type = stored_type(header.type);
  std::string text;
  for (const std::string& card : storage_cards(header.shape, type)) text += card;
  for (const std::string& card : carried_cards(header)) text += card;
  text += "END";
  text.resize(round_up(std::ssize(text), block_bytes), ' ');

  const std::int64_t bytes = element_count(header.shape) * size_of(type);
  const auto encode = [type](std::span<std::byte> elements) {
    swap_bytes(elements, type);
    if (!needs_offset(type)) return;
    const std::size_t step = size_of(type);
    for (std::size_t top = 0; top < elements.size(); top += step) elements[top] ^= std::byte{0x80};
  };
  return create_flat(path, {type, text, std::string(round_up(bytes, block_bytes) - bytes, '\0'), encode});
}

}  // namespace faltung::io
