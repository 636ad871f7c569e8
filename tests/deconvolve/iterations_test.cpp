#include <limits>

#include "core/slabs.hpp"
#include "faltung/convolve.hpp"
#include "memory/host_copy.hpp"
#include "ops/deconvolve/levels.hpp"
#include "ops/deconvolve/psf.hpp"
#include "ops/deconvolve/streamed_plan.hpp"
#include "support/assertions.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

Array typed(const ConstView& view, ElementType type, double scale = 1) {
  Array out(type, view.shape());
  convert_on_host(copy_to(view), out, {scale});
  return out;
}

Values values_of(const ConstView& view, double scale = 1) {
  const Array wide = typed(view, float64, scale);
  return {wide.data<double>(), wide.data<double>() + wide.size()};
}

double distance(const Values& found, const Values& wanted) {
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    error += std::pow(found.at(i) - wanted[i], 2);
    norm += std::pow(wanted[i], 2);
  }
  return std::sqrt(error / norm);
}

/// Lopsided, and not separable unless it is round.
Array psf_of(const Shape& shape, double width = 1.2, double skew = 0.3) {
  Array psf(float64, shape);
  for (std::int64_t index = 0; index < psf.size(); ++index) {
    double squares = 0;
    double sum = 0;
    for (std::int64_t rest = index, axis = std::ssize(shape) - 1; axis >= 0; rest /= shape[axis--]) {
      const std::int64_t offset = rest % shape[axis] - shape[axis] / 2;
      squares += static_cast<double>(offset * offset);
      sum += static_cast<double>(offset);
    }
    psf.data<double>()[index] = std::exp(-squares / (2 * width * width)) * (1 + skew * std::tanh(sum / 3));
  }
  return psf;
}

/// Blurred beads on a haze, with noise, in whole numbers.
Array scene_of(const Shape& shape, const ConstView& psf) {
  Array beads = random_array(float64, shape);
  for (double& value : std::span(beads.data<double>(), beads.size())) value = value > 0.96 ? 3000 : 30;
  Array image = convolve(beads, psf, {.boundary = Boundary::wrap, .normalize = true, .device = "cpu"});
  const Array noise = random_array(float64, shape, 2);
  for (std::int64_t i = 0; i < image.size(); ++i) {
    double& value = image.data<double>()[i];
    value = std::round(value + 1.7 * std::sqrt(value) * noise.data<double>()[i]);
  }
  return image;
}

/// The algorithm in float64, by direct sums.
class Statement {
 public:
  Statement(const Array& image, const Array& psf, double background)
      : samples_(values_of(image)), psf_(deconvolution::prepare_psf(psf, {}, {})), background_(background) {
    std::ranges::copy_backward(image.shape(), image_.end());
    for (const Axis axis : {z_axis, y_axis, x_axis}) extended_[axis] = image_[axis] + psf_.extents[axis] - 1;
    SampleTotals totals;
    for (const double d : samples_) {
      if (std::isfinite(d))
        deconvolution::add(totals, {1, std::max(d - background, 0.0), d < 0 ? 1.0 : 0, std::max(-d, 0.0)});
    }
    first_ = totals.light / totals.count;
    shift_ = 5 * std::min(totals.deficit, 4 * first_ * totals.negatives) /
             std::max(totals.negatives, totals.count / 100);
  }

  [[nodiscard]] Values after(int iterations) const {
    const deconvolution::Levels levels{.first = first_};
    Values x(volume(extended_), first_);
    Values y = x;
    Values seen(x.size());
    for_each_term([&](auto /*sample*/, auto voxel, double tap) { seen[voxel] += tap; });
    for (int i = 1; i <= iterations; ++i) {
      Values model(samples_.size(), background_ + shift_);
      for_each_term([&](auto sample, auto voxel, double tap) { model[sample] += tap * y[voxel]; });
      Values back(x.size());
      for_each_term([&](auto sample, auto voxel, double tap) {
        back[voxel] +=
            tap * (std::max(samples_[sample] + shift_, 0.0) / std::max(model[sample], levels.floor()) - 1);
      });
      for (std::size_t v = 0; v < x.size(); ++v) {
        const double next =
            y[v] * std::max(1 + back[v] / std::max(seen[v], deconvolution::least_sensitivity), 0.0);
        y[v] = std::max(next + std::max(i - 2, 0) / (i + 1.0) * (next - x[v]),
                        deconvolution::least_share * next + levels.least(i));
        x[v] = next;
      }
    }
    Values result(samples_.size());
    for (std::int64_t i = 0; i < std::ssize(result); ++i)
      result[i] = x[voxel_of(i, image_) + voxel_of(volume(psf_.extents) / 2, psf_.extents)];
    return result;
  }

 private:
  [[nodiscard]] std::int64_t voxel_of(std::int64_t index, const Triple& box) const {
    return (index / (box[1] * box[2]) * extended_[1] + index / box[2] % box[1]) * extended_[2] +
           index % box[2];
  }

  template <class Visit>
  void for_each_term(const Visit& visit) const {
    const std::int64_t taps = volume(psf_.extents);
    for (std::int64_t i = 0; i < std::ssize(samples_); ++i) {
      for (std::int64_t j = 0; j < taps && std::isfinite(samples_[i]); ++j)
        visit(i, voxel_of(i, image_) + voxel_of(j, psf_.extents), psf_.taps[taps - 1 - j]);
    }
  }

  Values samples_;
  deconvolution::Psf psf_;
  double background_;
  Triple image_{1, 1, 1};
  Triple extended_{};
  double first_ = 0;
  double shift_ = 0;
};

struct Iterations : testing::TestWithParam<std::string> {
  const Array psf = psf_of({7, 7});
  const Array image = scene_of({40, 52}, psf);
};
struct SanitizedIterations : Iterations {};

TEST_P(Iterations, AgreeWithTheStatementOnSixteenBits) {
  const Array deep = psf_of({5, 7, 7});
  const Array volume = scene_of({9, 14, 20}, deep);
  const Array out =
      deconvolve(typed(volume, uint16), deep, {.iterations = 8, .background = 10, .device = GetParam()});
  EXPECT_LT(distance(values_of(out), Statement(volume, deep, 10).after(8)), 1e-4);
}

TEST_P(Iterations, AgreeWithItOnGapsAndNegativeSamplesOfAnyScale) {
  for (double& value : std::span(image.data<double>(), image.size())) value -= 40;
  std::fill_n(image.data<double>() + 300, 70, missing);
  image.data<double>()[900] = -std::numeric_limits<double>::infinity();
  const Values wanted = Statement(image, psf, 0).after(10);
  DeconvolutionPlan plan(typed(image, float32), psf, {.iterations = 10, .device = GetParam()});
  for (const double scale : {1.0, 1e-23, 1e20})
    EXPECT_LT(distance(values_of(plan.run(typed(image, float32, scale)), 1 / scale), wanted), 1e-4) << scale;
  for (const double blank : {0.0, -3.0, missing}) {
    std::fill_n(image.data<double>(), image.size(), blank);
    EXPECT_EQ(values_of(plan.run(typed(image, float32))), Values(image.size(), 0));
  }
}

TEST_P(Iterations, AgreeWithItForASeparablePsf) {
  const Array round = psf_of({15, 15}, 1.2, 0);
  const Array out = deconvolve(typed(image, float32), round, {.iterations = 5, .device = GetParam()});
  EXPECT_LT(distance(values_of(out), Statement(image, round, 0).after(5)), 1e-4);
}

TEST_P(SanitizedIterations, OfATrialOnTheDeviceEqualTheirNumberGiven) {
  const Array counts = typed(scene_of({20, 24}, psf), uint16);
  const Array there = copy_to(counts, GetParam());
  DeconvolutionPlan plan(there, psf, {.tv = 0.002});
  const Values found = values_of(plan.run(there));
  const DeconvolutionReport report = plan.reports().at(0);
  EXPECT_GT(report.iterations, 2);
  DeconvolutionPlan on_host(typed(counts, float64), psf, {.tv = 0.002, .device = "cpu"});
  on_host.find_iterations(typed(counts, float64));
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(report.curve.at(i) / on_host.reports()[0].curve.at(i), 1, 1e-3);
  plan.set_iterations({report.iterations});
  EXPECT_EQ(values_of(plan.run(there)), found);
  on_host.set_iterations({report.iterations});
  EXPECT_LT(distance(found, values_of(on_host.run(typed(counts, float64)))), 1e-2);
}

std::string name_of_case(const testing::TestParamInfo<std::string>& each) { return as_test_name(each.param); }
INSTANTIATE_TEST_SUITE_P(On, Iterations, testing::ValuesIn(devices_under_test()), name_of_case);
INSTANTIATE_TEST_SUITE_P(On, SanitizedIterations, testing::ValuesIn(devices_under_test()), name_of_case);

TEST(Deconvolution, TakesAPsfLongerThanTheImage) {
  const Array psf = psf_of({41}, 4);
  const Array line = scene_of({25}, psf);
  const Array out = deconvolve(line, psf, {.iterations = 20, .device = "cpu"});
  EXPECT_LT(distance(values_of(out), Statement(line, psf, 0).after(20)), 1e-10);
}

TEST(Deconvolution, GivesEachInterleavedChannelItsPsfAndTakesNewOnes) {
  const Array psfs(float64, {2, 9, 9});
  const std::array each{psf_of({9, 9}), psf_of({9, 9}, 0.9)};
  for (int c = 0; c < 2; ++c) std::ranges::copy(values_of(each.at(c)), psfs.data<double>() + 81 * c);
  const Array image = scene_of({3, 20, 24, 2}, psf_of({5, 5, 1}));
  const Array out = deconvolve(image, psfs, {.iterations = 6, .axes = {1, 2}, .device = "cpu"});
  const auto plane = [](const Array& all, int c) {
    return ConstView(all.data<double>() + 2 * 960 + c, {20, 24}, {384, 16});
  };
  DeconvolutionPlan plan(plane(image, 0), psf_of({9, 9}, 0.6, 0), {.iterations = 6, .device = "cpu"});
  for (int c = 0; c < 2; ++c) {
    plan.set_psf(each.at(c));
    EXPECT_LT(distance(values_of(plane(out, c)), values_of(plan.run(plane(image, c)))), 1e-10);
  }
}

TEST(Deconvolution, TotalVariationSmoothsAtAnyWeightAndScale) {
  const Array psf = psf_of({7, 7});
  const Array image = scene_of({40, 52}, psf);
  double last = std::numeric_limits<double>::infinity();
  for (const double tv : {0.0, 0.02, 1e300}) {
    DeconvolutionPlan plan(typed(image, float32), psf, {.iterations = 30, .tv = tv, .device = "cpu"});
    const Values out = values_of(plan.run(typed(image, float32)));
    EXPECT_LT(distance(values_of(plan.run(typed(image, float32, 0x1p-60)), 0x1p60), out), 1e-4);
    EXPECT_GE(std::ranges::min(out), 0);
    double variation = 0;
    for (std::size_t i = 1; i < out.size(); ++i) variation += std::abs(out[i] - out[i - 1]);
    EXPECT_LT(variation, std::exchange(last, variation)) << tv;
  }
}

TEST(Deconvolution, StreamedTilesAgreeWithTheWholeAlongEveryLine) {
  constexpr std::int64_t side = 640;
  const Array psf = psf_of({9, 9});
  const Array image = typed(scene_of({side, side}, psf), float32);
  const std::int64_t limit = side * side;
  Values shares;
  const auto note = [&](double done) { return shares.push_back(done), true; };
  deconvolution::StreamedPlan plan(image, psf, {.device = "cpu", .memory_limit = limit, .on_progress = note});
  EXPECT_LE(plan.scratch_bytes(), limit);
  const Array out(float32, image.shape());
  plan.run(
      [&](const Shape& at, const View& box) {
        copy(part_of(image, {at, box.shape()}), box);
      },
      [&](const Shape& at, const ConstView& box) {
        copy(box, part_of(out, {at, box.shape()}));
      });
  EXPECT_TRUE(std::ranges::is_sorted(shares) && shares.back() == 1);
  const Array whole = deconvolve(image, psf, {.iterations = plan.reports()[0].iterations, .device = "cpu"});
  for (std::int64_t i = 0; i < side; ++i) {
    for (const Box& line : {Box{{i, 0}, {1, side}}, Box{{0, i}, {side, 1}}})
      ASSERT_LT(distance(values_of(part_of(out, line)), values_of(part_of(whole, line))), 0.01) << i;
  }
}

TEST(Deconvolution, RefusesBadInputByItsCause) {
  const Array psf = psf_of({7, 7});
  const Array image = scene_of({20, 24}, psf);
  const auto refuses = [&](std::string_view cause, DeconvolutionOptions options, const ConstView& taps,
                           ErrorKind kind = ErrorKind::invalid_argument) {
    options.device = "cpu";
    EXPECT_TRUE(fails_with(kind, cause, [&] { (void)deconvolve(image, taps, options); }));
  };
  refuses("iterations is 0", {.iterations = 0}, psf);
  refuses("background is nan", {.background = missing}, psf);
  refuses("tv is -1", {.tv = -1}, psf);
  refuses("spacing is 1,0", {.spacing = {1, 0}}, psf);
  refuses("float32 or float64", {.dtype = uint16}, psf);
  refuses("the least limit that works", {.memory_limit = 100}, psf);
  refuses("is empty", {}, Array(float32, {0, 3}));
  refuses("more axes", {}, psf_of({3, 3, 3}));
  refuses("does not broadcast", {.axes = {1}}, psf);
  refuses("cancelled", {.on_progress = [](double) { return false; }}, psf, ErrorKind::cancelled);
  image.data<double>()[0] = 1e300;
  refuses("ask for float64", {.dtype = float32}, psf, ErrorKind::overflow);
}

}  // namespace
}  // namespace faltung::test
