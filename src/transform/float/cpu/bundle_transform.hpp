#pragma once

#include <cstdint>
#include <vector>

#include "transform/float/cpu/bundle_passes.hpp"
#include "transform/float/cpu/lines.hpp"

namespace faltung::floating {

/// The radices of the passes over a bundle, outermost first. The last exceeds `largest_radix` if the length
/// has such a prime factor.
[[nodiscard]] std::vector<int> bundle_radices(std::int64_t length);

/// The unscaled transform of the lines of a bundle, in place. Lanes never mix.
template <class T>
class BundleTransform {
 public:
  explicit BundleTransform(const LineProblem& problem);

  [[nodiscard]] const BundleCode<T>& code() const { return code_; }
  [[nodiscard]] std::int64_t slots() const { return problem_.complex_length() + 1; }
  [[nodiscard]] std::int64_t bytes() const;

  /// The vectors from one real number of the input to the next.
  [[nodiscard]] std::int64_t input_spacing() const {
    return problem_.reads_reals() && !problem_.is_packed() ? 2 : 1;
  }

  /// The vector in which each real number of the result is left.
  [[nodiscard]] const std::int32_t* places() const { return places_.data(); }

  void run(T* bundle) const;

 private:
  void place_complex(const std::vector<std::int32_t>& slot_of);
  void place_odd_real(const std::vector<std::int32_t>& slot_of);
  [[nodiscard]] bool is_computed(std::int64_t frequency) const;

  void run_packed(T* bundle) const;
  void run_odd_real(T* bundle) const;
  void descend(std::size_t first_pass, T* data, std::int64_t blocks) const;

  LineProblem problem_;
  BundleCode<T> code_;
  std::vector<BundlePass<T>> passes_;
  std::vector<std::int32_t> places_;
  std::vector<T> packing_;
  std::vector<std::int32_t> amended_slots_;  ///< Those that need work after the passes over odd real lines.
};

}  // namespace faltung::floating
