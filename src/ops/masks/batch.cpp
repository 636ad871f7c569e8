#include "ops/masks/batch.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/device_copy.hpp"
#include "runtime/registry.hpp"

namespace faltung::masks {
namespace {

std::optional<int> channel_axis_of(const Shape& shape, const CompareOptions& options) {
  if (!options.channel_axis) return std::nullopt;
  const int rank = static_cast<int>(shape.size());
  const int axis = *options.channel_axis + (*options.channel_axis < 0 ? rank : 0);
  if (axis < options.batch_axes || axis >= rank) {
    reject("channel_axis is {}, but the masks have {} axes, of which the first {} are the batch",
           *options.channel_axis, rank, options.batch_axes);
  }
  return axis;
}

/// Channels come first or, where no batch axis is named, after one. Length 1 there rules out a one-hot array.
bool may_hide_channels(const Shape& shape, const CompareOptions& options) {
  if (options.channel_axis) return false;
  return shape[options.batch_axes] != 1 || (options.batch_axes == 0 && shape[1] != 1);
}

}  // namespace

BatchAxes::BatchAxes(const Shape& shape, const CompareOptions& options)
    : items(items_in(shape, options.batch_axes)) {
  const std::optional<int> channel_axis = channel_axis_of(shape, options);
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    (axis < options.batch_axes || axis == channel_axis ? leading : spatial).push_back(axis);
  if (channel_axis) channels = shape[*channel_axis];
  const bool is_in_doubt = spatial.size() > 3 && may_hide_channels(shape, options);
  while (spatial.size() > 3) {
    const auto spare = std::ranges::find(spatial, 1, [&](int axis) { return shape[axis]; });
    if (is_in_doubt || spare == spatial.end()) {
      reject(
          "the masks are {}, but a volume has at most three axes, and the others could hold the items of a "
          "batch or a channel for each label; name them with batch_axes or channel_axis",
          to_string(shape));
    }
    leading.push_back(*spare);
    spatial.erase(spare);
  }
  for (const int axis : spatial) volume.push_back(shape[axis]);
}

Buffer unpacked(const Site& site, const Operand& bits) {
  Buffer bytes = allocate_on(site.device, element_count(site.pair.shape));
  const Pair pair{bits, bits, site.pair.shape, true};
  make_engine({pair, site.device, site.stream})->unite(std::array{std::int64_t{1}}, bytes.address);
  return bytes;
}

Volumes::Volumes(const Site& site, std::size_t leading_axes)
    : site_(site),
      shape_(site.pair.shape.begin() + static_cast<std::ptrdiff_t>(leading_axes), site.pair.shape.end()),
      voxels_(element_count(shape_)),
      prediction_{site.pair.prediction},
      reference_{site.pair.reference} {}

std::unique_ptr<Engine> Volumes::engine_at(std::int64_t index) {
  const Pair pair{operand_at(prediction_, index), operand_at(reference_, index), shape_, site_.pair.is_binary,
                  site_.pair.ignore};
  return make_engine({pair, site_.device, site_.stream});
}

Operand Volumes::operand_at(Side& side, std::int64_t index) const {
  if (side.whole.is_packed && index > 0 && voxels_ % 8 != 0) {
    side.unpacked = unpacked(site_, side.whole);
    side.whole = {side.unpacked.address};
  }
  const std::int64_t bits = voxels_ * (side.whole.is_packed ? 1 : 8 * size_of(side.whole.type));
  Operand operand = side.whole;
  operand.address = advanced(operand.address, index * bits / 8);
  if (site_.device.memory == Memory::host || index * bits / 8 % 16 == 0) return operand;
  if (!side.aligned.owner) side.aligned = allocate_on(site_.device, bits / 8);
  enqueue_copy(ConstView(operand.address, ElementType::uint8, {bits / 8}),
               View(side.aligned.address, ElementType::uint8, {bits / 8}), site_.stream);
  operand.address = side.aligned.address;
  return operand;
}

}  // namespace faltung::masks
