#pragma once

#include <span>
#include <utility>

#include "c_api/arguments.hpp"
#include "faltung/masks.h"
#include "faltung/masks.hpp"

namespace faltung::c_api {

[[nodiscard]] inline MaskView to_mask(const faltung_mask_view& mask, std::string_view name) {
  const View data = to_view(mask.data, name);
  if (mask.is_packed == 0) return data;
  return {data, to_list(mask.shape, mask.rank, fmt::format("the shape of the packed {}", name))};
}

/// Lists of labels and regions may be far longer than those of axes.
template <class T>
[[nodiscard]] std::span<const T> to_long_list(const T* values, std::int64_t count, std::string_view name) {
  require_list(values, count, name, std::int64_t{1} << 24);
  return {values, static_cast<std::size_t>(count)};
}

/// Nothing for a null pointer without a count.
[[nodiscard]] inline std::optional<std::vector<std::int64_t>> to_labels(const int64_t* labels,
                                                                        std::int64_t count,
                                                                        std::string_view name) {
  if (labels == nullptr && count == 0) return std::nullopt;
  const std::span list = to_long_list(labels, count, name);
  return std::vector(list.begin(), list.end());
}

[[nodiscard]] inline int to_small(std::int64_t number, std::string_view name) {
  if (!std::in_range<int>(number)) reject("{} is {}; expected a small number", name, number);
  return static_cast<int>(number);
}

[[nodiscard]] inline faltung_counts from_counts(const Counts& counts) {
  return {counts.tp, counts.fp, counts.fn, counts.tn};
}

}  // namespace faltung::c_api
