#pragma once

#include <cmath>

#include "core/element_traits.hpp"

namespace faltung {

/// x * scale + offset, as one fused multiply-add. The offset is real.
struct Scaling {
  double scale = 1;
  double offset = 0;

  [[nodiscard]] bool is_identity() const { return scale == 1 && offset == 0; }

  /// The precision of the multiply-add between two types.
  [[nodiscard]] ElementType real_type(ElementType from, ElementType to) const {
    const auto fits = [](double value) { return value == 0 || std::isnormal(static_cast<float>(value)); };
    const bool is_wide = needs_float64(from) || needs_float64(to) || !fits(scale) || !fits(offset);
    return is_wide ? ElementType::float64 : ElementType::float32;
  }
};

}  // namespace faltung
