#include "ops/convolve/cpu/tile_interpolator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/convolve/cpu/cost.hpp"
#include "ops/convolve/cpu/scans.hpp"
#include "ops/convolve/cpu/tiling.hpp"

namespace faltung::convolution::cpu {
namespace {

/// Whether the factors give even the faintest taps to within `tolerance` of themselves.
bool match_each_tap(const Factors& factors, Taps taps, double tolerance) {
  const double* tap = taps.data();
  for (const double z : factors[z_axis]) {
    for (const double y : factors[y_axis]) {
      for (const double x : factors[x_axis]) {
        if (std::abs(*tap - z * y * x) > tolerance * std::abs(*tap)) return false;
        ++tap;
      }
    }
  }
  return true;
}

template <class T>
Division<T> local_division(const GapSum<T>& gap_sum, Taps taps, const std::optional<Factors>& factors) {
  constexpr double error = direct_error<T>;
  const Division<T> division = gap_sum.division({0, error}, error);
  if (!gap_sum.has_one_sign() || (factors && !match_each_tap(*factors, taps, 8 * error))) return division;
  // Nothing cancels in a weight, so the errors shrink with it.
  return {division.per_weight, division.share_error, std::numeric_limits<T>::min()};
}

}  // namespace

Triple interpolation_tile(const Problem& problem) {
  constexpr std::int64_t width_step = 96;  // A whole number of the stencil's blocks.
  const Triple& kernel = problem.kernel;
  const bool is_flat = kernel[z_axis] == 1;
  const Triple least{is_flat ? 1 : 32, is_flat ? 64 : 32, problem.output[y_axis] == 1 ? 8192 : 384};
  Triple tile{};
  for (const Axis axis : {z_axis, y_axis, x_axis}) {
    const std::int64_t wanted = std::max(least[axis], (is_flat ? 4 : 2) * (kernel[axis] - 1));
    tile[axis] = std::min(problem.output[axis], axis == x_axis ? round_up(wanted, width_step) : wanted);
  }
  return tile;
}

template <class T>
TileInterpolator<T>::TileInterpolator(const Problem& problem, bool by_separable_passes, const Triple& tile)
    : problem_(problem),
      by_separable_passes_(by_separable_passes),
      tile_(tile),
      lanes_(floating::transform_lanes(problem.sum_type)),
      reader_(problem),
      writer_(problem),
      filter_(problem.kernel, by_separable_passes, tile),
      window_seconds_(gap_window_seconds(problem, cpu_device())),
      plane_pitch_(volume(shape_for(tile)) + GapSum<T>::padding),
      memory_(planes * plane_pitch_) {}

template <class T>
std::int64_t TileInterpolator<T>::bytes() const {
  return memory_.bytes() + filter_.bytes() + (gap_sum_ ? gap_sum_->bytes() : 0) + peaks_.bytes();
}

template <class T>
Triple TileInterpolator<T>::shape_for(const Triple& outputs) const {
  Triple shape = with_halo(outputs, problem_.kernel);
  shape[x_axis] = round_up(shape[x_axis], lanes_);
  return shape;
}

template <class T>
void TileInterpolator<T>::take(const OrientedKernel<T>& kernel) {
  const std::optional<Factors> factors = by_separable_passes_ ? std::optional(*kernel.factors) : std::nullopt;
  filter_.set_taps(kernel.taps, factors);
  division_ = local_division(gap_sum_.emplace(problem_, kernel.taps), kernel.taps, factors);
  serial_ = kernel.serial;
}

template <class T>
void TileInterpolator<T>::interpolate(const Item& item, const OrientedKernel<T>& kernel, const Box& outputs) {
  if (kernel.serial != serial_) take(kernel);
  const Tiling tiles(outputs, tile_);
  for (std::int64_t tile = 0; tile < tiles.size(); ++tile) interpolate_tile(item, tiles[tile]);
}

template <class T>
void TileInterpolator<T>::interpolate_tile(const Item& item, const Box& box) {
  const Triple shape = shape_for(box.extent);
  const std::int64_t count = volume(shape);
  reader_.read(item, {box.origin, shape}, dense_grid(plane(samples), shape[y_axis], shape[x_axis]));
  const std::int64_t missing = scan_code<T>().count_nan(plane(samples), count);
  const double reached = static_cast<double>(missing * volume(problem_.kernel)) / static_cast<double>(count);
  doubtful_.clear();
  if (missing == count) {
    std::fill_n(plane(sums), count, std::numeric_limits<T>::quiet_NaN());
  } else if (reached * window_seconds_ < filter_.output_seconds() + division_seconds) {
    sum_and_find_nan(box.extent, missing > 0);
  } else {
    sum_and_divide(box.extent);
  }
  const std::span<const T> results = gap_sum_->interpolate(plane(samples), shape, doubtful_);
  for (std::size_t index = 0; index < results.size(); ++index) plane(sums)[doubtful_[index]] = results[index];
  writer_.write(dense_grid(plane(sums), shape[y_axis], shape[x_axis]), box, item);
}

template <class T>
void TileInterpolator<T>::sum_and_find_nan(const Triple& outputs, bool has_nan) {
  const Triple shape = shape_for(outputs);
  filter_.run(plane(samples), plane(sums), plane(spare), shape, outputs);
  if (!has_nan) return;
  for (std::int64_t z = 0; z < outputs[z_axis]; ++z) {
    for (std::int64_t y = 0; y < outputs[y_axis]; ++y) {
      scan_code<T>().find_nan(plane(sums), index_in(shape, {z, y, 0}), outputs[x_axis], doubtful_);
    }
  }
}

template <class T>
void TileInterpolator<T>::sum_and_divide(const Triple& outputs) {
  const GapCode<T>& code = gap_code<T>();
  const Triple shape = shape_for(outputs);
  const std::int64_t count = volume(shape);
  code.rank(plane(samples), peaks_.start(shape), count, empty_rank);
  peaks_.dilate(problem_.kernel, outputs);
  code.zero_nan(plane(samples), plane(operand), count);
  filter_.run(plane(operand), plane(sums), plane(spare), shape, outputs);
  code.weigh(plane(samples), plane(operand), count);
  filter_.run(plane(operand), plane(weights), plane(spare), shape, outputs);
  for (std::int64_t z = 0; z < outputs[z_axis]; ++z) {
    const std::int64_t first = index_in(shape, {z, 0, 0});
    code.divide(division_, plane(sums) + first, plane(weights) + first, peaks_.data() + first,
                outputs[y_axis] * shape[x_axis], first, doubtful_);
  }
}

template class TileInterpolator<float>;
template class TileInterpolator<double>;

}  // namespace faltung::convolution::cpu
