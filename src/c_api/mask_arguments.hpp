#pragma once

#include "c_api/arguments.hpp"
#include "faltung/masks.h"
#include "faltung/masks.hpp"

namespace faltung::c_api {

[[nodiscard]] inline MaskView to_mask(const faltung_mask_view& mask, std::string_view name) {
  const View data = to_view(mask.data, name);
  if (mask.is_packed == 0) return data;
  return {data, to_list(mask.shape, mask.rank, fmt::format("the shape of the packed {}", name))};
}

[[nodiscard]] inline faltung_counts from_counts(const Counts& counts) {
  return {counts.tp, counts.fp, counts.fn, counts.tn};
}

}  // namespace faltung::c_api
