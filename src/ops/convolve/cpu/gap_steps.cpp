#include "ops/convolve/cpu/gap_steps.hpp"

#include <algorithm>
#include <tuple>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/gap_steps.cpp"
#include <hwy/foreach_target.h>

#include "ops/convolve/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

template <class T>
using Bits = hn::RebindToUnsigned<hn::ScalableTag<T>>;

template <class T, class U>
void weigh(const T* samples, U* weights, std::int64_t count) {
  const hn::ScalableTag<U> d;
  for (std::int64_t index = 0; index < count; index += lanes_of<U>) {
    const auto values = load_as<U>(samples + index);
    hn::StoreU(hn::IfThenElseZero(hn::Eq(values, values), hn::Set(d, 1)), d, weights + index);
  }
}

template <class T>
void zero_nan(const T* samples, T* to, std::int64_t count) {
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto values = load_as<T>(samples + index);
    hn::StoreU(hn::IfThenElseZero(hn::Eq(values, values), values), hn::ScalableTag<T>(), to + index);
  }
}

template <class T>
void rank(const T* samples, Rank* ranks, std::int64_t count, Rank of_nan) {
  const Bits<T> bits;
  const hn::Rebind<Rank, Bits<T>> narrow;
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto values = hn::Abs(load_as<T>(samples + index));
    const auto top =
        hn::Add(hn::ShiftRight<rank_shift<T>>(hn::BitCast(bits, values)), hn::Set(bits, zero_rank));
    const auto wide =
        hn::IfThenElse(hn::RebindMask(bits, hn::Eq(values, values)), top, hn::Set(bits, of_nan));
    hn::StoreU(hn::TruncateTo(narrow, wide), narrow, ranks + index);
  }
}

void dilate(Rank* ranks, std::int64_t count, const Triple& distances) {
  const auto [near, middle, far] = distances;
  for (Rank* const end = ranks + count; ranks < end; ranks += lanes_of<Rank>) {
    hn::StoreU(hn::Max(hn::Max(load_as<Rank>(ranks), load_as<Rank>(ranks + near)),
                       hn::Max(load_as<Rank>(ranks + middle), load_as<Rank>(ranks + far))),
               hn::ScalableTag<Rank>(), ranks);
  }
}

Rank least_rank(const Rank* ranks, std::int64_t count, Rank from) {
  const hn::ScalableTag<Rank> d;
  auto least = hn::Set(d, static_cast<Rank>(nan_rank - from));
  // Lower ranks wrap round to the top.
  for (std::int64_t index = 0; index < count; index += lanes_of<Rank>) {
    least = hn::Min(least, hn::Sub(load_as<Rank>(ranks + index), hn::Set(d, from)));
  }
  Rank lanes[lanes_of<Rank>];
  hn::StoreU(least, d, lanes);
  return static_cast<Rank>(std::ranges::min(lanes) + from);
}

template <class T>
HWY_INLINE auto load_ranks(const Rank* ranks) {
  const hn::Rebind<std::uint32_t, Bits<T>> words;
  const auto loaded = hn::PromoteTo(words, hn::LoadU(hn::Rebind<Rank, Bits<T>>(), ranks));
  if constexpr (std::is_same_v<T, float>) {
    return loaded;
  } else {
    return hn::PromoteTo(Bits<T>(), loaded);
  }
}

template <class T, class V>
HWY_INLINE auto has_rank(V ranks, Rank wanted) {
  return hn::RebindMask(hn::ScalableTag<T>(), hn::Eq(ranks, hn::Set(Bits<T>(), wanted)));
}

template <class T>
void mark_nan(T* sums, const Rank* peaks, std::int64_t count) {
  const hn::ScalableTag<T> d;
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto is_nan = has_rank<T>(load_ranks<T>(peaks + index), nan_rank);
    hn::StoreU(hn::IfThenElse(is_nan, hn::NaN(d), load_as<T>(sums + index)), d, sums + index);
  }
}

template <class T>
void divide(const Division<T>& given, T* sums, const T* weights, const Rank* peaks, std::int64_t count,
            std::int64_t first, std::vector<std::int64_t>& doubtful) {
  const Division<T> division = given;  // Vector stores could alias the caller's copy.
  const hn::ScalableTag<T> d;
  const auto one = hn::Set(d, 1);
  for (std::int64_t index = 0; index < count; index += lanes_of<T>) {
    const auto ranks = load_ranks<T>(peaks + index);
    const auto peak =
        hn::BitCast(d, hn::ShiftLeft<rank_shift<T>>(hn::Sub(ranks, hn::Set(Bits<T>(), zero_rank))));
    auto share = hn::Mul(load_as<T>(weights + index), hn::Set(d, division.per_weight));
    share =
        hn::IfThenElse(hn::Le(hn::Abs(hn::Sub(share, one)), hn::Set(d, division.share_error)), one, share);
    const auto result = hn::Div(load_as<T>(sums + index), share);

    const auto error =
        hn::MulAdd(hn::Abs(result), hn::Set(d, division.per_result), hn::Set(d, division.floor));
    const auto allowed = hn::Mul(hn::Sub(hn::Abs(share), hn::Set(d, division.per_peak)), peak);
    const auto is_trusted = hn::And(hn::Ge(hn::Abs(share), hn::Set(d, division.least_share)),
                                    hn::Or(hn::Le(error, allowed), has_rank<T>(ranks, zero_rank)));
    const auto is_nan = hn::Or(has_rank<T>(ranks, empty_rank), has_rank<T>(ranks, nan_rank));
    hn::StoreU(hn::IfThenElse(is_nan, hn::NaN(d), result), d, sums + index);
    append_lanes(d, hn::Not(hn::Or(is_trusted, is_nan)), first + index, doubtful);
  }
}

/// The running sums of one window. Weights of mixed sign may cancel, which float64 results cannot afford. So
/// there each tap is split in a part so coarse that its sums are exact, and a rest.
template <class T>
class WindowSums {
 public:
  HWY_INLINE WindowSums(double norm, std::int64_t width)
      : coarse_(hn::Set(D(), 4 * norm)),
        whole_(width / lanes * lanes),
        is_in_tail_(hn::FirstN(D(), width - whole_)) {}

  /// The taps of a row from `x` to `end`: whole vectors, unless the row ends there.
  HWY_INLINE void add(const T* samples, const double* taps, std::int64_t x, std::int64_t end) {
    for (; x < std::min(end, whole_); x += lanes) {
      const V values = load_as<double>(samples + x);
      add(hn::Eq(values, values), values, taps + x);
    }
    if (end <= whole_) return;
    const V values = load_as<double>(samples + whole_);
    add(hn::And(hn::Eq(values, values), is_in_tail_), values, taps + whole_);
  }

  /// The first `count` lanes of each of some rows.
  HWY_INLINE void add_column(const T* samples, std::int64_t pitch, const double* taps,
                             std::int64_t taps_pitch, std::int64_t rows, std::int64_t count) {
    const auto is_inside = hn::FirstN(D(), count);
    for (; rows > 0; --rows, samples += pitch, taps += taps_pitch) {
      const V values = load_as<double>(samples);
      add(hn::And(hn::Eq(values, values), is_inside), values, taps);
    }
  }

  /// Keeps the running sum short.
  HWY_INLINE void fold() {
    totals_ = hn::Add(totals_, sums_);
    sums_ = hn::Zero(D());
  }

  [[nodiscard]] HWY_INLINE WeightedSum total() const {
    const double weight = sum_of(weights_);
    return {sum_of(hn::Add(totals_, sums_)), splits ? weight + sum_of(rests_) : weight};
  }

  static constexpr std::int64_t lanes = lanes_of<double>;

 private:
  using D = hn::ScalableTag<double>;
  using V = hn::Vec<D>;
  static constexpr bool splits = std::is_same_v<T, double>;

  HWY_INLINE void add(hn::Mask<D> is_used, V values, const double* taps) {
    V used = hn::IfThenElseZero(is_used, load_as<double>(taps));
    sums_ = hn::MulAdd(used, hn::IfThenElseZero(is_used, values), sums_);
    if constexpr (splits) {
      const V rounded = hn::Sub(hn::Add(used, coarse_), coarse_);
      rests_ = hn::Add(rests_, hn::Sub(used, rounded));
      used = rounded;
    }
    weights_ = hn::Add(weights_, used);
  }

  V coarse_;
  std::int64_t whole_;
  hn::Mask<D> is_in_tail_;
  V sums_ = hn::Zero(D());
  V totals_ = sums_;
  V weights_ = sums_;
  V rests_ = sums_;
};

template <class T>
WeightedSum sum_window(const GapWindow<T>& window) {
  constexpr std::int64_t stretch = 16;      // Taps between two looks at the skips.
  constexpr std::int64_t longest_sum = 64;  // Stretches in one running sum.
  const auto [depth, height, width] = window.kernel;
  const double* taps = window.taps;
  WindowSums<T> sums(window.norm, width);
  std::int64_t stretches = 0;
  for (std::int64_t z = 0; z < depth; ++z) {
    std::int64_t row = z * window.shape[y_axis] * window.shape[x_axis];
    for (std::int64_t y = 0; y < height; ++y, row += window.shape[x_axis], taps += width) {
      for (std::int64_t x = 0; x < width; x += stretch) {
        if (window.skips != nullptr) {
          if ((x += window.skips[row + x]) >= width) break;
          x &= -WindowSums<T>::lanes;
        }
        sums.add(window.samples + row, taps, x, std::min(width, x + stretch));
        if (++stretches % longest_sum == 0) sums.fold();
      }
    }
  }
  return sums.total();
}

/// Under a small kernel the bookkeeping of rows would cost more than their taps, so it goes down columns.
template <class T>
WeightedSum sum_small_window(const GapWindow<T>& window) {
  constexpr std::int64_t lanes = WindowSums<T>::lanes;
  const auto [depth, height, width] = window.kernel;
  WindowSums<T> sums(window.norm, width);
  for (std::int64_t z = 0; z < depth; ++z) {
    const T* const samples = window.samples + z * window.shape[y_axis] * window.shape[x_axis];
    const double* const taps = window.taps + z * height * width;
    for (std::int64_t x = 0; x < width; x += lanes)
      sums.add_column(samples + x, window.shape[x_axis], taps + x, width, height, width - x);
  }
  return sums.total();
}

template <class T>
std::int64_t sum_neighbours(const GapWindow<T>& window, NeighbourSums& found) {
  static_assert(lanes_of<double> <= NeighbourSums::most);
  const hn::ScalableTag<double> d;
  const auto [depth, height, width] = window.kernel;
  const double* taps = window.taps;
  auto sums = hn::Zero(d);
  auto weights = sums;
  for (std::int64_t z = 0; z < depth; ++z) {
    const T* row = window.samples + z * window.shape[y_axis] * window.shape[x_axis];
    for (std::int64_t y = 0; y < height; ++y, row += window.shape[x_axis], taps += width) {
      // Each row has sums of its own, so that the processor can work on several at once.
      auto row_sums = hn::Zero(d);
      auto row_weights = row_sums;
      for (std::int64_t x = 0; x < width; ++x) {
        const auto values = load_as<double>(row + x);
        const auto is_used = hn::Eq(values, values);
        const auto tap = hn::IfThenElseZero(is_used, hn::Set(d, taps[x]));
        row_sums = hn::MulAdd(tap, hn::IfThenElseZero(is_used, values), row_sums);
        row_weights = hn::Add(row_weights, tap);
      }
      sums = hn::Add(sums, row_sums);
      weights = hn::Add(weights, row_weights);
    }
  }
  hn::StoreU(sums, d, found.sums.data());
  hn::StoreU(weights, d, found.weights.data());
  return lanes_of<double>;
}

template <class T>
constexpr GapCode<T> code{weigh<T, T>,   weigh<T, double>,    zero_nan<T>,      rank<T>,
                          dilate,        least_rank,          mark_nan<T>,      divide<T>,
                          sum_window<T>, sum_small_window<T>, sum_neighbours<T>};

}  // namespace

std::tuple<const GapCode<float>&, const GapCode<double>&> gap_codes() { return {code<float>, code<double>}; }

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(gap_codes);

template <class T>
const GapCode<T>& gap_code() {
  return std::get<const GapCode<T>&>(HWY_DYNAMIC_DISPATCH(gap_codes)());
}

template const GapCode<float>& gap_code();
template const GapCode<double>& gap_code();

}  // namespace faltung::convolution::cpu
#endif
