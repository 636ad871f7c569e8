#include "convert/device_copy.hpp"

#include <algorithm>
#include <array>

#include "convert/host_copy.hpp"
#include "core/arithmetic.hpp"
#include "core/axis_pairs.hpp"
#include "core/element_traits.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

constexpr int tile_bits = 12;
constexpr std::size_t outer_axes = 2;

/// As in kernels/entry/convert.cl. Strides are in elements.
struct ConvertFrame {
  std::int64_t input_offset, output_offset;
  AxisPair x, y;
  std::array<AxisPair, outer_axes> outer;
};

std::int64_t real_size(ElementType type) { return size_of(type) / (is_complex(type) ? 2 : 1); }

/// The merged axes, with the two parts of complex numbers as one more.
std::vector<AxisPair> axes_of(const ConstView& source, const View& destination) {
  std::vector<AxisPair> axes;
  for (std::size_t axis = 0; axis < source.rank(); ++axis) {
    axes.push_back({source.shape()[axis], source.strides()[axis], destination.strides()[axis]});
  }
  if (is_complex(source.type())) axes.push_back({2, real_size(source.type()), real_size(destination.type())});
  return merged(axes);
}

/// Removes and returns the axis whose stride is smallest, or an axis of extent 1.
AxisPair take_fastest(std::vector<AxisPair>& axes, std::int64_t AxisPair::*stride) {
  if (axes.empty()) return {};
  const auto fastest =
      std::ranges::min_element(axes, {}, [&](const AxisPair& axis) { return std::abs(axis.*stride); });
  const AxisPair taken = *fastest;
  axes.erase(fastest);
  return taken;
}

void launch_convert(const Accelerator& device, const ConstView& source, const View& destination,
                    Stream stream) {
  std::vector<AxisPair> axes = axes_of(source, destination);
  ConvertFrame frame{};
  frame.x = take_fastest(axes, &AxisPair::output_stride);
  frame.y = take_fastest(axes, &AxisPair::input_stride);
  for (AxisPair& axis : frame.outer) axis = take_fastest(axes, &AxisPair::output_stride);

  const bool transpose =
      frame.y.extent > 1 && std::abs(frame.y.input_stride) < std::abs(frame.x.input_stride);
  const int y_wanted = transpose ? std::min(ceil_log2(frame.y.extent), tile_bits / 2) : 0;
  const int x_bits = std::min(round_up(ceil_log2(frame.x.extent), 2), std::int64_t{tile_bits - y_wanted});
  const std::int64_t width = power_of_two(x_bits);
  const std::int64_t height = power_of_two(tile_bits - x_bits);
  const std::int64_t size = real_size(source.type());
  const auto kernel = device.make_kernel(
      {.entry = "convert",
       .threads = 256,
       .shared_bytes =
           transpose ? (width * height + std::min(width, height)) * std::max<std::int64_t>(size, 4) : 16,
       .resident_groups = 4,
       .integers = {{"TILE_WIDTH", width}, {"TILE_HEIGHT", height}, {"TRANSPOSE", transpose}},
       .types = {{"INPUT", unsigned_of_size(size)}, {"OUTPUT", unsigned_of_size(size)}}});

  std::int64_t groups = ceil_div(frame.x.extent, width) * ceil_div(frame.y.extent, height);
  for (const AxisPair& axis : frame.outer) groups *= axis.extent;
  for (AxisPair* axis : {&frame.x, &frame.y, frame.outer.data(), &frame.outer[1]}) {
    axis->input_stride /= size;
    axis->output_stride /= size;
  }
  for_each_offset(axes, [&](std::int64_t input, std::int64_t output) {
    frame.input_offset = (source.address().offset + input) / size;
    frame.output_offset = (destination.address().offset + output) / size;
    kernel->launch(groups, {source.address(), destination.address(), frame}, stream);
  });
}

}  // namespace

void require_aligned(const ConstView& view) {
  if (view.memory() == Memory::host) return;
  std::int64_t bits = view.address().offset | reinterpret_cast<std::intptr_t>(view.address().base);
  for (std::size_t axis = 0; axis < view.rank(); ++axis)
    bits |= view.shape()[axis] > 1 ? view.strides()[axis] : 0;
  if (bits % real_size(view.type()) != 0) {
    reject("a {} view of device memory has an address or a stride that is no multiple of {} bytes",
           name_of(view.type()), real_size(view.type()));
  }
}

void enqueue_copy(const ConstView& source, const View& destination, Stream stream) {
  if (source.size() == 0) return;
  if (source.memory() == Memory::host) return convert_on_host(source, destination);
  const Accelerator& device = as_accelerator(device_of(source));
  const std::vector<int> order = axes_in_memory_order(destination);
  if (is_dense(transposed(source, order)) && is_dense(transposed(destination, order))) {
    return device.copy(source.address(), destination.address(), source.size() * size_of(source.type()),
                       stream);
  }
  require_aligned(source);
  require_aligned(destination);
  launch_convert(device, source, destination, stream);
}

}  // namespace faltung
