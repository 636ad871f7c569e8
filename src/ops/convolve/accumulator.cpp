#include "ops/convolve/accumulator.hpp"

#include <cstring>

#include "core/arithmetic.hpp"
#include "ops/convolve/cpu/box_io.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::convolution {
namespace {

constexpr std::int64_t threads = 64;

/// As in kernels/convolve/accumulate.cl.
struct Boxes {
  std::int64_t count, source_offset, target_offset;
  std::array<std::int64_t, 4> extents, source_strides, target_strides;
};

template <class Real>
void accumulate_on_host(const Operands& boxes, const Triple& extents) {
  const std::int64_t rows = extents[z_axis] * extents[y_axis];
  const int workers = boxes.batch * volume(extents) > 65536 ? num_threads() : 1;
  parallel_for(boxes.batch * rows, workers, [&](std::int64_t row, int) {
    const cpu::Item item = cpu::item_of(boxes, row / rows);
    for (Triple index{row % rows / extents[y_axis], row % extents[y_axis], 0};
         index[x_axis] < extents[x_axis]; ++index[x_axis]) {
      // Host views need not be aligned.
      Real term = 0;
      Real sum = 0;
      std::memcpy(&term, item.input.from(index).data, sizeof term);
      std::memcpy(&sum, item.output.from(index).data, sizeof sum);
      sum += term;
      std::memcpy(item.output.from(index).data, &sum, sizeof sum);
    }
  });
}

}  // namespace

Accumulator::Accumulator(ElementType real_type, const Device& device) : real_type_(real_type) {
  if (device.memory == Memory::host) return;
  kernel_ = as_accelerator(device).make_kernel(
      {.entry = "convolve/accumulate", .threads = threads, .types = {{"REAL", real_type}}});
}

void Accumulator::operator()(const Operands& boxes, const Triple& extents, Stream stream) {
  if (!kernel_) {
    return real_type_ == ElementType::float64 ? accumulate_on_host<double>(boxes, extents)
                                              : accumulate_on_host<float>(boxes, extents);
  }
  const std::int64_t size = size_of(real_type_);
  const auto strides_of = [&](const Operand& box) {
    return std::array{box.batch_stride / size, box.strides[0] / size, box.strides[1] / size,
                      box.strides[2] / size};
  };
  const Boxes arguments{boxes.batch * volume(extents),
                        boxes.input.address.offset / size,
                        boxes.output.address.offset / size,
                        {boxes.batch, extents[0], extents[1], extents[2]},
                        strides_of(boxes.input),
                        strides_of(boxes.output)};
  kernel_->launch(ceil_div(arguments.count, threads), {boxes.input.address, boxes.output.address, arguments},
                  stream);
}

}  // namespace faltung::convolution
