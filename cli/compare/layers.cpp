#include "compare/layers.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "ops/masks/one_hot.hpp"

namespace faltung::cli {

std::vector<int> chosen_axes(const io::ImageHeader& header, const AxisChoice& choice) {
  const auto rank = static_cast<int>(header.shape.size());
  const int batch = choice.batch.value_or(0);
  if (batch < 0 || batch >= std::max(rank, 1)) reject("has {} axes, but --batch-axes is {}", rank, batch);
  std::vector<int> axes(batch);
  std::iota(axes.begin(), axes.end(), 0);
  if (const std::optional<int> given = choice.channel) {
    if (*given < -rank || *given >= rank) reject("has {} axes, but --channel-axis is {}", rank, *given);
    axes.push_back((*given + rank) % rank);
    if (axes.back() < batch)
      reject("its axis {} is among those of the batch, and holds no channels", axes.back());
  }
  // Another file may run the other way along such an axis.
  const std::vector<int> spatial = header.spatial_axes();
  const auto misused = std::ranges::find_first_of(axes, spatial);
  if (header.pose && misused != axes.end())
    reject("its axis {} runs through the patient, and holds no channels and no batch", *misused);
  return axes;
}

io::ImageHeader with_named_axes(io::ImageHeader header, const std::vector<int>& chosen) {
  if (header.axes.empty()) header.axes.assign(header.shape.size(), 'Q');
  if (header.is_vector) std::ranges::replace(header.axes, 'S', 'C');
  for (const int axis : chosen) header.axes[axis] = 'C';
  // Arrays saved from a network have a batch or a channel of length 1 around their three axes.
  for (std::vector<int> spatial = header.spatial_axes(); spatial.size() > 3;
       spatial = header.spatial_axes()) {
    const bool drops_last = header.shape[spatial.front()] != 1 && header.shape[spatial.back()] == 1;
    header.axes[drops_last ? spatial.back() : spatial.front()] = 'C';
  }
  return header;
}

void refuse_if_one_hot(const ConstView& values, std::optional<std::int64_t> ignore) {
  for (int axis = 0; axis < std::ssize(values.shape()); ++axis) {
    if (masks::is_one_hot_along(values, axis, ignore)) {
      reject(
          "is {0} and adds up to 1 along axis {1}; give --channel-axis {1} if it is one-hot, or --batch-axes "
          "0 if it is one volume",
          to_string(values.shape()), axis);
    }
  }
}

}  // namespace faltung::cli
