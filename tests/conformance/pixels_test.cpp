/// The three rules of accuracy on hard data. Kernels, boundaries and seeds rotate from one scene to the next.

#include <cmath>
#include <cstring>

#include "conformance/hard_data.hpp"
#include "conformance/target.hpp"

namespace faltung::test {
namespace {

using Names = std::vector<std::string>;

struct Geometry {
  Shape image;
  Shape kernel;
};

// Each image spans several blocks.
const Geometry plane{{280, 410}, {13, 13}};
const Geometry wide_kernel{{150, 270}, {31, 31}};
const Geometry even{{140, 300}, {4, 6}};
const Geometry line{{20'000}, {50}};
const Geometry volume{{24, 45, 90}, {3, 4, 5}};

const Names any_kernels{"bell", "random", "disk", "ripple", "box", "negative", "ring", "delta", "positive"};
const Names kernels_of_one_sign{"bell", "disk", "positive", "negative", "ring"};

template <class T>
const T& in_turn(const std::vector<T>& choices, std::size_t turn) {
  return choices[turn % choices.size()];
}

class Pixels : public OnEachTarget {
 protected:
  void expect_scenes(const std::vector<Scene>& scenes, ElementType type, const Geometry& geometry,
                     const Names& kernels, ConvolutionOptions options = {}) {
    std::vector<Extension> all = extensions();
    all.push_back({"constant with a bright fill", Boundary::constant, 1e9});
    if (options.nan != NanPolicy::propagate) {
      all.push_back({"constant with a missing outside", Boundary::constant, NAN});
    }
    for (const Scene& scene : scenes) {
      const std::string& kernel = in_turn(kernels, turn_);
      const Extension& extension = in_turn(all, turn_);
      SCOPED_TRACE(scene.name + " under " + kernel + ", " + extension.name);
      options.boundary = extension.boundary;
      options.fill = extension.fill;
      expect_reference(array_of(painted(geometry.image, scene.painter, ++turn_), type),
                       kernel_named(kernel, geometry.kernel), options);
    }
  }

 private:
  std::size_t turn_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Every, Pixels, testing::ValuesIn(targets()), testing::PrintToStringParamName());

std::vector<Scene> scenes_named(const Names& names, ElementType type = float32) {
  std::vector<Scene> scenes;
  for (const std::string& name : names) scenes.push_back({name, scene_named(name, type)});
  return scenes;
}

std::vector<Scene> a_few_scenes(ElementType type = float32) {
  return scenes_named({"stars", "blob", "mask", "terraces", "sparse", "dim rim", "crowded stars"}, type);
}

/// Every pattern of gaps, over each scene in turn.
std::vector<Scene> gaps_in(const std::vector<Scene>& scenes) {
  std::vector<Scene> all;
  for (const Scene& gaps : gap_patterns()) {
    const Scene& scene = in_turn(scenes, all.size());
    all.push_back({gaps.name + " in " + scene.name, with_gaps(scene.painter, gaps.painter)});
  }
  return all;
}

std::vector<Scene> gaps_in_noise() {
  return gaps_in({{"noise", &Site::uniform}, {"signed noise", &Site::noise}});
}

TEST_P(Pixels, HoldInFloat32) {
  expect_scenes(hard_scenes(float32), float32, plane, {"bell"});
  expect_scenes(hard_scenes(float32), float32, plane, any_kernels);
}

TEST_P(Pixels, HoldUnderAWideKernel) {
  expect_scenes(hard_scenes(float32), float32, wide_kernel, any_kernels);
}

TEST_P(Pixels, HoldInFloat64) {
  expect_scenes(hard_scenes(float64), float64, even, any_kernels);
  expect_scenes(a_few_scenes(), float64, wide_kernel, {"bell", "disk"});
}

TEST_P(Pixels, HoldAmongTheLeastSubnormalNumbers) {
  const Painter specks = [](Site& site) { return site.of_cube(30) < 0.5 ? 0 : 1e-318 * site.uniform(); };
  expect_scenes({{"subnormal specks", specks}}, float64, even, {"positive"});
}

TEST_P(Pixels, HoldOnALine) { expect_scenes(hard_scenes(float32), float32, line, any_kernels); }

TEST_P(Pixels, HoldInAVolume) { expect_scenes(hard_scenes(float32), float32, volume, any_kernels); }

TEST_P(Pixels, HoldInEveryModeAndAtTheOutermostOrigins) {
  for (const ConvolutionOptions& options : {ConvolutionOptions{.mode = Mode::full},
                                            {.mode = Mode::valid, .correlate = true},
                                            {.origin = {-2, -3}},
                                            {.origin = {1, 2}}}) {
    SCOPED_TRACE(testing::Message() << "mode " << static_cast<int>(options.mode) << ", origin "
                                    << testing::PrintToString(options.origin));
    expect_scenes(a_few_scenes(), float32, even, any_kernels, options);
  }
}

TEST_P(Pixels, HoldWhereWindowsBarelyReachTheImage) {
  // In mode full the outermost windows see only this rim.
  const Painter faint_edge = [](Site& site) {
    const auto [w, v, u] = site.centred();
    return (1 + site.uniform()) * (std::abs(u) == 1 || std::abs(v) == 1 ? 1e-9 : 1);
  };
  for (const std::string kernel : {"bell", "random"}) {
    for (const Painter& painter : {faint_edge, Painter(&Site::uniform)}) {
      expect_reference(array_of(painted(wide_kernel.image, painter)),
                       kernel_named(kernel, wide_kernel.kernel), {.mode = Mode::full});
    }
  }
}

/// A batch of bright images. Every third has one hole of exactly a window's size, which may overhang the
/// edges. The others are whole, so that a block which shares a transform gives no hint of the hole.
Painter lone_holes(const Shape& image, const Shape& kernel, double value) {
  return [=](Site& site) {
    const auto index = static_cast<std::int64_t>(site.z);
    const auto is_within = [&](double place, std::size_t axis, std::int64_t step) {
      const std::int64_t last = index / 3 * step % (image[axis] + kernel[axis] - 1);
      return place <= static_cast<double>(last) && place > static_cast<double>(last - kernel[axis]);
    };
    return (1 + site.uniform()) *
           (index % 3 == 0 && is_within(site.y, 0, 7) && is_within(site.x, 1, 11) ? value : 1);
  };
}

TEST_P(Pixels, HoldInALoneHoleOfOneWindowWhereverItLies) {
  const Array kernel = kernel_named("bell", plane.kernel);
  const auto holes = [](double value) {
    return array_of(painted({171, 40, 45}, lone_holes({40, 45}, plane.kernel, value)));
  };
  expect_reference(holes(1e-9), kernel);
  expect_reference(holes(1e-9), kernel, {.mode = Mode::full});
  expect_reference(holes(1e-9), kernel, {.boundary = Boundary::mirror});
  expect_reference(holes(NAN), kernel, {.fill = NAN, .nan = NanPolicy::interpolate});
}

TEST_P(Pixels, HoldWhereTheRangeIsAboutWhatOneTransformAllows) {
  for (const double range : {250, 400, 550, 700, 1000}) {
    const Painter plateaus = [range](Site& site) {
      return (site.of_cube(40) < 0.5 ? range : 1) * (1 + 0.01 * site.noise());
    };
    expect_scenes({{"plateaus", plateaus}, {"plateaus", plateaus}}, float32, wide_kernel, {"bell", "ripple"});
  }
}

TEST_P(Pixels, HoldUnderAVeryWideKernel) {
  const Array kernel = kernel_named("bell", {125, 125});
  const Painter cliff = [](Site& site) {
    return (1 + site.uniform()) * std::pow(1e-4, std::floor(site.x / 70));
  };
  expect_reference(array_of(painted(wide_kernel.image, cliff)), kernel);
  const Painter shore = [](Site& site) { return site.x + site.y < 150 ? site.uniform() : NAN; };
  expect_reference(array_of(painted(wide_kernel.image, shore)), kernel,
                   {.fill = NAN, .nan = NanPolicy::interpolate});
}

TEST_P(Pixels, HoldUnderAKernelLargerThanTheImage) {
  expect_scenes(hard_scenes(float32), float32, {{9, 14}, {31, 31}}, any_kernels);
}

TEST_P(Pixels, HoldForEachImageOfABatch) {
  // Two images may share one complex transform.
  const Painter layers = [](Site& site) {
    const std::array scales{1e20, 0.0, 1.0, 1e-20, 1e6, 1e-3, 0.0};
    return site.uniform() * scales.at(static_cast<std::size_t>(site.z));
  };
  expect_reference(array_of(painted({7, 40, 45}, layers)), kernel_named("bell", plane.kernel));
  const Painter rows = [](Site& site) { return site.uniform() * std::pow(1e9, std::fmod(site.y, 4) - 2); };
  expect_reference(array_of(painted({9, 300}, rows)), kernel_named("bell", line.kernel));
}

TEST_P(Pixels, HoldInEveryPlacement) {
  const Array image =
      array_of(painted(even.image, with_gaps(scene_named("stars"), scene_named("scattered NaN"))));
  for (const Placement& placement : placements())
    expect_reference(image, kernel_named("bell", even.kernel), {.boundary = Boundary::reflect}, placement);
}

TEST_P(Pixels, HoldUnderHugeAndTinyKernels) {
  for (const double scale : {1e-25, 1e25}) {
    Tensor kernel = reference::tensor_of(kernel_named("bell", even.kernel));
    for (double& tap : kernel.values) tap *= scale;
    for (const Scene& scene : scenes_named({"stars", "mask", "low terraces"})) {
      SCOPED_TRACE(testing::Message() << scene.name << " under taps of " << scale);
      expect_reference(array_of(painted(even.image, scene.painter)), array_of(kernel, float64));
    }
  }
}

TEST_P(Pixels, HoldForIntegers) {
  const std::vector<Scene> scenes{
      {"hot pixels", [](Site& s) { return s.uniform() < 1e-3 ? 65535 : 2 * s.uniform(); }},
      {"saturated patches",
       [](Site& s) { return s.of_cube(37) < 0.5  ? 65535.0
                            : s.uniform() < 0.01 ? 1
                                                 : 0; }},
      {"mask", scene_named("mask")}};
  expect_scenes(scenes, uint16, even, {"bell", "disk", "random"});
  // With taps this large, rounding to integers does not hide a transform's noise.
  const Array kernel =
      array_of(painted(even.kernel, [](Site& s) { return s.squared_radius() <= 1 ? 300.5 : 0; }));
  for (const Scene& scene : scenes) {
    SCOPED_TRACE(scene.name);
    expect_reference(array_of(painted(even.image, scene.painter), uint16), kernel, {.dtype = uint16});
  }
  const Painter no_data = [](Site& s) { return s.uniform() < 1e-3 ? -0x1p31 : s.of_cube(9) < 0.5 ? 0 : 1; };
  expect_scenes({{"no-data markers", no_data}}, int32, even, {"bell"});
}

TEST_P(Pixels, HoldBesideGapsThatPropagate) {
  expect_scenes(gaps_in_noise(), float32, plane, any_kernels);
  expect_scenes(gaps_in(a_few_scenes()), float32, wide_kernel, any_kernels);
  expect_scenes(gaps_in(a_few_scenes(float64)), float64, even, any_kernels);
  expect_scenes(gaps_in(a_few_scenes()), float32, line, any_kernels);
  expect_scenes(gaps_in(a_few_scenes()), float32, volume, any_kernels);
}

const ConvolutionOptions interpolating{.nan = NanPolicy::interpolate};

TEST_P(Pixels, HoldInInterpolatedGaps) {
  expect_scenes(gaps_in_noise(), float32, wide_kernel, {"bell"}, interpolating);
  expect_scenes(gaps_in_noise(), float32, wide_kernel, kernels_of_one_sign, interpolating);
  expect_scenes(gaps_in(a_few_scenes()), float32, wide_kernel, kernels_of_one_sign, interpolating);
}

TEST_P(Pixels, HoldWhereALoneGapTakesNearlyAllTheWeight) {
  const Array kernel =
      kernel_of(wide_kernel.kernel, [](Site& s) { return s.y == 15 && s.x == 15 ? 1 : 1e-10; });
  const Painter gaps = [](Site& s) { return std::fmod(s.x, 61) == 30 && s.y == 70 ? NAN : 1 + s.uniform(); };
  expect_reference(array_of(painted(wide_kernel.image, gaps)), kernel, interpolating);
}

TEST_P(Pixels, HoldInInterpolatedGapsOfAnyScale) {
  // Weights of 1 may share a transform with these samples.
  const auto scenes = scenes_named({"huge", "tiny", "half zeros", "markers", "log-uniform"});
  expect_scenes(gaps_in(scenes), float32, wide_kernel, {"positive", "disk", "bell"}, interpolating);
}

TEST_P(Pixels, HoldInInterpolatedGapsOfOtherShapesAndTypes) {
  expect_scenes(gaps_in(a_few_scenes(float64)), float64, even, kernels_of_one_sign, interpolating);
  expect_scenes(gaps_in(a_few_scenes()), float32, line, kernels_of_one_sign, interpolating);
  expect_scenes(gaps_in(a_few_scenes()), float32, volume, kernels_of_one_sign, interpolating);
}

TEST_P(Pixels, HoldWhenAPlanTakesHardAndCleanDataInTurnAndRepeatToTheBit) {
  const Array kernel = kernel_named("bell", wide_kernel.kernel);
  const Array clean = copy_to(random_array(float32, wide_kernel.image), device());
  const auto same_bits = [](const Array& a, const Array& b) {
    return std::memcmp(a.data(), b.data(), a.size() * size_of(a.type())) == 0;
  };
  std::vector<Scene> scenes = scenes_named({"crowded stars", "blob", "sparse"});
  scenes.push_back({"gaps", with_gaps(scene_named("stars"), scene_named("infinities among gaps"))});
  for (const ConvolutionOptions& options : {ConvolutionOptions{}, interpolating}) {
    ConvolutionPlan plan(clean, kernel, on_target(options));
    const Array first_clean = copy_to(plan.run(clean));
    for (const Scene& scene : scenes) {
      SCOPED_TRACE(scene.name);
      const Array image = array_of(painted(wide_kernel.image, scene.painter));
      const Array resident = copy_to(image, device());
      const Array first = copy_to(plan.run(resident));
      EXPECT_TRUE(within_bound(first, reference::convolve(image, kernel, options))) << plan;
      EXPECT_TRUE(same_bits(copy_to(plan.run(resident)), first)) << plan;
      EXPECT_TRUE(same_bits(copy_to(plan.run(clean)), first_clean)) << plan;
      EXPECT_TRUE(same_bits(copy_to(plan.run(resident)), first)) << plan;
    }
  }
}

}  // namespace
}  // namespace faltung::test
