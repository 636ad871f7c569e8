#include "ops/convolve/gpu/separable_interpolation.hpp"

#include "ops/convolve/gpu/frame.hpp"

namespace faltung::convolution::gpu {
namespace {

constexpr std::int64_t threads = 64;
constexpr Triple tile{1, 4, 128};

/// The sums of one reading of the samples, kept in scratch memory.
struct Layer {
  Layer(Problem problem, Reading reading, Taps taps, const Accelerator& device)
      : sums(device.allocate(problem.batch * volume(problem.output) * size_of(problem.sum_type))) {
    problem.interpolate = false;
    problem.reading = reading;
    problem.output_type = problem.sum_type;
    passes = solver<"separable">().build(problem, taps, {}, device);
  }

  Buffer sums;
  std::unique_ptr<Executor> passes;
};

class QuotientExecutor final : public Executor {
 public:
  QuotientExecutor(const Problem& problem, Taps taps, const Accelerator& device)
      : problem_(problem),
        values_(problem, Reading::values, taps, device),
        weights_(problem, Reading::weights, taps, device),
        geometry_(problem, tile, device),
        tap_sum_(real_bytes(sum_of(taps), problem.sum_type)),
        kernel_(device.make_kernel({.entry = "convolve/quotient",
                                    .threads = threads,
                                    .integers = {{"TILE_HEIGHT", tile[y_axis]}, {"TILE_WIDTH", tile[x_axis]}},
                                    .types = {{"INPUT", problem.sum_type},
                                              {"OUTPUT", problem.output_type},
                                              {"REAL", problem.sum_type}}})) {}

  void run(const Operands& operands, Stream stream) override {
    for (Layer* layer : {&values_, &weights_}) {
      const Operand sums = dense_operand(layer->sums.address, problem_.output, problem_.sum_type);
      layer->passes->run({operands.input, sums, operands.batch}, stream);
    }
    kernel_->launch(
        operands.batch * geometry_.tiles_per_item(),
        {values_.sums, weights_.sums, operands.output.address, geometry_.frame(operands), tap_sum_}, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + 2 * (values_.sums.bytes + values_.passes->scratch_bytes());
  }

 private:
  Problem problem_;
  Layer values_;
  Layer weights_;
  Geometry geometry_;
  RealBytes tap_sum_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace

std::unique_ptr<Executor> build_separable_quotient(const Problem& problem, Taps taps, const Device& device) {
  return std::make_unique<QuotientExecutor>(problem, taps, as_accelerator(device));
}

}  // namespace faltung::convolution::gpu
