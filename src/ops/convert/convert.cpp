#include "ops/convert/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/slabs.hpp"
#include "memory/device_copy.hpp"
#include "memory/stage.hpp"
#include "plan/device_choice.hpp"

namespace faltung {
namespace {

/// Bounds the device memory that host arrays need.
constexpr std::int64_t slab_elements = power_of_two(23);

void require_output(const ConstView& source, const View& out, ElementType type) {
  if (out.shape() != source.shape() || out.type() != type) {
    reject("the output is {} {}, but the conversion gives {} {}", to_string(out.shape()), name_of(out.type()),
           to_string(source.shape()), name_of(type));
  }
  if (out.size() == 0) return;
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
  require_output(turned, out, *typed.dtype);
  Stage stage(source, options.device, stream);
  // The CPU is done before a transfer would be.
  const Job job{.operand = "source", .device = options.device, .may_use_gpus = false};
  const Device& device = *choose_device(job, stage.home()).device;
  const Scaling scaling{options.scale, options.offset};
  stage.run(device, {{"source", turned}, {"output", out, Access::write}}, stream, [&](Stage::Call& call) {
    if (&device == &stage.home() || out.size() == 0) return enqueue_copy(turned, out, call.stream, scaling);
    // Each slab travels in the order that it has in host memory, so that the device does the transposing.
    for (const Box& box : slabs(out.shape(), std::min(out.size(), slab_elements))) {
      const ConstView part = part_of(turned, box);
      const View result = part_of(out, box);
      enqueue_copy(call.readable(part), call.writable(result), call.stream, scaling);
      call.deliver();
    }
  });
}

Array convert(const ConstView& source, const ConvertOptions& options, Stream stream) {
  const std::vector<int> order = checked_axis_order(source.type(), source.rank(), options);
  Array out = Stage(source, options.device, stream)
                  .make_array(options.dtype.value_or(source.type()), transposed(source, order).shape());
  convert(source, out, options, stream);
  return out;
}

}  // namespace faltung
