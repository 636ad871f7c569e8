#include "ops/convolve/cpu/pair_kernel.hpp"

#include <type_traits>

namespace faltung::convolution::cpu {
namespace {

/// Weighing the probes spares a look at the sums, but takes longer for a tap than that does for 16 sums.
bool is_worth_weighing(const Problem& problem) {
  return 16 * volume(problem.kernel) < problem.batch / problem.kernels * volume(problem.output);
}

}  // namespace

template <class T>
PairKernel<T>::PairKernel(const PairPlan<T>& plan, const OrientedKernel<T>& kernel,
                          const Scratch<T>& spectrum)
    : oriented(kernel),
      filter(plan.problem, kernel.taps, plan.transform, spectrum),
      judge(plan.problem, is_worth_weighing(plan.problem) ? kernel.taps : Taps{}),
      flush_allowance(filter.noise().flush_tolerance * filter.noise().flush_tolerance /
                      plan.blocks_over_a_sample),
      plan_(plan) {}

template <class T>
const BlockFilter<double>& PairKernel<T>::wide_filter() const {
  if constexpr (std::is_same_v<T, double>) {
    return filter;
  } else {
    std::call_once(has_wide_, [this] {
      const floating::BlockTransform<double>& transform = plan_.wide_transform();
      wide_.emplace(plan_.problem, oriented.taps, transform, Scratch<double>(transform.layout().elements()));
    });
    return *wide_;
  }
}

template class PairKernel<float>;
template class PairKernel<double>;

}  // namespace faltung::convolution::cpu
