// The gradient of a large kernel is a correlation in which taps and outputs have changed places: each item's
// cotangent is a kernel, and its few outputs are one layer.

#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/gradient/partial_sums.hpp"
#include "ops/convolve/solver.hpp"
#include "runtime/registry.hpp"

namespace faltung::convolution::gradient {
namespace {

/// The CPU takes the items one by one, since it prepares each kernel apart anyway.
Problem exchanged(const Problem& forward, const Device& device) {
  const bool is_cpu = device.memory == Memory::host;
  return {.input = forward.input,
          .output = forward.kernel,
          .kernel = forward.output,
          .lead = forward.lead,
          .batch = is_cpu ? 1 : forward.batch,
          .kernels = is_cpu ? 1 : forward.batch,
          .boundary = forward.boundary,
          .fill = forward.fill,
          .input_type = forward.input_type,
          .output_type = forward.sum_type,
          .sum_type = forward.sum_type,
          .taps_on_device = !is_cpu};
}

/// Solvers take no margin that is as long as the kernel.
bool is_canonical(const Problem& problem) {
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    if (problem.lead[axis] >= problem.kernel[axis] ||
        problem.output[axis] - problem.lead[axis] > problem.input[axis])
      return false;
  }
  return problem.kernels * volume(problem.kernel) <= power_of_two(28);
}

/// One of the operands from an item on, to the end of its round.
Operand from_item(Operand operand, const Operands& operands, std::int64_t item) {
  operand.address.offset += item * operand.batch_stride + item / operands.stack.count * operand.round_stride;
  operand.round_stride = 0;
  return operand;
}

class TransformSums final : public PartialSums {
 public:
  TransformSums(const Problem& forward, const Candidate& candidate, const Device& device)
      : problem_(exchanged(forward, device)),
        cotangent_type_(forward.output_type),
        taps_(problem_, device),
        executor_(planner.build(candidate, problem_, device)),
        buffer_(allocate_on(device, forward.batch * volume(forward.kernel) * size_of(forward.sum_type))),
        layers_(dense_operand(buffer_.address, forward.kernel, forward.sum_type)),
        on_host_(problem_.taps_on_device ? 0 : volume(forward.output)) {}

  Layers run(const Operands& operands, Stream stream) override {
    if (problem_.taps_on_device) {
      run_on_gpu(operands, stream);
    } else {
      for (std::int64_t item = 0; item < operands.batch; ++item) run_on_cpu(operands, item);
    }
    return {buffer_.address, operands.batch / operands.stack.count};
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    const std::int64_t tap_size =
        problem_.taps_on_device ? size_of(problem_.sum_type) : 2 * size_of(ElementType::float64);
    return executor_->scratch_bytes() + buffer_.bytes + problem_.kernels * volume(problem_.kernel) * tap_size;
  }

 private:
  void run_on_gpu(const Operands& operands, Stream stream) {
    const View cotangents = view_of(operands.output, operands, problem_.kernel, cotangent_type_);
    enqueue_copy(cotangents, taps_.room_for(cotangents.shape()), stream);
    executor_->set_taps(taps_, stream);
    const std::int64_t evenly_spaced =
        operands.input.round_stride == 0 ? operands.batch : operands.stack.count;
    for (std::int64_t item = 0; item < operands.batch; item += evenly_spaced) {
      executor_->run({from_item(operands.input, operands, item),
                      from_item(layers_, operands, item),
                      evenly_spaced,
                      {.count = evenly_spaced, .first = item}},
                     stream);
    }
  }

  void run_on_cpu(const Operands& operands, std::int64_t item) {
    const Operands own{from_item(operands.input, operands, item), from_item(layers_, operands, item)};
    const View cotangent =
        view_of(from_item(operands.output, operands, item), own, problem_.kernel, cotangent_type_);
    enqueue_copy(cotangent, View(on_host_.data(), cotangent.shape()));
    if (std::ranges::all_of(on_host_, [](double weight) { return std::isfinite(weight); })) {
      taps_.assign(on_host_);
      executor_->set_taps(taps_, {});
      return executor_->run(own, {});
    }
    // Every tap meets every weight.
    const double spoiled = std::numeric_limits<double>::quiet_NaN();
    const View layer = view_of(own.output, own, problem_.output, problem_.sum_type);
    enqueue_copy(ConstView(&spoiled, layer.shape(), Strides(layer.rank(), 0)), layer);
  }

  Problem problem_;
  ElementType cotangent_type_;
  TapStack taps_;
  std::unique_ptr<Executor> executor_;
  Buffer buffer_;
  Operand layers_;
  std::vector<double> on_host_;
};

}  // namespace

std::unique_ptr<PartialSums> by_transform(const Problem& problem, const Device& device, double seconds) {
  const Problem posed = exchanged(problem, device);
  if (!is_canonical(posed)) return nullptr;
  const std::vector<Candidate> ranking = rank_candidates(planner.search(posed, device, "fft"));
  // Estimates leave out the survey and the transform of the taps, which here are as many as the samples.
  const std::int64_t launches = problem.batch / posed.batch;
  const double runs = (posed.taps_on_device ? 2.5 : 6.0) * static_cast<double>(launches);
  if (ranking.empty() || ranking.front().seconds * runs >= seconds) return nullptr;
  return std::make_unique<TransformSums>(problem, ranking.front(), device);
}

}  // namespace faltung::convolution::gradient
