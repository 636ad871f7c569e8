// Small limits bring out, on small arrays, the branches that GPUs take on large ones.

#include <gtest/gtest.h>

#include <random>

#include "core/element_traits.hpp"
#include "faltung/convert.hpp"
#include "ops/fft/gpu/executor.hpp"
#include "ops/fft/gpu/schedule.hpp"
#include "ops/fft/reduction.hpp"
#include "reference/fourier.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"

namespace faltung::fourier {
namespace {

struct Variant {
  std::string name;
  Problem problem;
  std::size_t passes = 1;
  std::int64_t shared_bytes = 48 << 10;
  std::int64_t group_size = 32;
  std::int64_t values = 16;
};

std::ostream& operator<<(std::ostream& stream, const Variant& variant) { return stream << variant.name; }

std::vector<Variant> variants() {
  using enum Kind;
  constexpr ElementType single = ElementType::float32;
  return {{"split_exchange_and_idle_threads", {inverse, single, {3, 360}, {1}}, 1, 2000},
          {"thirty_two_values", {forward, single, {2, 704}, {1}}, 1, 48 << 10, 32, 32},
          {"binary_columns", {forward, single, {64, 11}, {0}}},
          {"folded_columns", {real_forward, ElementType::float64, {52, 3}, {0}}},
          {"folded_chirp", {real_forward, single, {3, 34}, {1}}},
          {"real_pieces", {real_inverse, single, {2, 225}, {1}}, 2, 700},
          {"long_chirp", {inverse, single, {2, 127}, {1}}, 4, 512, 8}};
}

Array random_input(const Problem& problem) {
  const ElementType type = input_type_of(problem);
  const Array input(type, input_shape_of(problem));
  std::vector<float> parts(input.size() * (is_complex(type) ? 2 : 1));
  std::mt19937 random(1);
  for (float& part : parts) part = std::normal_distribution<float>()(random);
  const Shape flat{std::ssize(parts)};
  convert(ConstView(parts.data(), flat), View(input.address(), problem.real_type, flat), {.device = "cpu"});
  return input;
}

using Case = std::tuple<std::string, Variant>;

// The suite's name sends it through Oclgrind and compute-sanitizer too.
class SanitizedPasses : public testing::TestWithParam<Case> {};

TEST_P(SanitizedPasses, MatchTheReference) {
  const auto& [id, variant] = GetParam();
  const Problem& problem = variant.problem;
  const Accelerator& device = as_accelerator(find_device(id));
  if (problem.real_type == ElementType::float64 && !device.info.has_float64)
    GTEST_SKIP() << id << " has no float64";
  const Parameters style{
      {"row_values", variant.values}, {"column_values", variant.values}, {"column_lines", 4}};
  Device small;
  small.limits = {variant.shared_bytes, variant.group_size};
  const auto passes = gpu::schedule(problem, style, small).value();
  ASSERT_EQ(passes.size(), variant.passes);

  const Array input = random_input(problem);
  const Array source = copy_to(input, id);
  const Array out = problem.is_real() ? Array(output_type_of(problem), output_shape_of(problem), id) : source;
  make_gpu_executor(problem, passes, device)->run(source, out, {});

  const auto expected =
      reference::fourier_transform(input, {.inverse = problem.is_inverse(),
                                           .real = problem.is_real(),
                                           .axes = problem.axes,
                                           .shape = {problem.shape[problem.axes.front()]},
                                           .norm = problem.is_inverse() ? Norm::forward : Norm::backward});
  EXPECT_LT(reference::relative_error(copy_to(out), expected),
            problem.real_type == ElementType::float64 ? 1e-14 : 1.5e-6);
}

INSTANTIATE_TEST_SUITE_P(Every, SanitizedPasses,
                         testing::Combine(testing::ValuesIn(test::accelerators_under_test()),
                                          testing::ValuesIn(variants())),
                         [](const testing::TestParamInfo<Case>& each) {
                           return test::as_test_name(std::get<0>(each.param) + "_" +
                                                     std::get<1>(each.param).name);
                         });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SanitizedPasses);

}  // namespace
}  // namespace faltung::fourier
