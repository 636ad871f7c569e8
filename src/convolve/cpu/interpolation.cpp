#include "convolve/cpu/interpolation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "convolve/cpu/box_io.hpp"
#include "convolve/cpu/tiling.hpp"
#include "convolve/search.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::cpu {
namespace {

/// Of the kernel's whole weight. Above it, a transform's rounding stays within the bound after the division.
constexpr double least_weight_to_transform = 0.05;

/// The valid part of a window of samples and of one of weights.
Problem tile_problem(const Problem& whole) {
  Problem tile{.kernel = whole.kernel,
               .batch = 2,
               .input_type = whole.sum_type,
               .output_type = whole.sum_type,
               .sum_type = whole.sum_type};
  const Triple least{1, 64, whole.output[y_axis] == 1 ? 8192 : 256};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    tile.output[axis] = std::min(whole.output[axis], std::max(least[axis], 2 * whole.kernel[axis] - 1));
    tile.input[axis] = tile.output[axis] + whole.kernel[axis] - 1;
  }
  return tile;
}

template <class Real>
class InterpolatingExecutor final : public Executor {
 public:
  InterpolatingExecutor(std::unique_ptr<Executor> propagating, const Problem& problem, Taps taps,
                        bool may_transform)
      : propagating_(std::move(propagating)),
        problem_(problem),
        tile_(tile_problem(problem)),
        taps_(taps.begin(), taps.end()),
        tap_sum_(static_cast<Real>(std::accumulate(taps.begin(), taps.end(), 0.0L))),
        may_transform_(may_transform && std::ranges::min(taps) >= 0),
        window_reader_(problem),
        writer_(problem) {}

  void run(const Operands& operands, Stream stream) override {
    propagating_->run(operands, stream);
    if (!propagating_->may_have_met_nan()) return;
    const Tiling tiles({{}, problem_.output}, tile_.output);
    for (std::int64_t index = 0; index < operands.batch * tiles.size(); ++index) {
      interpolate(item_of(operands, index / tiles.size()), tiles[index % tiles.size()]);
    }
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return propagating_->scratch_bytes() +
           2 * (volume(tile_.input) + volume(tile_.output)) * size_of(tile_.sum_type);
  }

 private:
  void interpolate(const Item& item, const Box& box) {
    const std::int64_t samples = volume(tile_.input);
    const std::int64_t outputs = volume(tile_.output);
    windows_.resize(2 * samples);
    sums_.resize(2 * outputs);
    window_reader_.read(item, {box.origin, tile_.input},
                        dense_grid(windows_.data(), tile_.input[y_axis], tile_.input[x_axis]));
    std::int64_t missing = 0;
    for (std::int64_t index = 0; index < samples; ++index) {
      const bool is_missing = std::isnan(windows_[index]);
      windows_[index] = is_missing ? 0 : windows_[index];
      windows_[samples + index] = is_missing ? 0 : 1;
      missing += is_missing ? 1 : 0;
    }
    if (missing == 0 || missing == samples) return;

    if (may_transform_) convolve_tile(transformed_, "fft");
    if (!may_transform_ || has_small_weight(box.extent)) convolve_tile(direct_, "direct");
    for (std::int64_t index = 0; index < outputs; ++index) {
      const Real weight = sums_[outputs + index];
      sums_[index] = weight == 0 ? std::numeric_limits<Real>::quiet_NaN() : sums_[index] / weight * tap_sum_;
    }
    writer_.write(dense_grid(sums_.data(), tile_.output[y_axis], tile_.output[x_axis]), box, item);
  }

  [[nodiscard]] bool has_small_weight(const Triple& extent) const {
    for (std::int64_t row = 0; row < extent[z_axis] * extent[y_axis]; ++row) {
      const std::int64_t line = row / extent[y_axis] * tile_.output[y_axis] + row % extent[y_axis];
      const Real* weights = &sums_[volume(tile_.output) + line * tile_.output[x_axis]];
      if (*std::min_element(weights, weights + extent[x_axis]) < least_weight_to_transform * tap_sum_)
        return true;
    }
    return false;
  }

  /// The executor is built when it is first needed, so clean data does not pay for it.
  void convolve_tile(std::unique_ptr<Executor>& executor, std::string_view method) {
    if (!executor)
      executor = build(rank_candidates(make_search(tile_, taps_, cpu_device(), method)).front(), tile_, taps_,
                       cpu_device());
    executor->run({dense_operand({Memory::host, windows_.data()}, tile_.input, tile_.sum_type),
                   dense_operand({Memory::host, sums_.data()}, tile_.output, tile_.sum_type), 2},
                  {});
  }

  std::unique_ptr<Executor> propagating_;
  Problem problem_;
  Problem tile_;
  std::vector<double> taps_;
  Real tap_sum_;
  bool may_transform_;

  BoxReader window_reader_;
  BoxWriter writer_;
  std::vector<Real> windows_;
  std::vector<Real> sums_;
  std::unique_ptr<Executor> transformed_;
  std::unique_ptr<Executor> direct_;
};

}  // namespace

std::unique_ptr<Executor> with_interpolation(std::unique_ptr<Executor> propagating, const Problem& problem,
                                             Taps taps, bool may_transform) {
  if (problem.sum_type == ElementType::float64) {
    return std::make_unique<InterpolatingExecutor<double>>(std::move(propagating), problem, taps,
                                                           may_transform);
  }
  return std::make_unique<InterpolatingExecutor<float>>(std::move(propagating), problem, taps, may_transform);
}

}  // namespace faltung::cpu
