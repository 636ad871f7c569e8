// Every way in which `texture` fetches integers of 8 and 16 bits gives exactly the stored values.

#include <gtest/gtest.h>

#include <cstring>

#include "ops/convolve/reduction.hpp"
#include "ops/convolve/solver.hpp"
#include "recipes.hpp"
#include "reference/tensor.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/guarded_array.hpp"

namespace faltung::test {
namespace {

using namespace convolution;

using enum ElementType;

struct Way {
  std::string name;
  ElementType type;
  Parameters parameters;
};

std::ostream& operator<<(std::ostream& stream, const Way& way) { return stream << way.name; }

std::vector<Way> ways() {
  const Parameters converting_quads{{"converting", 1}, {"texel", 4}};
  return {
      {"Int16ConvertingQuads", int16, converting_quads}, {"Uint16ConvertingQuads", uint16, converting_quads},
      {"Int8ConvertingQuads", int8, converting_quads},   {"Uint8Converting", uint8, {{"converting", 1}}},
      {"Int16Converting", int16, {{"converting", 1}}},   {"Int16RawQuads", int16, {{"texel", 4}}}};
}

/// Every 65,536 elements in a row hold every pattern of 16 bits.
Array counting(ElementType type, const Shape& shape) {
  Array image(type, shape);
  for (std::int64_t index = 0; index < image.size(); ++index) {
    const std::int64_t bits = index * 40503;
    std::memcpy(image.data() + index * size_of(type), &bits, size_of(type));
  }
  return image;
}

class Texels : public testing::TestWithParam<std::tuple<std::string, Way>> {
 protected:
  void SetUp() override {
    if (!find_device(std::get<0>(GetParam())).info.has_textures)
      GTEST_SKIP() << "the device has no texture unit";
  }

  /// Convolves with a single tap of 1, into float32.
  static void expect_same_values(const Shape& shape, const Arrangement& arrangement = {}) {
    const auto& [device, way] = GetParam();
    const Array image = counting(way.type, shape);
    const GuardedArray input(image, arrangement, device);
    const GuardedArray out(float32, shape, {}, device);
    const float one = 1;
    const Reduction reduction = reduce(input.view(), ConstView(&one, {1, 1}), {});
    Candidate candidate{"texture", way.parameters};
    candidate.parameters.insert({{"threads", 64}, {"rows", 4}, {"width", 32}, {"patch", 0}});
    const auto executor = build_with(std::array{1.0}, candidate, reduction.problem, find_device(device));
    for_each_batch(reduction, input.view(), out.view(),
                   [&](const Operands& operands) { executor->run(operands, {}); });
    EXPECT_EQ(reference::tensor_of(out.elements()).values, reference::tensor_of(image).values)
        << to_string(shape);
  }
};

TEST_P(Texels, GiveEveryValueExactly) {
  expect_same_values({256, 256});
  // An odd pitch makes the kernel fetch each element by itself.
  expect_same_values({256, 257});
}

class SanitizedTexels : public Texels {};

TEST_P(SanitizedTexels, ServeViewsThatStartOrEndInsideATexel) {
  expect_same_values({17, 36});
  expect_same_values({17, 35});
  expect_same_values({1, 1});
  expect_same_values({17, 34}, {.margin = 1});
  expect_same_values({5, 7}, {.step = 3, .reversed = true});
}

std::string name_of_case(const testing::TestParamInfo<Texels::ParamType>& each) {
  return as_test_name(std::get<0>(each.param) + "_" + std::get<1>(each.param).name);
}

INSTANTIATE_TEST_SUITE_P(Every, Texels,
                         testing::Combine(testing::ValuesIn(accelerators_under_test()),
                                          testing::ValuesIn(ways())),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Every, SanitizedTexels,
                         testing::Combine(testing::ValuesIn(accelerators_under_test()),
                                          testing::ValuesIn(ways())),
                         name_of_case);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Texels);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SanitizedTexels);

TEST(TexturePlanning, MeasuringTimesEveryWayAndChoosesTheFastest) {
  Device gpu = typical_gpu();
  gpu.architecture = "sm_90";
  for (const std::int64_t side : {3, 7}) {
    for (const Parameters& fastest :
         {Parameters{{"converting", 1}}, Parameters{{"converting", 1}, {"texel", 4}},
          Parameters{{"texel", 4}}}) {
      const PrivateCache cache;
      const Problem problem{.input = {1, 8192, 8192},
                            .output = {1, 8192, 8192},
                            .kernel = {1, side, side},
                            .input_type = int16,
                            .output_type = int16};
      const auto way_of = [](Parameters parameters) {
        for (const char* name : {"threads", "rows", "width", "patch"}) parameters.erase(name);
        return parameters;
      };
      Search search = planner.search(problem, gpu, "auto");
      search.time = [&](std::span<const Candidate> candidates) {
        std::vector<double> times;
        for (const Candidate& each : candidates) times.push_back(way_of(each.parameters) == fastest ? 1 : 2);
        return times;
      };
      EXPECT_EQ(way_of(measure_candidates(search).front().parameters), fastest);
    }
  }
}

}  // namespace
}  // namespace faltung::test
