#pragma once

#include <optional>
#include <vector>

#include "ops/convolve/cpu/direct_sum.hpp"
#include "ops/convolve/factors.hpp"

namespace faltung::convolution::cpu {

/// Sums the windows that lie inside a dense block: directly, or by one pass for each of the kernel's factors.
/// It serves one thread.
template <class T>
class LocalFilter {
 public:
  /// No call will want more than `most_outputs`.
  LocalFilter(const Triple& kernel, bool is_separable, const Triple& most_outputs);

  /// Without `factors` it sums directly.
  void set_taps(Taps taps, std::optional<Factors> factors);

  /// `samples`, `sums` and `spare` all have `shape`. Only the first is left as it was.
  void run(T* samples, T* sums, T* spare, const Triple& shape, const Triple& outputs) const;

  [[nodiscard]] double output_seconds() const { return output_seconds_; }
  [[nodiscard]] std::int64_t bytes() const;

 private:
  struct Pass {
    Triple kernel;
    DirectSum<T> sum;
    Scratch<T> scratch;
    std::vector<T> taps;
  };

  void make_passes();
  void add_pass(const Triple& kernel, Triple& extent);

  Triple kernel_;
  Triple most_outputs_;
  bool is_separable_;
  std::vector<Pass> passes_;
  double output_seconds_ = 0;
};

}  // namespace faltung::convolution::cpu
