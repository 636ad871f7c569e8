#pragma once

#include <spng.h>

#include <memory>
#include <string>

#include "faltung/element_type.hpp"

namespace faltung::io::png {

/// How the samples of a picture are stored, as IHDR says.
struct Layout {
  std::int64_t height = 0;
  std::int64_t width = 0;
  int bits = 8;
  int colour_type = SPNG_COLOR_TYPE_GRAYSCALE;

  [[nodiscard]] bool is_indexed() const { return colour_type == SPNG_COLOR_TYPE_INDEXED; }
  [[nodiscard]] bool has_colour() const { return (colour_type & 2) != 0; }
  [[nodiscard]] bool has_alpha() const { return (colour_type & 4) != 0; }
  [[nodiscard]] std::int64_t channels() const {
    return is_indexed() ? 1 : (has_colour() ? 3 : 1) + (has_alpha() ? 1 : 0);
  }
  [[nodiscard]] ElementType type() const { return bits == 16 ? ElementType::uint16 : ElementType::uint8; }
  /// Each row starts on a new byte, at its high bits.
  [[nodiscard]] std::int64_t row_bytes() const { return (width * channels() * bits + 7) / 8; }

  bool operator==(const Layout&) const = default;
};

/// For grey or colour, each with or without alpha.
[[nodiscard]] constexpr int colour_type_for(std::int64_t channels) {
  return (channels > 2 ? 2 : 0) | (channels % 2 == 0 ? 4 : 0);
}

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

[[nodiscard]] inline Context make_context(int flags) {
  Context context(spng_ctx_new(flags), spng_ctx_free);
  if (!context) throw std::bad_alloc();
  return context;
}

}  // namespace faltung::io::png
