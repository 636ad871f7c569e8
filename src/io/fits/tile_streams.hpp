#pragma once

/// CFITSIO's decoders read on past the end of a tile whose stream is damaged or too short. These functions
/// walk a stream's codes without computing any pixel, and say whether all of them lie inside it.

#include <cstdint>
#include <string_view>

namespace faltung::io::fits {

/// `block` is the number of pixels that share a code, and `width` the bytes of a pixel.
[[nodiscard]] bool is_whole_rice_stream(std::string_view stream, std::int64_t pixels, int block, int width);

/// It must also state this number of pixels, since CFITSIO decodes as many as it states.
[[nodiscard]] bool is_whole_hcompress_stream(std::string_view stream, std::int64_t pixels);

}  // namespace faltung::io::fits
