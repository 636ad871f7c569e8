#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "ops/convolve/cpu/pair_plan.hpp"
#include "ops/convolve/tap_stack.hpp"

namespace faltung::convolution::cpu {

/// The samples and taps whose products make a sum. A part of a complex sum has two such.
struct Window {
  const Item& item;
  Taps taps;
  double sign = 1;
};

/// Spares dense data the flushing of its few sums under the noise floor. Where a window's products have both
/// signs, as one row usually shows, no rule speaks of the sign and the sum stays. Otherwise it is
/// summed directly.
template <class T>
class SignCheck {
 public:
  explicit SignCheck(const PairPlan<T>& plan) : plan_(plan) {}

  /// An interruption may leave some noted.
  void forget() { found_.clear(); }

  /// Grants time for the leaves of a new pair.
  void start(double seconds) { seconds_left_ = seconds; }

  /// Notes the sums under `floor` in a leaf's first `extent`. Returns false, and notes none, if the time is
  /// up or they are too many for what is left.
  [[nodiscard]] bool find(const T* sums, const Triple& extent, T floor);

  /// Settles those that were noted. The leaf starts at output `origin`.
  void settle(T* sums, std::initializer_list<Window> windows, const Triple& origin);

 private:
  struct Sums {
    long double positive = 0;
    long double negative = 0;
  };

  /// Returns true, and stops, once the sums have both signs.
  bool add_up(Sums& sums, const Window& window, const Triple& output);

  const PairPlan<T>& plan_;
  double seconds_left_ = 0;
  std::vector<std::int64_t> found_;
  std::vector<T> row_;
};

}  // namespace faltung::convolution::cpu
