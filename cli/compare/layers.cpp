#include "compare/layers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "convert/host_copy.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"

namespace faltung::cli {
namespace {

/// Whether every line along the axis holds shares that add up to 1.
bool is_one_hot_along(const ConstView& values, int axis) {
  const std::int64_t channels = values.shape()[axis];
  if (channels < 2 || values.size() <= channels) return false;
  std::vector<int> order(values.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order.back());
  const ConstView lines = transposed(values, order);
  std::vector<double> slab(std::max<std::int64_t>(channels, 1 << 16));
  for (const Box& box : slabs(lines.shape(), std::ssize(slab))) {
    convert_on_host(part_of(lines, box), View(slab.data(), box.shape));
    const auto end = slab.begin() + element_count(box.shape);
    for (auto line = slab.begin(); line < end; line += channels) {
      if (std::abs(std::accumulate(line, line + channels, 0.0) - 1) > 1e-3) return false;
    }
  }
  return true;
}

}  // namespace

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

void refuse_if_one_hot(const ConstView& values) {
  for (int axis = 0; axis < std::ssize(values.shape()); ++axis) {
    if (is_one_hot_along(values, axis)) {
      reject(
          "is {0} and adds up to 1 along axis {1}; give --channel-axis {1} if it is one-hot, or --batch-axes "
          "0 if "
          "it is one volume",
          to_string(values.shape()), axis);
    }
  }
}

}  // namespace faltung::cli
