#pragma once

/// FITS has signed big-endian integers only, bytes apart. It stores the other kinds with a BZERO of half
/// their range, which flips the top bit. Any other BZERO or BSCALE is a map.

#include <span>

#include "io/fits/file.hpp"
#include "io/image_header.hpp"

namespace faltung::io::fits {

/// The shape, type, map and no-data value.
[[nodiscard]] ImageHeader stored_header(const Hdu& hdu);

/// The type in which FITS holds this one.
[[nodiscard]] ElementType stored_type(ElementType type);

/// The cards that open the header of an image.
[[nodiscard]] Cards storage_cards(const ImageHeader& header, bool is_primary);

/// From the machine's form to the file's, and back.
void encode(std::span<std::byte> elements, ElementType type);
void decode(std::span<std::byte> elements, ElementType type);

}  // namespace faltung::io::fits
