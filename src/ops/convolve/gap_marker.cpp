// Elements are handled as unsigned integers of their size, so that one routine serves float16 and every
// type of output.

#include "ops/convolve/gap_marker.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/axis_pairs.hpp"
#include "core/element_traits.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::convolution {
namespace {

constexpr std::int64_t threads = 256;
constexpr std::int64_t samples_per_thread = 8;
constexpr std::int64_t samples_per_task = power_of_two(16);
constexpr std::size_t box_rank = 4;

/// As in kernels/convolve/mark_gaps.cl.
struct Boxes {
  std::int64_t count, image_offset, out_offset;
  std::array<std::int64_t, box_rank> extents, image_strides, out_strides;
  std::uint64_t infinity, mark;
};

/// Of a floating-point type of `size` bytes. Without its sign, a NaN has a larger pattern.
constexpr std::uint64_t infinity_bits(std::int64_t size) {
  return size == 2 ? 0x7c00 : size == 4 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000;
}

constexpr std::uint64_t mark_bits(ElementType out) {
  if (!is_real_float(out)) return 0;
  const std::uint64_t infinity = infinity_bits(size_of(out));
  return infinity | infinity >> 1;  // The quiet NaN.
}

/// All ones for a NaN, and else zero. It subtracts because SSE2 cannot compare 64-bit integers.
template <class Sample>
Sample nan_mask(Sample bits) {
  constexpr Sample magnitude = std::numeric_limits<Sample>::max() >> 1;
  const auto room = static_cast<Sample>(Sample{infinity_bits(sizeof bits)} - (bits & magnitude));
  return static_cast<Sample>(Sample{0} - (room >> (8 * sizeof bits - 1)));
}

/// Host views need not be aligned.
template <class T>
T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// Dense rows go in blocks of a fixed length, whose loops the compiler turns into vector code. A block
/// without a gap leaves the output untouched.
template <class Sample, class Output>
void mark_row(const std::byte* image, std::byte* out, const AxisPair& row, Output mark) {
  constexpr std::int64_t block = 64;
  const bool is_dense = row.input_stride == sizeof(Sample) && row.output_stride == sizeof(Output);
  std::int64_t first = 0;
  for (; is_dense && first + block <= row.extent; first += block) {
    const std::byte* samples = image + first * sizeof(Sample);
    const auto mask_at = [&](std::int64_t index) {
      return nan_mask(load<Sample>(samples + index * sizeof(Sample)));
    };
    Sample any = 0;
    for (std::int64_t index = 0; index < block; ++index) any |= mask_at(index);
    if (any == 0) continue;
    auto values = load<std::array<Output, block>>(out + first * sizeof(Output));
    for (std::int64_t index = 0; index < block; ++index) {
      const auto mask = static_cast<Output>(static_cast<std::make_signed_t<Sample>>(mask_at(index)));
      values[index] ^= (values[index] ^ mark) & mask;
    }
    std::memcpy(out + first * sizeof(Output), values.data(), sizeof values);
  }
  for (; first < row.extent; ++first) {
    if (nan_mask(load<Sample>(image + first * row.input_stride)) != 0)
      std::memcpy(out + first * row.output_stride, &mark, sizeof mark);
  }
}

template <class Sample, class Output>
void mark_on_host(const std::byte* image, std::byte* out, std::span<const AxisPair> axes, Output mark) {
  const AxisPair& row = axes.back();
  std::int64_t count = 1;
  for (const AxisPair& axis : axes) count *= axis.extent;
  const std::int64_t tasks = ceil_div(count, samples_per_task);
  parallel_for(tasks, tasks > 1 ? num_threads() : 1, [&](std::int64_t task, int) {
    const std::int64_t end = std::min(count, (task + 1) * samples_per_task);
    for (std::int64_t first = task * samples_per_task; first < end;) {
      std::int64_t rest = first;
      std::int64_t image_offset = 0;
      std::int64_t out_offset = 0;
      for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= axis->extent, ++axis) {
        image_offset += rest % axis->extent * axis->input_stride;
        out_offset += rest % axis->extent * axis->output_stride;
      }
      const AxisPair part{std::min(end - first, row.extent - first % row.extent), row.input_stride,
                          row.output_stride};
      mark_row<Sample>(image + image_offset, out + out_offset, part, mark);
      first += part.extent;
    }
  });
}

template <class Sample>
void mark_on_host(const ConstView& image, const View& out, std::span<const AxisPair> axes) {
  const auto mark_as = [&]<class Output>(Output) {
    mark_on_host<Sample>(image.data(), out.data(), axes, static_cast<Output>(mark_bits(out.type())));
  };
  const std::int64_t size = size_of(out.type());
  if (size == 1) return mark_as(std::uint8_t{});
  if (size == 2) return mark_as(std::uint16_t{});
  return size == 4 ? mark_as(std::uint32_t{}) : mark_as(std::uint64_t{});
}

/// One launch covers the fastest four axes.
void mark_on_device(Kernel& kernel, const ConstView& image, const View& out, std::span<const AxisPair> axes,
                    Stream stream) {
  const std::int64_t image_size = size_of(image.type());
  const std::int64_t out_size = size_of(out.type());
  const std::span inner = axes.last(std::min(axes.size(), box_rank));
  Boxes boxes{1, 0, 0, {1, 1, 1, 1}, {}, {}, infinity_bits(image_size), mark_bits(out.type())};
  for (std::size_t axis = 0; axis < inner.size(); ++axis) {
    boxes.count *= boxes.extents.at(axis) = inner[axis].extent;
    boxes.image_strides.at(axis) = inner[axis].input_stride / image_size;
    boxes.out_strides.at(axis) = inner[axis].output_stride / out_size;
  }
  for_each_offset(axes.first(axes.size() - inner.size()), [&](std::int64_t from, std::int64_t to) {
    boxes.image_offset = (image.address().offset + from) / image_size;
    boxes.out_offset = (out.address().offset + to) / out_size;
    kernel.launch(ceil_div(boxes.count, threads * samples_per_thread),
                  {image.address(), out.address(), boxes}, stream);
  });
}

class GapMarkingExecutor final : public Executor {
 public:
  GapMarkingExecutor(std::unique_ptr<Executor> interpolating, const Problem& problem, const Device& device)
      : interpolating_(std::move(interpolating)),
        problem_(problem),
        mark_(problem.input_type, problem.output_type, device) {}

  void run(const Operands& operands, Stream stream) override {
    interpolating_->run(operands, stream);
    mark_(view_of(operands.input, operands.batch, problem_.input, problem_.input_type),
          view_of(operands.output, operands.batch, problem_.output, problem_.output_type), stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return interpolating_->scratch_bytes(); }

 private:
  std::unique_ptr<Executor> interpolating_;
  Problem problem_;
  GapMarker mark_;
};

}  // namespace

GapMarker::GapMarker(ElementType image, ElementType out, const Device& device) {
  if (device.memory == Memory::host) return;
  kernel_ = as_accelerator(device).make_kernel(
      {.entry = "convolve/mark_gaps",
       .threads = threads,
       .integers = {{"SAMPLES_PER_THREAD", samples_per_thread}},
       .types = {{"SAMPLE", unsigned_of_size(size_of(image))}, {"OUTPUT", unsigned_of_size(size_of(out))}}});
}

void GapMarker::operator()(const ConstView& image, const View& out, Stream stream) {
  std::vector<AxisPair> axes;
  axes.reserve(image.rank());
  for (std::size_t axis = 0; axis < image.rank(); ++axis)
    axes.push_back({image.shape()[axis], image.strides()[axis], out.strides()[axis]});
  axes = merged(std::move(axes));
  if (axes.empty()) axes.emplace_back();
  if (kernel_) return mark_on_device(*kernel_, image, out, axes, stream);
  if (image.type() == ElementType::float16) return mark_on_host<std::uint16_t>(image, out, axes);
  if (image.type() == ElementType::float32) return mark_on_host<std::uint32_t>(image, out, axes);
  mark_on_host<std::uint64_t>(image, out, axes);
}

std::unique_ptr<Executor> with_marked_gaps(std::unique_ptr<Executor> interpolating, const Problem& problem,
                                           const Device& device) {
  return std::make_unique<GapMarkingExecutor>(std::move(interpolating), problem, device);
}

}  // namespace faltung::convolution
