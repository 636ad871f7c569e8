#include "deconvolve/projections.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "files/samples.hpp"
#include "memory/host_copy.hpp"

namespace faltung::cli {
namespace {

constexpr float nothing = -std::numeric_limits<float>::infinity();

std::int64_t bins_for(std::int64_t length) { return std::min(length, Projections::most_bins); }

std::int64_t bin_of(std::int64_t index, std::int64_t length) { return index * bins_for(length) / length; }

Projections::Plane blank(std::int64_t rows, std::int64_t columns) {
  return {bins_for(rows), bins_for(columns), std::vector(bins_for(rows) * bins_for(columns), nothing)};
}

}  // namespace

Projections::Projections(const io::ImageHeader& image, std::vector<int> axes)
    : shape_(image.shape), shown_(image.shape.size(), 1) {
  // A stack whose planes are restored one by one is still shown whole.
  const std::vector<int> spatial = image.spatial_axes();
  for (auto axis = spatial.rbegin(); axis != spatial.rend() && axes.size() < 3; ++axis) {
    if (std::ranges::count(axes, *axis) == 0 && *axis < std::ranges::min(axes)) axes.push_back(*axis);
  }
  std::ranges::sort(axes);
  // A single plane is shown as a picture, and a single row as a profile.
  const int last = axes.back();
  std::erase_if(axes, [&](int axis) { return shape_[axis] == 1; });
  if (axes.empty()) axes = {last};
  std::ranges::copy_backward(axes, axes_.end());
  for (std::size_t place = 0; place < 3; ++place) {
    if (const int axis = axes_.at(place); axis >= 0) lengths_[place] = shown_[axis] = shape_[axis];
  }
  for (int axis = 0; axis < std::ssize(shape_) && channel_axis_ < 0; ++axis) {
    const char name = image.axis_name(axis);
    if ((name != 'C' && name != 'S') || shown_[axis] == shape_[axis]) continue;
    channel_axis_ = axis;
    are_colours_ = name == 'S';
    if (alpha_axis(image) == axis) --shape_[axis];
    shown_[axis] = std::min(shape_[axis], most_channels);
  }
  channels_.assign(channel_axis_ < 0 ? 1 : shown_[channel_axis_],
                   {blank(lengths_[1], lengths_[2]), blank(lengths_[0], lengths_[2])});
}

void Projections::add(const Shape& start, const ConstView& box) {
  Shape seen = box.shape();
  for (std::size_t axis = 0; axis < seen.size(); ++axis) {
    seen[axis] = std::min(seen[axis], shown_[axis] - start[axis]);
    if (seen[axis] <= 0) return;
  }
  Shape first(3, 0);
  Shape extents(3, 1);
  Strides strides(3, 0);
  for (std::size_t place = 0; place < 3; ++place) {
    const int axis = axes_.at(place);
    if (axis < 0) continue;
    first[place] = start[axis];
    extents[place] = seen[axis];
    strides[place] = box.strides()[axis];
  }
  const std::lock_guard lock(turn_);
  if (channel_axis_ < 0)
    return add_volume(channels_[0], first, {box.address(), box.type(), extents, strides});
  for (std::int64_t index = 0; index < seen[channel_axis_]; ++index) {
    const Address address = advanced(box.address(), index * box.strides()[channel_axis_]);
    add_volume(channels_[start[channel_axis_] + index], first, {address, box.type(), extents, strides});
  }
}

void Projections::add_volume(Channel& channel, const Shape& start, const ConstView& volume) const {
  std::vector<float> values;
  std::vector<std::int64_t> columns;
  for (const Box& slab : slabs(volume.shape(), power_of_two(16))) {
    values.resize(element_count(slab.shape));
    convert_on_host(part_of(volume, slab), View(values.data(), slab.shape));
    columns.resize(slab.shape[2]);
    for (std::int64_t x = 0; x < slab.shape[2]; ++x)
      columns[x] = bin_of(start[2] + slab.start[2] + x, lengths_[2]);
    const float* value = values.data();
    for (std::int64_t line = 0; line < slab.shape[0] * slab.shape[1]; ++line) {
      const std::int64_t z = bin_of(start[0] + slab.start[0] + line / slab.shape[1], lengths_[0]);
      const std::int64_t y = bin_of(start[1] + slab.start[1] + line % slab.shape[1], lengths_[1]);
      float* xy = &channel.xy.values[y * channel.xy.columns];
      float* xz = &channel.xz.values[z * channel.xz.columns];
      for (const std::int64_t x : columns) {
        const float sample = std::isfinite(*value) ? *value : nothing;
        xy[x] = std::max(xy[x], sample);
        xz[x] = std::max(xz[x], sample);
        ++value;
      }
    }
  }
}

}  // namespace faltung::cli
