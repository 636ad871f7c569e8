#pragma once

/// The voxels of a medical file, which follow its header or have a file of their own.

#include <optional>

#include "io/codec.hpp"
#include "io/medical/compression.hpp"

namespace faltung::io {

enum class Spelling { binary, decimal, hexadecimal };

struct Body {
  Path file;
  std::int64_t offset = 0;
  /// Bytes before the voxels, counted after unpacking. -1 puts the voxels at the file's end.
  std::int64_t skip = 0;
  std::optional<Compression> compression = {};
  Spelling spelling = Spelling::binary;
  bool big_endian = false;
  /// Otherwise, data left over shows that the header's shape or type is wrong.
  bool may_be_longer = false;
  bool is_detached = false;  ///< Errors then name `file`.
};

[[nodiscard]] std::unique_ptr<Decoder> open_body(const Body& body, ImageHeader header);

struct BodyContents {
  ElementType type;
  std::string header = {};
  std::optional<Compression> compression = {};
  bool compresses_header = false;
  /// Where the header has 20 spaces for the compressed length.
  std::optional<std::size_t> length_field = {};
};

[[nodiscard]] std::unique_ptr<Encoder> create_body(const Path& path, BodyContents contents);

/// None of the formats has bool or float16.
[[nodiscard]] constexpr ElementType medical_type(ElementType type) {
  using enum ElementType;
  return type == boolean ? uint8 : type == float16 ? float32 : type;
}

}  // namespace faltung::io
