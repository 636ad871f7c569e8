#include <array>

#include "program/rates.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "program/rates_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::bench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <Operation Kind, class Vector>
HWY_INLINE Vector step_of(Vector value, Vector next, Vector first, Vector second, int repeat) {
  if constexpr (Kind == Operation::multiply) {
    return hn::Mul(value, next);
  } else if constexpr (Kind == Operation::add) {
    return hn::Add(value, next);
  } else if constexpr (Kind == Operation::shift) {
    return repeat % 2 == 0 ? hn::Shl(value, first) : hn::Shr(value, second);
  } else {
    return hn::MulAdd(value, first, second);
  }
}

template <Operation Kind, class T>
std::vector<std::uint32_t> sums_of(int rounds, T first, T second) {
  const hn::ScalableTag<T> d;
  const auto firsts = hn::Set(d, first);
  const auto seconds = hn::Set(d, second);
  std::array<hn::Vec<decltype(d)>, rate_chains> values;
  FALTUNG_UNROLL for (int i = 0; i < rate_chains; ++i) values[i] =
      hn::Add(hn::Iota(d, i), hn::Iota(d, i + 3));
  for (int round = 0; round < rounds; ++round) {
    FALTUNG_UNROLL for (int repeat = 0; repeat < rate_repeats; ++repeat) {
      FALTUNG_UNROLL for (int i = 0; i < rate_chains; ++i) {
        values[i] = step_of<Kind>(values[i], values[(i + 1) % rate_chains], firsts, seconds, repeat);
      }
    }
  }
  FALTUNG_UNROLL for (int i = 1; i < rate_chains; ++i) values[0] = hn::Add(values[0], values[i]);
  std::vector<T> sums(hn::Lanes(d));
  hn::StoreU(values[0], d, sums.data());
  return {sums.begin(), sums.end()};
}

}  // namespace

std::vector<std::uint32_t> run_chains(Operation operation, int rounds, std::uint32_t first,
                                      std::uint32_t second) {
  using enum Operation;
  if (operation == multiply) return sums_of<multiply>(rounds, first, second);
  if (operation == add) return sums_of<add>(rounds, first, second);
  if (operation == shift) return sums_of<shift>(rounds, first, second);
  return sums_of<float64_fma, double>(rounds, first, second);
}

}  // namespace faltung::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::bench {

HWY_EXPORT(run_chains);

std::vector<std::uint32_t> run_chains_on_cpu(Operation operation, int rounds, std::uint32_t first,
                                             std::uint32_t second) {
  return HWY_DYNAMIC_DISPATCH(run_chains)(operation, rounds, first, second);
}

}  // namespace faltung::bench
#endif
