#include "ops/masks/one_hot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "memory/device_copy.hpp"
#include "memory/host_copy.hpp"
#include "memory/transfer.hpp"
#include "ops/masks/batch.hpp"
#include "runtime/registry.hpp"

namespace faltung::masks {
namespace {

void read_slab(const ConstView& part, const View& slab, const Device& device, Stream stream) {
  if (device.memory == Memory::host) return convert_on_host(part, slab);
  const Buffer dense = allocate_on(device, part.size() * size_of(part.type()));
  enqueue_copy(part, View(dense.address, part.type(), part.shape()), stream);
  const Array stored(part.type(), part.shape());
  download(as_accelerator(device), dense.address, stored, stream);
  convert_on_host(stored, slab);
}

}  // namespace

bool is_one_hot_along(const ConstView& values, int axis, std::optional<std::int64_t> ignore,
                      const Device& device, Stream stream) {
  const std::int64_t length = values.shape()[axis];
  if (length < 2 || values.size() <= length) return false;
  std::vector<int> order(values.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order.back());
  const ConstView lines = transposed(values, order);
  const auto is_ignored = [&](double value) { return ignore && value == static_cast<double>(*ignore); };
  std::vector<double> slab(std::max<std::int64_t>(length, 1 << 14));
  bool has_line = false;
  for (const Box& box : slabs(lines.shape(), std::ssize(slab))) {
    read_slab(part_of(lines, box), View(slab.data(), box.shape), device, stream);
    for (auto line = slab.begin(); line < slab.begin() + element_count(box.shape); line += length) {
      if (std::all_of(line, line + length, is_ignored)) continue;
      if (std::abs(std::accumulate(line, line + length, 0.0) - 1) > 1e-3) return false;
      has_line = true;
    }
  }
  return has_line;
}

void refuse_one_hot_batch(const Site& site, std::span<const int> order, std::optional<double> share) {
  const Pair& pair = site.pair;
  const auto rank = static_cast<int>(order.size());
  for (const int axis : {rank - 3, rank - 1}) {
    const auto place = static_cast<int>(std::ranges::find(order, axis) - order.begin());
    // One voxel of each line is set, so the count rules out nearly every volume without another read.
    if (share && !(std::abs(*share * static_cast<double>(pair.shape[place]) - 1) < 1e-12)) continue;
    const Buffer bytes = pair.reference.is_packed ? unpacked(site, pair.reference) : Buffer{};
    const ConstView values(pair.reference.is_packed ? bytes.address : pair.reference.address,
                           pair.reference.type, pair.shape);
    if (!is_one_hot_along(values, place, pair.ignore, site.device, site.stream)) continue;
    reject(
        "the reference adds up to 1 along axis {0}, so its items could be one-hot pictures or volumes; give "
        "{0} as the channel axis, or for volumes insert one of length 1 and give that",
        axis);
  }
}

}  // namespace faltung::masks
