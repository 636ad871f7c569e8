#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/every_target.hpp"
#include "cpu/trial.hpp"

namespace faltung::test {
namespace {

using Shapes = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(Shapes);

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_P(Shapes, BytesUnderWholeTapsAreSummedExactly) {
  const std::pair<Triple, std::vector<double>> kernels[] = {{{1, 3, 3}, {1, 0, -1, 2, 0, -2, 1, 0, -1}},
                                                            {{1, 3, 3}, {0, 1, 0, 1, -4, 1, 0, 1, 0}},
                                                            {{1, 2, 3}, {-4, 6, -8, 6, -9, 12}},
                                                            {{1, 2, 3}, {-4, 6, -8, 6, -9, 11}},
                                                            {{1, 15, 15}, std::vector(225, 0x1p-8)},
                                                            {{1, 1, 3}, {-200, 1, 50}},
                                                            {{1, 1, 3}, {-200, 1, 60}},
                                                            {{1, 5, 5}, std::vector(25, -2.0)},
                                                            {{1, 4, 2}, {3, -6, 3, -6, 3, -6, 3, -6}}};
  int round = 0;
  for (const auto& [kernel, taps] : kernels) {
    for (const ElementType type :
         {ElementType::uint8, ElementType::int16, ElementType::uint16, ElementType::float32}) {
      SCOPED_TRACE(++round);
      Trial trial({1, kernel[y_axis] < 6 ? 70 : 17, round % 3 == 0 ? 140 : 270}, kernel, 1 + round % 2);
      trial.taps = taps;
      // Saturated patches reach both ends of the sums' range.
      for (double& sample : trial.samples)
        sample = round % 8 < 4 ? std::rint(127.5 * (sample + 1)) : sample > -0.99 * (round % 2) ? 255 : 0;
      trial.problem.input_type = ElementType::uint8;
      trial.problem.output_type = type;
      trial.problem.boundary = static_cast<Boundary>(round % 5);
      trial.problem.fill = 7;
      trial.storage = static_cast<Storage>(round / 2 % 5);
      std::vector<double> expected = trial.exact();
      const double least = type == ElementType::int16 ? -32768 : 0;
      const double most = type == ElementType::uint8 ? 255 : least + 65535;
      for (double& sum : expected)
        sum = type == ElementType::float32 ? sum : std::clamp(std::rint(sum), least, most);
      EXPECT_EQ(trial.run("direct"), expected);
    }
  }
}

TEST_P(Shapes, KernelsAsLargeAsTheImageWrapOntoZeros) {
  for (const Triple& size : {Triple{1, 1, 250}, Triple{1, 15, 16}, Triple{5, 6, 8}}) {
    for (const double marker : {0.5, nan, 0x1p40, 0.0}) {
      Trial trial(size, size);
      for (std::size_t axis = 0; axis < 3; ++axis) {
        trial.problem.lead[axis] = size[axis] - 1;
        trial.problem.output[axis] = 2 * size[axis] - 1;
      }
      trial.samples.back() = marker;
      for (std::size_t index = 0; marker == 0 && index < trial.samples.size(); ++index)
        trial.samples[index] *=
            std::exp2(-60.0 * static_cast<double>(index) / static_cast<double>(volume(size)));
      EXPECT_TRUE(trial.passes("fft"));
    }
  }
}

}  // namespace
}  // namespace faltung::test
