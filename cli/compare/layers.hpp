#pragma once

/// A file's axes beside those of space may hold a batch, one-hot channels or 3D Slicer's layers.

#include <optional>

#include "io/image_header.hpp"

namespace faltung::cli {

/// What the user says of a file's axes, slowest first.
struct AxisChoice {
  std::optional<int> batch;    ///< So many first axes.
  std::optional<int> channel;  ///< It may count from the end.
};

/// The axes that `choice` names: those of the batch, then that of the channels.
[[nodiscard]] std::vector<int> chosen_axes(const io::ImageHeader& header, const AxisChoice& choice);

/// With at most three spatial axes, and none of them `chosen`.
[[nodiscard]] io::ImageHeader with_named_axes(io::ImageHeader header, const std::vector<int>& chosen);

/// An array of (1, C, H, W) has the shape of a volume with a spare axis. Only its values give it away.
void refuse_if_one_hot(const ConstView& values, std::optional<std::int64_t> ignore);

}  // namespace faltung::cli
