#pragma once

/// Uncompressed elements one after another: the body of .npy and raw files, and of the FITS and TIFF we
/// write.

#include <bit>
#include <functional>
#include <span>

#include "io/codec.hpp"
#include "io/file.hpp"

namespace faltung::io {

static_assert(std::endian::native == std::endian::little,
              "the formats are written for little-endian machines");

/// Between big-endian and the machine's order.
void swap_bytes(std::span<std::byte> elements, ElementType type);

struct FlatLayout {
  std::int64_t offset = 0;
  bool big_endian = false;
  bool fortran_order = false;
};

[[nodiscard]] std::unique_ptr<Decoder> open_flat(InputFile file, ImageHeader header,
                                                 const FlatLayout& layout);

struct FlatContents {
  ElementType type;
  std::string prefix = {};
  std::string suffix = {};
  /// Changes elements in place from the machine's form into the file's.
  std::function<void(std::span<std::byte>)> encode = {};
};

[[nodiscard]] std::unique_ptr<Encoder> create_flat(const Path& path, FlatContents contents);

}  // namespace faltung::io
