#pragma once

#include <cstdint>
#include <string>

#include "faltung/view.hpp"

namespace faltung::cli {

/// Bytes, from a positive size such as "256M", "1.5 GB" or "64kiB". Units are powers of 1024.
[[nodiscard]] std::int64_t parse_size(const std::string& text);

/// Keeps what the process holds near what it has in use, for a run under this limit.
void hold_no_spare_memory(std::int64_t limit);

/// A view with no elements behind it, for planning before any are read.
[[nodiscard]] ConstView pattern_of(ElementType type, const Shape& shape);

/// Whether an image and a result of about its shape are better streamed than held in memory, where
/// `count` such pairs may be at a time.
[[nodiscard]] bool is_large(const Shape& image, int count);

}  // namespace faltung::cli
