#include "convolve/cpu/bands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "convolve/cpu/levels.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::cpu {

template <class T>
std::optional<ErrorBound> Bands<T>::convolve(const PairBlock<T>& block, const BandLimits& limits) {
  if (!cut(block, 0, limits) || !cut(block, 1, limits)) return std::nullopt;
  const std::size_t count = std::max(bands_[0].size(), bands_[1].size());
  if (count == 0) std::fill_n(block.data(), block.layout().elements(), T{0});
  if (count > 1 && !upper_sums_) upper_sums_.emplace(block.layout());
  ErrorBound bound;
  std::array<double, 2> removed{};  // In units of each block's peak.
  for (std::size_t index = 0; index < count; ++index) {
    std::array<Band, 2> bands;
    for (const int part : {0, 1}) {
      if (index < bands_[part].size()) bands[part] = bands_[part][index];
    }
    const double floor = filter_.floor_of(bands[0].squares + bands[1].squares);
    const std::array<double, 2> flushed = add(block, bands, floor, index == 0, index + 1 == count);
    for (const int part : {0, 1}) {
      const Band& band = bands[part];
      if (band.peak == 0) continue;
      const Band& top = bands_[part].front();
      removed[part] += flushed[part] * std::pow(floor * (band.peak / top.peak), 2);
      if (removed[part] > limits.flush_allowance * top.squares) return std::nullopt;
      if (band.least > 0) {
        bound.per_peak = limits.tolerance;
      } else {
        bound.floor = std::max(bound.floor, 2 * floor * band.peak);
      }
    }
  }

  return bound;
}

/// Returns whether the bands are few enough.
template <class T>
bool Bands<T>::cut(const PairBlock<T>& block, int part, const BandLimits& limits) {
  const BlockLayout& layout = block.layout();
  const double width = 2 * filter_.noise().unit_floor() / limits.tolerance;
  std::vector<Band>& bands = bands_[part];
  bands.clear();
  for (T ceiling = std::numeric_limits<T>::infinity(); ceiling > 0;) {
    Interruption::poll();
    Levels levels;
    for (std::int64_t leaf = 0; leaf < layout.leaves; ++leaf) {
      levels += levels_of(block.leaf(leaf, part), layout.leaf_size, ceiling, levels);
    }
    if (levels.peak == 0) break;
    if (static_cast<double>(bands.size()) + 1 > limits.most_bands) return false;
    const double trusted = width * levels.peak;
    const double faintest =
        std::max({limits.faintest[part], levels.least, double{std::numeric_limits<T>::min()}});
    const T least = trusted > faintest ? static_cast<T>(trusted) : 0;
    // The reciprocal of a denormal number may overflow.
    bands.push_back(
        {least, ceiling, std::max(levels.peak, std::numeric_limits<double>::min()), levels.squares});
    ceiling = least;
  }
  return true;
}

/// Both bands are scaled to a peak of 1, so neither drowns the other. Returns the squares that flushing
/// removed from each, over that of the floor.
template <class T>
std::array<double, 2> Bands<T>::add(const PairBlock<T>& block, const std::array<Band, 2>& bands, double floor,
                                    bool is_first, bool is_last) {
  const BandCode<T>& code = band_code<T>();
  const std::int64_t size = band_.layout().leaf_size;
  std::array<double, 2> flushed{};
  const auto fill = [&](std::int64_t leaf, int part) {
    const Band& band = bands[part];
    block.for_each_run(leaf * size, size, part,
                       [&](const T* samples, std::int64_t offset, std::int64_t count) {
                         code.select_wide(samples, band_.leaf(leaf, part) + offset, count, band.least,
                                          band.ceiling, band.peak == 0 ? 0 : 1 / band.peak);
                       });
  };
  const auto drain = [&](std::int64_t leaf, int part) {
    double* const terms = band_.leaf(leaf, part);
    flushed[part] += band_code<double>().flush(terms, size, floor * filter_.raw_norm());
    const Gain gain = bands[part].peak == 0 ? Gain{} : filter_.gain(bands[part].peak);
    (is_last ? block : *upper_sums_)
        .for_each_run(leaf * size, size, part, [&](T* sums, std::int64_t offset, std::int64_t count) {
          code.add_wide(terms + offset, is_first ? nullptr : &upper_sums_->at(leaf * size + offset, part),
                        sums, count, gain);
        });
  };
  Interruption::poll();
  filter_.convolve(band_, fill, drain);
  return flushed;
}

template class Bands<float>;
template class Bands<double>;

}  // namespace faltung::cpu
