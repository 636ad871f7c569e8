#include "ops/convolve/cpu/pair_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "ops/convolve/cpu/direct_sum.hpp"

#include "runtime/cpu/interruption.hpp"

namespace faltung::convolution::cpu {

template <class T>
PairSums<T>::PairSums(const PairPlan<T>& plan)
    : plan_(plan),
      block_(plan.layout()),
      leaf_levels_(layout().leaves),
      wanted_(layout().leaves),
      signs_(plan) {
  if (plan.problem.bank > 1) bank_ = Bank{PairBlock<T>(layout()), PairBlock<T>(layout())};
}

template <class T>
void PairSums<T>::start(const Pair& pair, const PairKernel<T>& kernel, bool is_loaded) {
  pair_ = pair;
  kernel_ = &kernel;
  if (std::exchange(serial_, kernel.oriented.serial) != kernel.oriented.serial) bright_.reset();
  if (is_loaded && bank_) return reload();
  rank_of_nan_.reset();
  load();
}

template <class T>
void PairSums<T>::reload() {
  if (!bank_) return load();
  ceiling_ = std::numeric_limits<T>::infinity();
  signs_.forget();
  leaf_levels_ = bank_->leaf_levels;
  measure(Levels(loaded_[0]) += loaded_[1]);
}

template <class T>
void PairSums<T>::load() {
  ceiling_ = std::numeric_limits<T>::infinity();
  loaded_ = {};
  signs_.forget();
  block_.for_each_leaf([&](std::int64_t leaf, int part) {
    wanted_[leaf][part] = plan_.outputs_in(leaf, pair_.outputs[part].extent);
    loaded_[part] += leaf_levels_[leaf][part] = read(leaf, part);
  });
  measure(Levels(loaded_[0]) += loaded_[1]);
  if (!bank_) return;
  bank_->ceiling.reset();
  bank_->leaf_levels = leaf_levels_;
}

template <class T>
Levels PairSums<T>::read(std::int64_t leaf, int part) const {
  T* const samples = this->samples().leaf(leaf, part);
  if (volume(pair_.outputs[part].extent) == 0) {
    std::fill_n(samples, layout().leaf_size, T{0});
    return {};
  }
  const Box box{moved(pair_.outputs[part].origin, plan_.leaf_origins[leaf]), layout().leaf_shape};
  if (const std::optional<Grid> rows = plan_.reader.in_place(pair_.item, box)) {
    if (const auto levels = copy_with_levels(*rows, samples, box.extent, loaded_[part])) return *levels;
  }
  plan_.reader.read(pair_.item, box, dense_grid(samples, box.extent[y_axis], box.extent[x_axis]));
  return levels_of(samples, layout().leaf_size, ceiling_, loaded_[part]);
}

template <class T>
void PairSums<T>::measure(const Levels& levels) {
  levels_ = levels;
  floor_ = kernel_->filter.floor_of(levels.squares);
}

template <class T>
void PairSums<T>::find_peaks(Rank of_nan) {
  if (std::exchange(rank_of_nan_, of_nan) == of_nan) return;
  const std::int64_t size = layout().leaf_size;
  for (const int part : {0, 1}) {
    Rank* const ranks = peaks_[part].start(layout().shape);
    for (std::int64_t leaf = 0; leaf < layout().leaves; ++leaf) {
      gap_code<T>().rank(samples().leaf(leaf, part), ranks + leaf * size, size, of_nan);
    }
    peaks_[part].dilate(plan_.problem.kernel, pair_.outputs[part].extent);
  }
}

template <class T>
std::optional<ErrorBound> PairSums<T>::sum_at_once(const LeafWork& finish) {
  // Gentle, so as not to cut into the sky under a star that is barely too bright.
  constexpr double step = 16;
  constexpr T faintest = std::numeric_limits<T>::denorm_min();
  if (!plan_.problem.is_judged) {
    (void)transform(Verdict::sound, finish);
    return ErrorBound{2 * floor_ * levels_.peak, direct_error<T>};
  }
  if (!set_infinities_aside()) return std::nullopt;
  const double other_way = std::min(plan_.costs.band, direct_seconds());
  double seconds_left = other_way;
  Verdict verdict = Verdict::flush;
  while (levels_.peak > 0) {
    verdict = kernel_->judge(Evidence<T>{samples(), pair_.outputs, ceiling_, levels_, floor_ * levels_.peak,
                                         kernel_->filter.noise().tolerance});
    if (verdict != Verdict::hard) break;
    if (!set_aside_from(std::max(static_cast<T>(levels_.peak / step), faintest), seconds_left))
      return std::nullopt;
  }
  // Probes do not answer for the signs of windows with a NaN.
  if (has_nan() && plan_.problem.interpolate) verdict = Verdict::flush;
  if (!transform(verdict, finish)) {
    reload();
    if (verdict == Verdict::marginal) return std::nullopt;
    // Flushing took faint wings that the L2 bound needs. In float64 it would take them from a band as well.
    seconds_left = std::is_same_v<T, double> ? direct_seconds() : other_way;
    if (!set_infinities_aside() || !set_aside_from(faintest, seconds_left) ||
        !transform(Verdict::sound, finish))
      return std::nullopt;
  }
  return ErrorBound{2 * floor_ * levels_.peak, direct_error<T>};
}

template <class T>
std::optional<ErrorBound> PairSums<T>::sum_in_bands(double tolerance, const LeafWork& finish) {
  if (!set_infinities_aside()) return std::nullopt;
  const BandLimits limits{.levels = loaded_,
                          .faintest = {peaks_[0].faintest(), peaks_[1].faintest()},
                          .tolerance = tolerance,
                          .flush_allowance = kernel_->flush_allowance,
                          .most_transforms = direct_seconds() / plan_.costs.band};
  if (bank_) block_.copy_from(bank_->samples);
  const std::optional<ErrorBound> bound = bands().convolve(block_, limits);
  if (bound) block_.for_each_leaf([&](std::int64_t leaf, int part) { complete(leaf, part, finish); });
  return bound;
}

/// Forgets the other samples that were set aside. Returns whether infinities are few enough.
template <class T>
bool PairSums<T>::set_infinities_aside() {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  if (bright_) bright_->clear();
  for (std::int64_t leaf = 0; leaf < layout().leaves; ++leaf) {
    for (const int part : {0, 1}) {
      if (!leaf_levels_[leaf][part].has_infinity) continue;
      bright().collect(samples(), leaf, part, infinity, infinity);
      if (static_cast<double>(bright_->size()) * plan_.costs.bright_sample > direct_seconds()) return false;
    }
  }
  return true;
}

/// Lowers the ceiling to `least`, unless that takes more time than is left.
template <class T>
bool PairSums<T>::set_aside_from(T least, double& seconds_left) {
  const T most = std::nextafter(ceiling_, T{0});
  Levels rest;
  Interruption::poll();
  for (std::int64_t leaf = 0; leaf < layout().leaves; ++leaf) {
    for (const int part : {0, 1}) {
      Levels& levels = leaf_levels_[leaf][part];
      if (levels.peak >= least) {
        const std::int64_t before = bright().size();
        bright_->collect(samples(), leaf, part, least, most);
        seconds_left -= plan_.costs.leaf_search +
                        static_cast<double>(bright_->size() - before) * plan_.costs.bright_sample;
        if (seconds_left < 0) return false;
        levels = levels_of(samples().leaf(leaf, part), layout().leaf_size, least, rest);
      }
      rest += levels;
    }
  }
  ceiling_ = least;
  measure(rest);
  return true;
}

/// Returns whether flushing kept the L2 bound, and was allowed.
template <class T>
bool PairSums<T>::transform(Verdict verdict, const LeafWork& finish) {
  const std::int64_t size = layout().leaf_size;
  if (levels_.peak == 0) {
    block_.for_each_leaf([&](std::int64_t leaf, int part) {
      std::fill_n(block_.leaf(leaf, part), size, T{0});
      complete(leaf, part, finish);
    });
    return true;
  }
  const BandCode<T>& code = band_code<T>();
  const int exponent = excess_exponent<T>(levels_.peak);
  const T scale = exponent == 0 ? 1 : std::ldexp(T{1}, -exponent);
  const Gain gain = kernel_->filter.gain(1 / double{scale});
  const auto raw_floor = static_cast<T>(floor_ * (levels_.peak * scale) * kernel_->filter.raw_norm());
  double flushed = 0;
  bool is_settled = true;
  signs_.start(verdict == Verdict::marginal ? plan_.costs.band : plan_.costs.band / 16);
  const auto drain = [&](std::int64_t leaf, int part) {
    if (!is_wanted(leaf, part)) return;
    T* const sums = block_.leaf(leaf, part);
    if (verdict == Verdict::flush ||
        (verdict != Verdict::sound && !signs_.find(sums, wanted_[leaf][part].extent, raw_floor))) {
      flushed += code.flush(sums, size, raw_floor);
      is_settled = verdict != Verdict::marginal;
    }
    if (gain.first != 1 || gain.second != 1) code.amplify(sums, size, gain);
    complete(leaf, part, finish);
  };
  if (bank_) {
    kernel_->filter.convolve_from(transformed_samples(scale), block_, drain);
  } else {
    kernel_->filter.convolve(
        block_, [&](std::int64_t leaf, int part) { prepare(block_, leaf, part, scale); }, drain);
  }
  return flushed * floor_ * floor_ <= kernel_->flush_allowance * levels_.squares && is_settled;
}

/// Leaves the samples under the ceiling, scaled, and zeros for the others.
template <class T>
void PairSums<T>::prepare(const PairBlock<T>& block, std::int64_t leaf, int part, T scale) const {
  const Levels& levels = leaf_levels_[leaf][part];
  if (scale == 1 && std::isinf(ceiling_) && !levels.has_nan && !levels.has_infinity) return;
  band_code<T>().select(block.leaf(leaf, part), block.leaf(leaf, part), layout().leaf_size, 0, ceiling_,
                        scale);
}

/// The scale follows from the ceiling, so kernels that set the same samples aside share one transform.
template <class T>
const PairBlock<T>& PairSums<T>::transformed_samples(T scale) {
  const PairBlock<T>& block = bank_->transformed;
  if (std::exchange(bank_->ceiling, ceiling_) == ceiling_) return block;
  block.copy_from(bank_->samples);
  block.for_each_leaf([&](std::int64_t leaf, int part) { prepare(block, leaf, part, scale); });
  plan_.transform.forward(block.data());
  return block;
}

template <class T>
void PairSums<T>::complete(std::int64_t leaf, int part, const LeafWork& finish) {
  const Box& wanted = wanted_[leaf][part];
  if (volume(wanted.extent) == 0) return;
  if (bright_) bright_->add_to(block_.leaf(leaf, part), part, wanted);
  signs_.settle(block_.leaf(leaf, part), {{pair_.item, kernel_->oriented.taps}},
                moved(pair_.outputs[part].origin, wanted.origin));
  finish(leaf, part);
}

template <class T>
void PairSums<T>::store(std::int64_t leaf, int part) const {
  const Triple& shape = layout().leaf_shape;
  const Box& wanted = wanted_[leaf][part];
  if (volume(wanted.extent) == 0) return;
  plan_.writer.write(dense_grid(block_.leaf(leaf, part), shape[y_axis], shape[x_axis]),
                     {moved(pair_.outputs[part].origin, wanted.origin), wanted.extent}, pair_.item);
}

template <class T>
double PairSums<T>::direct_seconds() const {
  const std::int64_t outputs = volume(pair_.outputs[0].extent) + volume(pair_.outputs[1].extent);
  return static_cast<double>(outputs) * plan_.costs.direct_output;
}

template <class T>
BrightSamples<T>& PairSums<T>::bright() {
  return bright_ ? *bright_ : bright_.emplace(plan_.problem.kernel, kernel_->oriented.taps, layout());
}

template <class T>
Bands<T>& PairSums<T>::bands() {
  if (!bands_) return bands_.emplace(kernel_->wide_filter());
  bands_->use(kernel_->wide_filter());
  return *bands_;
}

template <class T>
std::int64_t PairSums<T>::bytes() const {
  return block_.bytes() * (bank_ ? 3 : 1) + (bright_ ? bright_->bytes() : 0) +
         (bands_ ? bands_->bytes() : 0) + peaks_[0].bytes() + peaks_[1].bytes();
}

template class PairSums<float>;
template class PairSums<double>;

}  // namespace faltung::convolution::cpu
