#include "program/pixel_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "program/data.hpp"
#include "program/pixel_sample.hpp"
#include "program/tasks.hpp"

namespace faltung::bench {
namespace {

/// What one output's window holds. NaN samples count only in `has_gap`.
struct Window {
  double sum = 0;
  double weight = 0;  ///< The sum of the taps used.
  double peak = 0;
  /// The extremes of the products, with each tap cut to its sign, so that none underflows.
  double lowest = 0;
  double highest = 0;
  bool has_gap = false;
};

struct Judgement {
  double exact = 0;
  double error = 0;
  const char* fault = nullptr;
};

template <class T>
class Judge {
 public:
  Judge(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options)
      : samples_(image.data<T>()),
        taps_(kernel.data<double>(), kernel.size()),
        image_(triple_of(image.shape())),
        kernel_(triple_of(kernel.shape())),
        options_(options) {
    for (const double tap : taps_) {
      tap_sum_ += tap;
      norm_ += std::abs(tap);
      signs_.push_back(tap == 0 ? 0 : std::copysign(1.0, tap));
    }
  }

  Judgement operator()(std::int64_t index, double out) const {
    const Window window = window_at(place_of(index, image_));
    const bool interpolates = options_.nan != NanPolicy::propagate;
    if (interpolates ? window.weight == 0 : window.has_gap)
      return {NAN, 0, std::isnan(out) ? nullptr : "a gap is filled"};
    const double exact = interpolates ? window.sum / window.weight * tap_sum_ : window.sum;
    if (!std::isfinite(out)) return {exact, 0, "not finite"};

    // Subnormal samples and results may be lost. Interpolation scales that loss up with the sum.
    const double gain = interpolates ? tap_sum_ / window.weight : 1;
    const double underflow = std::numeric_limits<T>::min() * (1 + norm_) * gain;
    const double excess = std::abs(out - exact) - underflow;
    const double error = excess > 0 && window.peak > 0 ? excess / (norm_ * window.peak) : 0;
    if (window.lowest == 0 && window.highest == 0 && out != 0) return {exact, error, "a zero is lost"};
    if ((out < 0 && window.lowest == 0) || (out > 0 && window.highest == 0))
      return {exact, error, "the sign is wrong"};
    return {exact, error, error > tolerance ? "the error is too large" : nullptr};
  }

 private:
  static constexpr double tolerance = std::is_same_v<T, double> ? 1e-9 : 1e-3;

  [[nodiscard]] Window window_at(const Triple& output) const {
    const auto sources = [&](Axis axis) {
      return window_sources(output[axis], kernel_[axis], image_[axis],
                            options_.boundary.value_or(Boundary::constant));
    };
    const auto rows = sources(y_axis);
    const auto columns = sources(x_axis);
    Window window;
    std::size_t tap = 0;
    for (const std::int64_t z : sources(z_axis)) {
      for (const std::int64_t y : rows) {
        const std::int64_t row = (z * image_[y_axis] + y) * image_[x_axis];
        for (const std::int64_t x : columns)
          add(window, tap++, z < 0 || y < 0 || x < 0 ? 0 : static_cast<double>(samples_[row + x]));
      }
    }
    return window;
  }

  void add(Window& window, std::size_t tap, double sample) const {
    if (std::isnan(sample)) {
      window.has_gap = true;
      return;
    }
    window.sum += taps_[tap] * sample;
    window.weight += taps_[tap];
    window.peak = std::max(window.peak, std::abs(sample));
    window.lowest = std::min(window.lowest, signs_[tap] * sample);
    window.highest = std::max(window.highest, signs_[tap] * sample);
  }

  const T* samples_;
  std::span<const double> taps_;
  std::vector<double> signs_;
  Triple image_;
  Triple kernel_;
  const ConvolutionOptions& options_;
  double tap_sum_ = 0;
  double norm_ = 0;
};

template <class T>
PixelVerdict check(const Judge<T>& judge, const std::vector<std::int64_t>& pixels, const ConstView& out) {
  const T* const values = out.data<T>();
  std::vector<Judgement> judgements(pixels.size());
  on_every_core(std::ssize(pixels),
                [&](std::int64_t turn) { judgements[turn] = judge(pixels[turn], values[pixels[turn]]); });
  PixelVerdict verdict{.pixels = std::ssize(pixels)};
  for (std::size_t turn = 0; turn < pixels.size(); ++turn) {
    const Judgement& judgement = judgements[turn];
    verdict.worst_error = std::max(verdict.worst_error, judgement.error);
    if (judgement.fault == nullptr || verdict.wrong_pixels++ > 0) continue;
    const Triple place = place_of(pixels[turn], triple_of(out.shape()));
    verdict.first_fault = fmt::format("{} at [{}], with {:.6g} for {:.6g}", judgement.fault,
                                      fmt::join(std::span(place).last(out.rank()), ", "),
                                      values[pixels[turn]], judgement.exact);
  }
  return verdict;
}

}  // namespace

PixelVerdict check_pixels(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options,
                          const ConstView& out) {
  const std::vector<std::int64_t> pixels = pixels_to_check(image, kernel.shape(), out);
  if (image.type() == ElementType::float64) return check(Judge<double>(image, kernel, options), pixels, out);
  return check(Judge<float>(image, kernel, options), pixels, out);
}

}  // namespace faltung::bench
