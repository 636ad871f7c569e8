#include "program/spot_check.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "program/data.hpp"

namespace faltung::bench {
namespace {

constexpr int sampled_rows = 48;
constexpr int samples_in_a_row = 48;

/// The two outermost indices at each end, and then random ones.
std::int64_t sampled_index(int turn, std::int64_t extent, Random& random) {
  if (turn >= 4) return random.below(extent);
  const std::int64_t inset = std::min<std::int64_t>(turn / 2, extent - 1);
  return turn % 2 == 0 ? inset : extent - 1 - inset;
}

class ExactSum {
 public:
  ExactSum(const ConstView& image, const ConstView& kernel, Boundary boundary)
      : samples_(image.data<float>()),
        taps_(kernel.data<double>()),
        image_(triple_of(image.shape())),
        kernel_(triple_of(kernel.shape())),
        boundary_(boundary) {}

  double operator()(const Triple& output) const {
    const auto planes = sources(output, z_axis);
    const auto rows = sources(output, y_axis);
    const auto columns = sources(output, x_axis);
    const double* taps = taps_;
    double sum = 0;
    for (const std::int64_t z : planes) {
      for (const std::int64_t y : rows) {
        if (z >= 0 && y >= 0)
          sum += row_sum(samples_ + (z * image_[y_axis] + y) * image_[x_axis], columns, taps);
        taps += columns.size();
      }
    }
    return sum;
  }

 private:
  [[nodiscard]] std::vector<std::int64_t> sources(const Triple& output, Axis axis) const {
    return window_sources(output[axis], kernel_[axis], image_[axis], boundary_);
  }

  static double row_sum(const float* row, const std::vector<std::int64_t>& columns, const double* taps) {
    double sum = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) sum += columns[j] < 0 ? 0 : taps[j] * row[columns[j]];
    return sum;
  }

  const float* samples_;
  const double* taps_;
  Triple image_;
  Triple kernel_;
  Boundary boundary_;
};

double error_before_cast(double out, double exact, ElementType type) {
  if (!is_integer(type)) return out - exact;
  const double span = std::exp2(8 * size_of(type));
  const double low = is_signed_integer(type) ? -span / 2 : 0;
  return std::max(std::abs(out - std::clamp(exact, low, low + span - 1)) - 0.5, 0.0);
}

}  // namespace

SpotCheck::SpotCheck(const ConstView& image, const ConstView& kernel, Boundary boundary)
    : rows_(sampled_rows) {
  const ExactSum exact_sum(image, kernel, boundary);
  const Triple extents = triple_of(image.shape());
  Random random(3);
  double sample_squares = 0;
  for (int turn = 0; turn < sampled_rows; ++turn) {
    const std::int64_t z = sampled_index(turn / 6, extents[z_axis], random);
    const std::int64_t y = sampled_index(turn % 24, extents[y_axis], random);
    Row& row = rows_[turn];
    row.first_element = (z * extents[y_axis] + y) * extents[x_axis];
    for (int sample = 0; sample < samples_in_a_row; ++sample) {
      const std::int64_t x = sampled_index(sample, extents[x_axis], random);
      row.columns.push_back(x);
      row.exact.push_back(exact_sum({z, y, x}));
      sample_squares += std::pow(image.data<float>()[row.first_element + x], 2);
    }
  }
  for (const double tap : std::span(kernel.data<double>(), kernel.size())) bound_scale_ += std::abs(tap);
  bound_scale_ *= std::sqrt(sample_squares);
}

SpotCheck::Verdict SpotCheck::judge(const ConstView& out) const {
  double error_squares = 0;
  double exact_squares = 0;
  for (const Row& row : rows_) {
    const ConstView line(advanced(out.address(), row.first_element * size_of(out.type())), out.type(),
                         {out.shape().back()});
    const Array values = converted(copy_to(line), ElementType::float64);
    for (std::size_t i = 0; i < row.columns.size(); ++i) {
      error_squares +=
          std::pow(error_before_cast(values.data<double>()[row.columns[i]], row.exact[i], out.type()), 2);
      exact_squares += std::pow(row.exact[i], 2);
    }
  }
  const double error = std::sqrt(error_squares);
  const double relative_error = error == 0 ? 0 : error / std::sqrt(exact_squares);
  const double tolerance = needs_float64(out.type()) ? 2e-14 : 1e-5;
  return {relative_error, relative_error < 3e-6 && error <= tolerance * bound_scale_};
}

}  // namespace faltung::bench
