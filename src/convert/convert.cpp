#include "convert/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "convert/convert_kernel.hpp"
#include "convert/device_copy.hpp"
#include "convert/home.hpp"
#include "convert/host_copy.hpp"
#include "convert/transfer.hpp"
#include "core/arithmetic.hpp"
#include "core/slabs.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

/// Bounds the device memory that host arrays need.
constexpr std::int64_t slab_elements = power_of_two(23);

const Device& device_for(const Device& home, const ConvertOptions& options) {
  if (options.device == "auto") {
    // The CPU is done before a transfer would be.
    const Device* const preferred = home.memory == Memory::host ? device_from_environment() : nullptr;
    return preferred == nullptr ? home : *preferred;
  }
  const Device& named = find_device(options.device, home);
  if (home.memory != Memory::host && &named != &home) {
    reject("device {} was named, but the source is on {}; move it with copy_to", options.device,
           home.info.id);
  }
  return named;
}

/// Each slab travels in the order that it has in host memory, so that the device does the transposing.
void convert_through(const Accelerator& device, const ConstView& source, const View& out,
                     const Scaling& scaling, Stream stream) {
  const std::int64_t most = std::min(source.size(), slab_elements);
  const Buffer input = device.allocate(most * size_of(source.type()));
  const Buffer output = device.allocate(most * size_of(out.type()));
  for (const Box& box : slabs(out.shape(), most)) {
    const ConstView part = part_of(source, box);
    const std::vector<int> order = axes_in_memory_order(part);
    const ConstView packed = transposed(part, order);
    const View result(output.address, out.type(), box.shape);
    upload(device, packed, input.address, stream);
    launch_convert(device, ConstView(input.address, source.type(), packed.shape()), transposed(result, order),
                   scaling, stream);
    download(device, output.address, part_of(out, box), stream);
  }
}

void convert_on(const Device& device, const ConstView& source, const View& out, const Scaling& scaling,
                Stream stream) {
  if (device.memory == Memory::host) return convert_on_host(source, out, scaling);
  if (source.memory() == Memory::host)
    return convert_through(as_accelerator(device), source, out, scaling, stream);
  if (source.type() == out.type() && scaling.is_identity()) return enqueue_copy(source, out, stream);
  launch_convert(as_accelerator(device), source, out, scaling, stream);
}

void require_output(const ConstView& source, const View& out, ElementType type, const Device& home) {
  if (out.shape() != source.shape() || out.type() != type) {
    reject("the output is {} {}, but the conversion gives {} {}", to_string(out.shape()), name_of(out.type()),
           to_string(source.shape()), name_of(type));
  }
  if (out.size() == 0) return;
  require_on(home, "output", out, "the source is");
  if (may_share_memory(source, out) || may_overlap_itself(out)) {
    reject("the output of a conversion overlaps its source or itself; give it memory of its own");
  }
  require_aligned(source);
  require_aligned(out);
}

}  // namespace

std::vector<int> checked_axis_order(ElementType type, std::size_t rank, const ConvertOptions& options) {
  if (const ElementType result = options.dtype.value_or(type); is_complex(type) && !is_complex(result)) {
    reject("cannot convert {} to {}, which has no imaginary part; ask for a complex type", name_of(type),
           name_of(result));
  }
  if (!std::isfinite(options.scale) || !std::isfinite(options.offset)) {
    reject("the scale is {} and the offset {}; both must be finite", options.scale, options.offset);
  }
  std::vector<int> unchanged(rank);
  std::iota(unchanged.begin(), unchanged.end(), 0);
  if (options.transpose.empty()) return unchanged;
  std::vector<int> order = options.transpose;
  for (int& axis : order) axis += axis < 0 ? static_cast<int>(rank) : 0;
  if (!std::ranges::is_permutation(order, unchanged)) {
    reject("transpose is {}, but the array has {} axes; name each of them once, counting from 0",
           fmt::join(options.transpose, ","), rank);
  }
  return order;
}

void convert(const ConstView& source, const View& out, const ConvertOptions& options, Stream stream) {
  ConvertOptions typed = options;
  typed.dtype = options.dtype.value_or(out.type());
  const ConstView turned = transposed(source, checked_axis_order(source.type(), source.rank(), typed));
  Home home(source, options.device, stream);
  const Device& device = device_for(home.device(), options);
  require_output(turned, out, *typed.dtype, home.device());
  const auto work = [&](const View& target, Stream ordered) {
    if (target.size() > 0) convert_on(device, turned, target, {options.scale, options.offset}, ordered);
  };
  home.run(device, turned, out, stream, work, OutputUse::write);
}

Array convert(const ConstView& source, const ConvertOptions& options, Stream stream) {
  const std::vector<int> order = checked_axis_order(source.type(), source.rank(), options);
  Array out = Home(source, options.device, stream)
                  .make_array(options.dtype.value_or(source.type()), transposed(source, order).shape());
  convert(source, out, options, stream);
  return out;
}

}  // namespace faltung
