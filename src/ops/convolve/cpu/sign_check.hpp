#pragma once

#include <cstdint>
#include <vector>

#include "ops/convolve/cpu/pair_plan.hpp"
#include "ops/convolve/tap_stack.hpp"

namespace faltung::convolution::cpu {

/// Spares dense data the flushing of its few sums under the noise floor. Where a window's products have both
/// signs, as one row usually shows, no rule speaks of the sign and the sum stays. Otherwise it is
/// summed directly.
template <class T>
class SignCheck {
 public:
  /// The windows are those of `problem`, which `reader` reads. It is the plan's own unless the data is
  /// complex.
  SignCheck(const PairPlan<T>& plan, const Problem& problem, const BoxReader& reader)
      : plan_(plan), problem_(problem), reader_(reader) {}

  /// An interruption may leave some noted.
  void forget() { found_.clear(); }

  /// Grants time for the leaves of a new pair.
  void start(double seconds) { seconds_left_ = seconds; }

  /// Notes the sums under `floor` in a leaf's first `extent`. Returns false, and notes none, if the time is
  /// up or they are too many for what is left.
  [[nodiscard]] bool find(const T* sums, const Triple& extent, T floor);

  /// Settles those that were noted. The leaf starts at output `origin`.
  void settle(T* sums, const Item& item, Taps taps, const Triple& origin);

 private:
  void settle_one(T& sum, const Item& item, Taps taps, const Triple& output);

  const PairPlan<T>& plan_;
  const Problem& problem_;
  const BoxReader& reader_;
  double seconds_left_ = 0;
  std::vector<std::int64_t> found_;
  std::vector<T> row_;
};

}  // namespace faltung::convolution::cpu
