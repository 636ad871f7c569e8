#pragma once

#include <functional>

#include "faltung/view.hpp"

namespace faltung::cli {

/// Fills or takes the box of an image that begins at `start`.
using ReadBox = std::function<void(const Shape& start, const View& box)>;
using WriteBox = std::function<void(const Shape& start, const ConstView& box)>;

/// Copies an image that is not empty, in small boxes and in C order.
void pass_on(ElementType type, const Shape& shape, const ReadBox& read, const WriteBox& write,
             const std::function<void(double)>& show_progress = {});

}  // namespace faltung::cli
