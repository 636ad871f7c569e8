/// Strides, offsets and extents at their extremes.

#include "conformance/target.hpp"

namespace faltung::test {
namespace {

FALTUNG_SUITE_ON_EACH_TARGET(Views);

View window(const Array& array, std::int64_t offset, const Shape& shape, const Strides& strides = {}) {
  Address first = array.address();
  first.offset += offset;
  return {first, array.type(), shape, strides};
}

TEST_P(Views, EveryPlacementGivesTheResultOfItsPlainCopy) {
  const Array image = random_array(float32, {140, 264}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  for (const Placement& placement : placements()) {
    expect_reference(image, kernel, {.boundary = Boundary::reflect}, placement, Data::random);
  }
}

TEST_P(Views, FortranOrderGivesTheResultOfItsPlainCopy) {
  const Array image = random_array(float32, {70, 45}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  const Arrangement fortran{.margin = 1, .fortran = true};
  for (const bool on_host : {false, true}) {
    expect_reference(image, kernel, {}, {"image in Fortran order", on_host, fortran, {}});
    expect_reference(image, kernel, {}, {"result in Fortran order", on_host, {}, fortran});
    expect_reference(image, kernel, {}, {"both in Fortran order", on_host, fortran, fortran});
  }
}

TEST_P(Views, NothingOutsideASubViewIsRead) {
  const Array image = random_array(float32, {75, 141}, 1);
  for (const std::int64_t side : {11, 13}) {
    for (const Extension& extension : extensions()) {
      SCOPED_TRACE(extension.name);
      expect_reference(image, random_array(float32, {side, side}, 2), {.boundary = extension.boundary},
                       {"among NaN", false, {.margin = 15}, {.margin = 15}}, Data::random);
    }
  }
}

TEST_P(Views, EveryStartAndWidthWithinAVectorWorks) {
  const Array kernel = random_array(float32, {3, 3}, 2);
  for (std::int64_t shift = 0; shift < 16; ++shift) {
    SCOPED_TRACE(shift);
    const Shape shape{5, 32 + shift * 7 % 16};
    expect_reference(random_array(uint8, shape), kernel, {.dtype = uint8},
                     {"bytes", false, {.shift_bytes = shift}, {.shift_bytes = 15 - shift}});
    expect_reference(random_array(float32, shape), kernel, {},
                     {"floats", false, {.shift_bytes = 4 * shift}, {.shift_bytes = shift / 4 * 4}});
  }
}

TEST_P(Views, HostElementsNeedNoAlignment) {
  expect_reference(random_array(float32, {19, 23}, 1), random_array(float32, {3, 3}, 2), {},
                   {"at odd addresses", true, {.shift_bytes = 1}, {.shift_bytes = 3}});
}

TEST_P(Views, ZeroStridesRepeatTheImage) {
  const Array row = random_array(float32, {23}, 1);
  const Array resident = copy_to(row, device());
  const Array kernel = random_array(float32, {3, 3}, 2);
  const Shape shape{2, 19, 23};
  const Strides strides{0, 0, 4};
  const auto expected = reference::convolve(window(row, 0, shape, strides), kernel);
  EXPECT_TRUE(within_bound(convolve(window(row, 0, shape, strides), kernel, on_target()), expected));
  EXPECT_TRUE(within_bound(convolve(window(resident, 0, shape, strides), kernel, on_target()), expected));
}

TEST_P(Views, RowStrideMayPassTwoGibibytes) {
  constexpr std::int64_t pitch = (std::int64_t{1} << 31) + 256;
  const Array image = random_array(float32, {2, 8}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  const Array packed(float32, image.shape());
  for (const std::string& home : {std::string("cpu"), device()}) {
    const Array source(float32, {pitch / 4 + 8}, home);
    const Array destination(float32, source.shape(), home);
    for (const std::int64_t row : {0, 1})
      copy(window(image, row * 32, {8}), window(source, row * pitch, {8}));
    convolve(window(source, 0, {2, 8}, {pitch, 4}), kernel, window(destination, pitch, {2, 8}, {-pitch, 4}),
             on_target());
    for (const std::int64_t row : {0, 1}) {
      copy(window(destination, (1 - row) * pitch, {8}), window(packed, row * 32, {8}));
    }
    EXPECT_TRUE(within_bound(packed, reference::convolve(image, kernel))) << "on " << home;
  }
}

TEST_P(Views, KernelMayBeStridedAndOnTheDevice) {
  const Array image = random_array(float32, {19, 23}, 1);
  const Array kernel = random_array(int16, {4, 6}, 2);
  for (const std::string& home : {std::string("cpu"), device()}) {
    const GuardedArray placed(kernel, {.margin = 1, .step = 2, .reversed = true, .fortran = true}, home);
    EXPECT_TRUE(within_bound(result_of(image, placed.view()), reference::convolve(image, kernel))) << home;
  }
}

TEST_P(Views, BoundaryFoldsAsOftenAsNeeded) {
  for (const Extension& extension : extensions()) {
    SCOPED_TRACE(extension.name);
    const ConvolutionOptions options{.boundary = extension.boundary, .fill = extension.fill};
    expect_reference(random_array(float32, {10, 3}, 1), random_array(float32, {10, 10}, 2), options);
    expect_reference(random_array(float32, {1, 1}, 1), random_array(float32, {4, 4}, 2), options);
    expect_reference(random_array(float32, {2, 3}, 1), random_array(float32, {31, 31}, 2), options);
  }
}

TEST_P(Views, BatchMayExceedAGridDimension) {
  if (target().method != "direct" && !is_gpu()) GTEST_SKIP() << "too slow without a GPU";
  expect_reference(random_array(float32, {66000, 2, 3}, 1), random_array(float32, {3, 3}, 2));
}

TEST_P(Views, EmptyImageGivesAnEmptyResult) {
  const Array kernel = random_array(float32, {3, 3});
  for (const Shape& shape : {Shape{0, 5}, Shape{5, 0}, Shape{0, 0}, Shape{0, 4, 5}}) {
    const Array image(uint16, shape);
    const Array out = result_of(image, kernel, {.boundary = Boundary::wrap});
    EXPECT_EQ(out.shape(), shape);
    EXPECT_EQ(out.type(), float32);
    for (const Mode mode : {Mode::same, Mode::full, Mode::valid}) {
      EXPECT_EQ(convolve(image, kernel, on_target({.mode = mode})).size(), 0);
    }
  }
}

TEST_P(Views, OverlappingOutputGivesTheRightResultOrAClearError) {
  const Array image = random_array(float32, {41, 50}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  const auto expected = reference::convolve(window(image, 0, {40, 50}), kernel);
  for (const std::int64_t offset : {0, 4, 200}) {
    const Array shared = copy_to(image, device());
    const View out = window(shared, offset, {40, 50});
    try {
      convolve(window(shared, 0, {40, 50}), kernel, out, on_target());
      EXPECT_TRUE(within_bound(out, expected));
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("overlap"), std::string::npos) << error.what();
      EXPECT_EQ(values_of(shared), values_of(image));
    }
  }
}

TEST_P(Views, OneChannelMayBeFilteredIntoItsNeighbour) {
  const Array pixels = random_array(float32, {19, 23, 2}, 1);
  const Array kernel = random_array(float32, {3, 3}, 2);
  const Array resident = copy_to(pixels, device());
  const auto channel = [](const Array& array, std::int64_t index) {
    return window(array, 4 * index, {19, 23}, {array.strides()[0], 8});
  };
  convolve(channel(resident, 0), kernel, channel(resident, 1), on_target());
  EXPECT_TRUE(within_bound(channel(resident, 1), reference::convolve(channel(pixels, 0), kernel)));
  EXPECT_EQ(values_of(channel(resident, 0)), values_of(channel(pixels, 0)));
}

}  // namespace
}  // namespace faltung::test
