#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "ops/convolve/cpu/bands.hpp"
#include "ops/convolve/cpu/bright_samples.hpp"
#include "ops/convolve/cpu/levels.hpp"
#include "ops/convolve/cpu/pair_kernel.hpp"
#include "ops/convolve/cpu/sign_check.hpp"
#include "ops/convolve/cpu/window_peaks.hpp"

namespace faltung::convolution::cpu {

/// The outputs of two blocks of one item. The second box may be empty.
struct Pair {
  Item item;
  std::array<Box, 2> outputs;
};

/// Takes a leaf and a part whose sums are complete, while they are in cache.
using LeafWork = std::function<void(std::int64_t, int)>;

/// Holds the samples of a pair, and turns them into sums that keep the rules of accuracy. NaN counts as zero.
/// It serves one thread.
template <class T>
class PairSums {
 public:
  explicit PairSums(const PairPlan<T>& plan);

  /// `is_loaded` says that the last pair had the same samples, which a bank then does not read again.
  void start(const Pair& pair, const PairKernel<T>& kernel, bool is_loaded);
  /// Brings back the samples as they were at the start.
  void reload();

  [[nodiscard]] const PairKernel<T>& kernel() const { return *kernel_; }
  [[nodiscard]] const Pair& pair() const { return pair_; }
  [[nodiscard]] bool has_nan() const { return loaded_[0].has_nan || loaded_[1].has_nan; }
  [[nodiscard]] const PairBlock<T>& block() const { return block_; }
  /// Outside a bank they lie in the block, until sums take their place.
  [[nodiscard]] const PairBlock<T>& samples() const { return bank_ ? bank_->samples : block_; }

  /// Of the samples as they were loaded.
  void find_peaks(Rank of_nan);
  [[nodiscard]] const WindowPeaks<T>& peaks(int part) const { return peaks_[part]; }

  /// By one transform, with bright samples set aside if they are few. On failure the samples remain, and
  /// `finish` may have seen wrong sums. Where the problem interpolates over NaN, the caller must check each
  /// sum against the bound.
  [[nodiscard]] std::optional<ErrorBound> sum_at_once(const LeafWork& finish);

  /// Needs the peaks. It fails where a direct sum is the better way.
  [[nodiscard]] std::optional<ErrorBound> sum_in_bands(double tolerance, const LeafWork& finish);
  [[nodiscard]] Bands<T>& bands();

  /// What a direct sum of the pair would take.
  [[nodiscard]] double direct_seconds() const;

  [[nodiscard]] bool is_wanted(std::int64_t leaf, int part) const {
    return volume(wanted_[leaf][part].extent) > 0;
  }
  void store(std::int64_t leaf, int part) const;
  [[nodiscard]] std::int64_t bytes() const;

 private:
  /// What all the kernels of a bank share.
  struct Bank {
    PairBlock<T> samples;
    PairBlock<T> transformed;
    std::optional<T> ceiling = {};  ///< Of the samples that are transformed, if any are.
    std::vector<std::array<Levels, 2>> leaf_levels = {};
  };

  [[nodiscard]] const floating::BlockLayout& layout() const { return block_.layout(); }
  [[nodiscard]] Levels read(std::int64_t leaf, int part) const;
  void load();
  void measure(const Levels& levels);
  [[nodiscard]] BrightSamples<T>& bright();
  [[nodiscard]] bool set_infinities_aside();
  [[nodiscard]] bool set_aside_from(T least, double& seconds_left);
  [[nodiscard]] bool transform(Verdict verdict, const LeafWork& finish);
  void prepare(const PairBlock<T>& block, std::int64_t leaf, int part, T scale) const;
  [[nodiscard]] const PairBlock<T>& transformed_samples(T scale);
  void complete(std::int64_t leaf, int part, const LeafWork& finish);

  const PairPlan<T>& plan_;
  Pair pair_;
  const PairKernel<T>* kernel_ = nullptr;
  std::int64_t serial_ = 0;  ///< Of that kernel, which may be gone by the next start.
  PairBlock<T> block_;
  std::optional<Bank> bank_;
  std::array<Levels, 2> loaded_;  ///< Of each block.
  T ceiling_ = 0;                 ///< Samples from here up are set aside.
  Levels levels_;                 ///< Of the others.
  double floor_ = 0;              ///< Their noise floor, over their peak.
  std::vector<std::array<Levels, 2>> leaf_levels_;
  std::vector<std::array<Box, 2>> wanted_;  ///< The outputs in each leaf, counted from the block's first.
  SignCheck<T> signs_;

  // These take their memory when hard data first needs them.
  std::optional<BrightSamples<T>> bright_;
  std::optional<Bands<T>> bands_;
  std::array<WindowPeaks<T>, 2> peaks_;
  std::optional<Rank> rank_of_nan_;  ///< In the peaks, once they are found.
};

}  // namespace faltung::convolution::cpu
