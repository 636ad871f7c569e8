#include <vector>

#include "convert/cpu/row_converter.hpp"
#include "convolve/solver.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung {
namespace {

class DirectExecutor final : public Executor {
 public:
  DirectExecutor(const Problem& problem, Taps taps) : problem_(problem), taps_(taps.begin(), taps.end()) {}

  void run(const Operands& operands, Stream) override {
    const Problem& p = problem_;
    const cpu::RowConverter load(p.input_type, ElementType::float64);
    const cpu::RowConverter store(ElementType::float64, p.output_type);
    const auto row_of = [](const Operand& operand, std::int64_t b, std::int64_t z, std::int64_t y) {
      return static_cast<std::byte*>(operand.address.base) + operand.address.offset +
             b * operand.batch_stride + z * operand.strides[0] + y * operand.strides[1];
    };
    parallel_for(operands.batch * p.output[0] * p.output[1], num_threads(), [&](std::int64_t index, int) {
      const std::int64_t y = index % p.output[1];
      const std::int64_t z = index / p.output[1] % p.output[0];
      const std::int64_t b = index / p.output[1] / p.output[0];
      std::vector<double> row(p.input[2]), line(p.output[2] + p.kernel[2] - 1);
      std::vector<long double> sums(p.output[2]);
      for (std::int64_t j = 0; j < p.kernel[0] * p.kernel[1]; ++j) {
        const std::int64_t sz = fold_index(z + j / p.kernel[1] - p.lead[0], p.input[0], p.boundary);
        const std::int64_t sy = fold_index(y + j % p.kernel[1] - p.lead[1], p.input[1], p.boundary);
        const bool inside = sz >= 0 && sy >= 0;
        if (inside)
          load(row_of(operands.input, b, sz, sy), operands.input.strides[2], row.data(), 8, p.input[2]);
        for (std::int64_t x = 0; x < std::ssize(line); ++x) {
          const std::int64_t sx = fold_index(x - p.lead[2], p.input[2], p.boundary);
          line[x] = inside && sx >= 0 ? row[sx] : p.fill;
        }
        for (std::int64_t x = 0; x < p.output[2]; ++x) {
          long double sum = 0;
          for (std::int64_t k = 0; k < p.kernel[2]; ++k) sum += taps_[j * p.kernel[2] + k] * line[x + k];
          sums[x] += sum;
        }
      }
      line.assign(sums.begin(), sums.end());
      store(line.data(), 8, row_of(operands.output, b, z, y), operands.output.strides[2], p.output[2]);
    });
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return 0; }

 private:
  Problem problem_;
  std::vector<double> taps_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  const auto outputs = static_cast<double>(problem.batch * volume(problem.output));
  return {{{}, outputs * static_cast<double>(volume(problem.kernel)) / device.rates.float32_fmas}};
}

std::unique_ptr<Executor> build(const Problem& problem, Taps taps, const Parameters&, const Device&) {
  return std::make_unique<DirectExecutor>(problem, taps);
}

}  // namespace

const Solver cpu_direct_solver{"direct", nullptr, recipes, build};

}  // namespace faltung
