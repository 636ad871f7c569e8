#include "fft/staging.hpp"

#include <array>

#include "convert/convert_kernel.hpp"
#include "convert/device_copy.hpp"
#include "convert/host_copy.hpp"
#include "convert/transfer.hpp"
#include "core/slabs.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace faltung::fourier {
namespace {

bool has_aligned_elements(const ConstView& view) {
  std::int64_t bits = view.address().offset;
  if (view.memory() != Memory::opencl) bits += reinterpret_cast<std::intptr_t>(view.address().base);
  for (std::size_t axis = 0; axis < view.rank(); ++axis)
    bits |= view.shape()[axis] > 1 ? view.strides()[axis] : 0;
  return (bits & (size_of(view.type()) - 1)) == 0;
}

/// Of two views of one shape and type on one device.
bool are_the_same(const ConstView& first, const ConstView& second) {
  const auto position = [](const Address& address) {
    if (address.memory == Memory::opencl) return std::pair(address.base, address.offset);
    return std::pair<void*, std::int64_t>(static_cast<std::byte*>(address.base) + address.offset, 0);
  };
  for (std::size_t axis = 0; axis < first.rank(); ++axis) {
    if (first.shape()[axis] > 1 && first.strides()[axis] != second.strides()[axis]) return false;
  }
  return position(first.address()) == position(second.address());
}

bool needs_no_preparation(const Reduction& reduction) {
  return reduction.input_type == input_type_of(reduction.problem) &&
         reduction.kept_shape == input_shape_of(reduction.problem);
}

/// A dense array that takes memory when it is first used.
class LazyArray {
 public:
  LazyArray(const Device& device, ElementType type, Shape shape)
      : device_(device), type_(type), shape_(std::move(shape)) {}

  const View& view() {
    if (!view_) {
      buffer_ = allocate_on(device_, element_count(shape_) * size_of(type_));
      view_.emplace(buffer_.address, type_, shape_);
    }
    return *view_;
  }

  [[nodiscard]] std::int64_t bytes() const { return buffer_.bytes; }

 private:
  const Device& device_;
  ElementType type_;
  Shape shape_;
  Buffer buffer_;
  std::optional<View> view_;
};

class Staging final : public Executor {
 public:
  Staging(std::unique_ptr<Executor> executor, const Reduction& reduction, const Device& device)
      : executor_(std::move(executor)),
        device_(device),
        is_real_(reduction.problem.is_real()),
        input_fits_(needs_no_preparation(reduction)),
        input_(device, input_type_of(reduction.problem), input_shape_of(reduction.problem)),
        output_(device, output_type_of(reduction.problem), output_shape_of(reduction.problem)) {
    if (is_real_ && !input_fits_) input_.view();
    if (device.memory != Memory::host && reduction.kept_shape != input_shape_of(reduction.problem))
      device_zero_ = as_accelerator(device).make_buffer(std::vector(zero.begin(), zero.end()));
  }

  void run(const ConstView& input, const View& out, Stream stream) override {
    if (has_aligned_elements(out)) return run_into_aligned(input, out, stream);
    run_into_aligned(input, output_.view(), stream);
    copy(output_.view(), out, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return executor_->scratch_bytes() + input_.bytes() + output_.bytes();
  }

 private:
  static constexpr std::array<double, 2> zero{};

  void run_into_aligned(const ConstView& input, const View& out, Stream stream) {
    if (input_fits_ && !is_real_ && are_the_same(input, out)) return executor_->run(out, out, stream);
    const bool overlaps = may_share_memory(input, out);
    if (input_fits_ && !overlaps && has_aligned_elements(input)) return executor_->run(input, out, stream);
    const View& prepared = is_real_ || overlaps ? input_.view() : out;
    pad(input, prepared, stream);
    executor_->run(prepared, out, stream);
  }

  void pad(const ConstView& input, const View& padded, Stream stream) const {
    const Address zero_address =
        device_.memory == Memory::host ? ConstView(zero.data(), {}).address() : device_zero_.address;
    Box rest{Shape(input.rank(), 0), padded.shape()};
    for (std::size_t axis = 0; axis < input.rank(); ++axis) {
      Box margin = rest;
      margin.start[axis] = rest.shape[axis] = input.shape()[axis];
      margin.shape[axis] -= input.shape()[axis];
      if (element_count(margin.shape) == 0) continue;
      copy({zero_address, padded.type(), margin.shape, Strides(input.rank(), 0)}, part_of(padded, margin),
           stream);
    }
    if (input.size() > 0) copy(input, part_of(padded, rest), stream);
  }

  void copy(const ConstView& source, const View& destination, Stream stream) const {
    if (device_.memory == Memory::host) return convert_on_host(source, destination);
    if (source.type() == destination.type()) return enqueue_copy(source, destination, stream);
    launch_convert(as_accelerator(device_), source, destination, {}, stream);
  }

  std::unique_ptr<Executor> executor_;
  const Device& device_;
  bool is_real_;
  bool input_fits_;
  LazyArray input_;
  LazyArray output_;
  Buffer device_zero_;
};

class Transfers final : public Executor {
 public:
  Transfers(std::unique_ptr<Executor> executor, const Reduction& reduction, const Device& device)
      : executor_(std::move(executor)),
        device_(as_accelerator(device)),
        input_(device, reduction.input_type, reduction.kept_shape),
        output_(device, output_type_of(reduction.problem), output_shape_of(reduction.problem)),
        target_(output_.view()),
        source_(!reduction.problem.is_real() && needs_no_preparation(reduction) ? target_ : input_.view()) {}

  void run(const ConstView& input, const View& out, Stream stream) override {
    if (input.size() > 0) upload(device_, input, source_.address(), stream);
    executor_->run(source_, target_, stream);
    download(device_, target_.address(), out, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return executor_->scratch_bytes(); }

 private:
  std::unique_ptr<Executor> executor_;
  const Accelerator& device_;
  LazyArray input_;
  LazyArray output_;
  View target_;
  View source_;
};

}  // namespace

std::unique_ptr<Executor> with_staging(std::unique_ptr<Executor> executor, const Reduction& reduction,
                                       const Device& device) {
  return std::make_unique<Staging>(std::move(executor), reduction, device);
}

std::unique_ptr<Executor> with_transfers(std::unique_ptr<Executor> executor, const Reduction& reduction,
                                         const Device& device) {
  return std::make_unique<Transfers>(std::move(executor), reduction, device);
}

}  // namespace faltung::fourier
