#include "cpu/fourier_trial.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "core/layout.hpp"
#include "reference/fourier.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::test {
namespace {

using fourier::Kind;

constexpr std::int64_t spread_step = 3;

View arrange(std::byte* memory, const Shape& shape, ElementType type, Arrangement arrangement) {
  Strides strides(shape.size());
  std::int64_t stride = size_of(type) * (arrangement == Arrangement::spread ? spread_step : 1);
  for (std::size_t turn = 0; turn < shape.size(); ++turn) {
    const std::size_t axis = arrangement == Arrangement::fortran ? turn : shape.size() - 1 - turn;
    strides[axis] = arrangement == Arrangement::backwards ? -stride : stride;
    stride *= shape[axis];
  }
  return {memory + (arrangement == Arrangement::backwards ? stride - size_of(type) : 0), type, shape,
          strides};
}

ElementType complex_of(ElementType real_type) {
  return real_type == ElementType::float64 ? ElementType::complex128 : ElementType::complex64;
}

void write(std::byte* address, ElementType real_type, double value) {
  const auto narrow = static_cast<float>(value);
  if (real_type == ElementType::float64) {
    std::memcpy(address, &value, sizeof value);
  } else {
    std::memcpy(address, &narrow, sizeof narrow);
  }
}

reference::ComplexTensor expected_of(const FourierTrial& trial) {
  const fourier::Problem& problem = trial.problem;
  FftOptions options{.inverse = problem.is_inverse(),
                     .real = problem.is_real(),
                     .axes = problem.axes,
                     .norm = problem.is_inverse() ? Norm::forward : Norm::backward};
  for (const int axis : problem.axes) options.shape.push_back(problem.shape[axis]);
  reference::ComplexTensor expected = reference::fourier_transform(trial.input.view(), options);
  for (std::complex<double>& value : expected.values) value *= problem.scale;
  return expected;
}

}  // namespace

RandomArray::RandomArray(const Shape& shape, ElementType real_type, bool is_complex, Arrangement arrangement)
    : reals_(element_count(shape) * (is_complex ? 2 : 1) *
             (arrangement == Arrangement::spread ? spread_step : 1)),
      real_type_(real_type),
      memory_(std::make_unique<std::byte[]>(reals_ * size_of(real_type))),
      view_(arrange(memory_.get(), shape, is_complex ? complex_of(real_type) : real_type, arrangement)) {
  std::minstd_rand random(reals_);
  for (std::int64_t index = 0; index < reals_; ++index) {
    write(&memory_[index * size_of(real_type)], real_type, static_cast<double>(random() % 65536) / 32768 - 1);
  }
}

std::vector<std::byte> RandomArray::bytes() const {
  return {memory_.get(), memory_.get() + reals_ * size_of(real_type_)};
}

void RandomArray::set(std::int64_t element, int part, double value) {
  std::byte* address = view_.data() + part * size_of(real_type_);
  for (std::size_t axis = view_.rank(); axis-- > 0; element /= view_.shape()[axis]) {
    address += element % view_.shape()[axis] * view_.strides()[axis];
  }
  write(address, real_type_, value);
}

FourierTrial::FourierTrial(fourier::Problem given, Arrangement of_input, Arrangement of_output)
    : problem(std::move(given)),
      input(problem.is_inverse() ? problem.spectrum_shape() : problem.shape, problem.real_type,
            problem.kind != Kind::real_forward, of_input),
      output(problem.is_inverse() ? problem.shape : problem.spectrum_shape(), problem.real_type,
             problem.kind != Kind::real_inverse, of_output) {}

void FourierTrial::run(const View& target) const {
  fourier::cpu::solver<"native">().build(problem, {}, cpu_device())->run(input.view(), target, {});
}

std::vector<std::complex<double>> FourierTrial::result() const {
  run(output.view());
  return reference::complex_tensor_of(output.view()).values;
}

std::string describe(const fourier::Problem& problem) {
  return std::string(problem.is_real() ? "real " : "") +
         (problem.is_inverse() ? "inverse of " : "forward of ") + to_string(problem.shape) + " along " +
         testing::PrintToString(problem.axes) +
         (problem.real_type == ElementType::float64 ? " in float64" : " in float32");
}

void expect_accurate(const Shape& shape, const std::vector<int>& axes, Arrangement of_input,
                     Arrangement of_output) {
  for (const Kind kind : every_kind) {
    reference::ComplexTensor expected;
    for (const auto& [type, tolerance] :
         {std::pair{ElementType::float32, 1.5e-6}, {ElementType::float64, 1e-14}}) {
      const FourierTrial trial({kind, type, shape, axes, 0.3}, of_input, of_output);
      if (expected.values.empty()) expected = expected_of(trial);
      const std::vector<std::byte> before = trial.input.bytes();
      trial.run(trial.output.view());
      EXPECT_LT(reference::relative_error(trial.output.view(), expected), tolerance)
          << describe(trial.problem);
      EXPECT_TRUE(trial.input.bytes() == before) << describe(trial.problem);
      if (trial.problem.is_real()) continue;
      trial.run(trial.input.view());
      EXPECT_LT(reference::relative_error(trial.input.view(), expected), tolerance)
          << describe(trial.problem) << " in place";
    }
  }
}

}  // namespace faltung::test
