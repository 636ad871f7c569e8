#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/devices.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Huge);

TEST_P(Huge, AnImageOfOverFourBillionElementsIsRightToItsEnd) {
  constexpr std::int64_t side = 65'700;
  constexpr std::int64_t checked_rows = 40;
  if (!is_gpu() || find_device_info(device())->memory_bytes < std::int64_t{64} << 30)
    GTEST_SKIP() << "needs a GPU with 64 GiB";

  // The period is prime, so an index that wrapped at 2^32 would read other values.
  const Array pattern = random_array(uint8, {1'000'003});
  const Array image(uint8, {side, side});
  for (std::int64_t done = 0; done < image.size(); done += pattern.size()) {
    std::memcpy(image.data() + done, pattern.data(), std::min(pattern.size(), image.size() - done));
  }
  const Array kernel = array_of({{3, 3}, {0.1, 0.2, 0.05, 0.15, 0.1, 0.02, 0.08, 0.25, 0.03}});
  const ConvolutionOptions options{.mode = Mode::valid, .dtype = uint8};
  if (target().method == "texture") {
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, "textures hold",
                           [&] { (void)result_of(image, kernel, options); }));
    return;
  }
  const Array out = result_of(image, kernel, options);
  for (const std::int64_t row : {std::int64_t{0}, side / 2, side - 2 - checked_rows}) {
    Address first = out.address();
    first.offset += row * (side - 2);
    const ConstView rows(image.data() + row * side, uint8, {checked_rows + 2, side});
    EXPECT_TRUE(within_bound(ConstView(first, uint8, {checked_rows, side - 2}),
                             reference::convolve(rows, kernel, options)));
  }
}

TEST_P(Huge, TwoLargeImagesOfNoiseKeepTheSmallSumsAtTheirRim) {
  if (!is_gpu() || target().method != "fft") GTEST_SKIP() << "too slow without a GPU's method fft";
  const Array image = random_array(float32, {4096, 4096});
  const Array kernel = random_array(float32, {4096, 4096}, 2);
  const std::vector<double> sums = values_of(result_of(image, kernel, {.mode = Mode::full}));
  const std::vector<double> exact =
      values_of(result_of(image, kernel, {.mode = Mode::full, .dtype = float64}));
  double errors = 0;
  double squares = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    errors += (sums[i] - exact[i]) * (sums[i] - exact[i]);
    squares += exact[i] * exact[i];
  }
  EXPECT_LT(std::sqrt(errors / squares), 2e-5);
}

}  // namespace
}  // namespace faltung::test
