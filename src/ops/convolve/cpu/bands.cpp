#include "ops/convolve/cpu/bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ops/convolve/cpu/gap_steps.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
std::optional<ErrorBound> Bands<T>::convolve(const PairBlock<T>& block, const BandLimits& limits) {
  bands_.clear();
  if (!cut(block, 0, limits) || !cut(block, 1, limits)) return std::nullopt;
  if (bands_.size() % 2 == 1) bands_.emplace_back();
  block.for_each_leaf([&](std::int64_t leaf, int part) {
    if (limits.levels[part].peak == 0) std::fill_n(block.leaf(leaf, part), block.layout().leaf_size, T{0});
  });
  ErrorBound bound;
  std::array<double, 2> removed{};  // In units of each block's peak.
  for (std::size_t first = 0; first < bands_.size(); first += 2) {
    const std::array bands{bands_[first], bands_[first + 1]};
    const double floor = filter_->floor_of(bands[0].squares + bands[1].squares);
    const std::array<double, 2> flushed = add(block, bands, floor);
    for (const int slot : {0, 1}) {
      const Band& band = bands[slot];
      if (band.peak == 0) continue;
      const Levels& all = limits.levels[band.part];
      removed[band.part] += flushed[slot] * std::pow(floor * std::min(band.peak / all.peak, 1.0), 2);
      if (removed[band.part] > limits.flush_allowance * all.squares) return std::nullopt;
      if (band.is_last) {
        bound.floor = std::max(bound.floor, 2 * floor * band.peak);
      } else {
        bound.per_peak = limits.tolerance;
      }
    }
  }
  return bound;
}

template <class T>
double Bands<T>::weigh(const PairBlock<T>& block, const PairBlock<T>& weights) {
  const std::int64_t size = band_.layout().leaf_size;
  const auto fill = [&](std::int64_t leaf, int part) {
    block.for_each_run(leaf * size, size, part,
                       [&](const T* samples, std::int64_t offset, std::int64_t count) {
                         gap_code<T>().weigh_wide(samples, band_.leaf(leaf, part) + offset, count);
                       });
  };
  const auto drain = [&](std::int64_t leaf, int part) {
    weights.for_each_run(leaf * size, size, part, [&](T* sums, std::int64_t offset, std::int64_t count) {
      band_code<T>().add_wide(band_.leaf(leaf, part) + offset, nullptr, sums, count, filter_->gain(1));
    });
  };
  filter_->convolve(band_, fill, drain);
  return filter_->noise().unit_floor();
}

/// Returns whether the bands are few enough.
template <class T>
bool Bands<T>::cut(const PairBlock<T>& block, int part, const BandLimits& limits) {
  const floating::BlockLayout& layout = block.layout();
  const double width = 2 * filter_->noise().unit_floor() / limits.tolerance;
  Levels rest = limits.levels[part];
  const double faintest = std::max(limits.faintest[part], double{std::numeric_limits<T>::min()});
  for (T ceiling = std::numeric_limits<T>::infinity(); rest.peak > 0;) {
    if (static_cast<double>(bands_.size()) + 1 > 2 * limits.most_transforms) return false;
    const double trusted = width * rest.peak;
    const bool is_last = trusted <= std::max(faintest, rest.least);
    const T least = is_last ? 0 : static_cast<T>(trusted);
    // The reciprocal of a denormal number may overflow.
    const double peak = std::max(rest.peak, std::numeric_limits<double>::min());
    bands_.push_back({part, std::isinf(ceiling), is_last, least, ceiling, peak, rest.squares});
    if (is_last) break;
    if (!upper_sums_) upper_sums_.emplace(layout);
    Interruption::poll();
    ceiling = least;
    rest = {};
    for (std::int64_t leaf = 0; leaf < layout.leaves; ++leaf) {
      rest += levels_of(block.leaf(leaf, part), layout.leaf_size, ceiling, rest);
    }
    bands_.back().is_last = rest.peak == 0;
  }
  return true;
}

/// Both bands are scaled to a peak of 1, so neither drowns the other. Returns the squares that flushing
/// removed from each, over that of the floor.
template <class T>
std::array<double, 2> Bands<T>::add(const PairBlock<T>& block, const std::array<Band, 2>& bands,
                                    double floor) {
  const BandCode<T>& code = band_code<T>();
  const std::int64_t size = band_.layout().leaf_size;
  std::array<double, 2> flushed{};
  const auto fill = [&](std::int64_t leaf, int slot) {
    const Band& band = bands[slot];
    const auto select = [&](const T* samples, std::int64_t offset, std::int64_t count) {
      code.select_wide(samples, band_.leaf(leaf, slot) + offset, count, band.least, band.ceiling,
                       band.peak == 0 ? 0 : 1 / band.peak);
    };
    block.for_each_run(leaf * size, size, band.part, select);
  };
  const auto drain = [&](std::int64_t leaf, int slot) {
    const Band& band = bands[slot];
    if (band.peak == 0) return;
    double* const terms = band_.leaf(leaf, slot);
    flushed[slot] += band_code<double>().flush(terms, size, floor * filter_->raw_norm());
    const Gain gain = filter_->gain(band.peak);
    const auto accumulate = [&](T* sums, std::int64_t offset, std::int64_t count) {
      const T* const before = band.is_first ? nullptr : &upper_sums_->at(leaf * size + offset, band.part);
      code.add_wide(terms + offset, before, sums, count, gain);
    };
    (band.is_last ? block : *upper_sums_).for_each_run(leaf * size, size, band.part, accumulate);
  };
  Interruption::poll();
  filter_->convolve(band_, fill, drain);
  return flushed;
}

template class Bands<float>;
template class Bands<double>;

}  // namespace faltung::convolution::cpu
