#include "ops/convolve/cpu/each_kernel.hpp"

namespace faltung::convolution::cpu {
namespace {

using Builder = std::function<std::unique_ptr<KernelExecutor>(const Problem&, Taps)>;

class StackExecutor final : public Executor {
 public:
  StackExecutor(const Problem& problem, Builder build) : problem_(problem), build_(std::move(build)) {
    executors_.resize(problem.kernels);
    problem_.batch /= problem.kernels;
    problem_.kernels = problem_.bank = 1;
  }

  void set_taps(const TapStack& taps, Stream /*stream*/) override {
    for (std::int64_t kernel = 0; kernel < std::ssize(executors_); ++kernel) {
      if (problem_.fills_differ) problem_.fill = taps.fill(kernel);
      executors_[kernel] = build_(problem_, taps[kernel]);
    }
  }

  void run(const Operands& operands, Stream /*stream*/) override {
    const StackOrder& stack = operands.stack;
    for (std::int64_t index = 0; index < stack.count; ++index) {
      Operands own{operands.input, operands.output, operands.batch / stack.count, {}, operands.others};
      for (Operand* operand : {&own.input, &own.output, &own.others.front(), &own.others.back()}) {
        operand->address.offset += index * operand->batch_stride;
        operand->batch_stride = stack.count * operand->batch_stride + std::exchange(operand->round_stride, 0);
      }
      executors_[stack.first + index * stack.step]->run(own);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const auto& executor : executors_) bytes += executor ? executor->scratch_bytes() : 0;
    return bytes;
  }

 private:
  Problem problem_;
  Builder build_;
  std::vector<std::unique_ptr<KernelExecutor>> executors_;
};

}  // namespace

std::unique_ptr<Executor> for_each_kernel(const Problem& problem, Builder build) {
  return std::make_unique<StackExecutor>(problem, std::move(build));
}

}  // namespace faltung::convolution::cpu
