#include "ops/convolve/cpu/reading.hpp"

#include "memory/host_copy.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::convolution::cpu {
namespace {

template <class T>
class ReadingExecutor final : public Executor {
 public:
  explicit ReadingExecutor(const Problem& problem)
      : problem_(problem), copy_(problem.batch * volume(problem.input)) {
    Problem plain = problem;
    plain.reading = Reading::samples;
    plain.input_type = problem.sum_type;
    plain.fill = read_as(problem.reading, problem.fill);
    sums_ = planner.build(planner.rank(plain, cpu_device(), "direct", Effort::estimate).front(), plain,
                          cpu_device());
  }

  void set_taps(const TapStack& taps, Stream stream) override { sums_->set_taps(taps, stream); }

  void run(const Operands& given, Stream stream) override {
    Operands operands = given;
    operands.input = dense_operand({.base = copy_.data()}, problem_.input, problem_.sum_type);
    convert_on_host(view_of(given.input, given, problem_.input, problem_.input_type),
                    view_of(operands.input, operands, problem_.input, problem_.sum_type));
    for (T& sample : std::span(copy_).first(given.batch * volume(problem_.input)))
      sample = static_cast<T>(read_as(problem_.reading, sample));
    sums_->run(operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return std::ssize(copy_) * size_of(problem_.sum_type) + sums_->scratch_bytes();
  }

 private:
  Problem problem_;
  std::vector<T> copy_;
  std::unique_ptr<Executor> sums_;
};

}  // namespace

std::unique_ptr<Executor> build_reading(const Problem& problem) {
  if (problem.sum_type == ElementType::float64) return std::make_unique<ReadingExecutor<double>>(problem);
  return std::make_unique<ReadingExecutor<float>>(problem);
}

}  // namespace faltung::convolution::cpu
