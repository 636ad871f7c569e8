#include "ntt/cpu/combination.hpp"

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ntt/cpu/combination.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ntt/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::ntt::HWY_NAMESPACE {

void combine_lines(std::uint32_t modulus, std::uint32_t constant, std::span<const Factor> factors,
                   const std::uint32_t* const* lines, std::int64_t count, std::uint32_t* out) {
  constexpr std::int64_t lanes = hn::MaxLanes(WordTag());
  const WordLanes field(modulus);
  std::int64_t at = 0;
  for (; at + 2 * lanes <= count; at += 2 * lanes) {
    Words first = hn::Set(WordTag(), constant);
    Words second = first;
    for (std::size_t j = 0; j < factors.size(); ++j) {
      const auto factor = WordLanes::broadcast(factors[j]);
      first = field.plus(first, field.times(hn::LoadU(WordTag(), lines[j] + at), factor));
      second = field.plus(second, field.times(hn::LoadU(WordTag(), lines[j] + at + lanes), factor));
    }
    hn::StoreU(first, WordTag(), out + at);
    hn::StoreU(second, WordTag(), out + at + lanes);
  }
  for (; at < count; ++at) {
    std::uint64_t sum = constant;
    for (std::size_t j = 0; j < factors.size(); ++j)
      sum = Ring{modulus}.add(sum, factors[j].times(lines[j][at], modulus));
    out[at] = static_cast<std::uint32_t>(sum);
  }
}

}  // namespace faltung::ntt::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::ntt {

HWY_EXPORT(combine_lines);

void combine(std::uint32_t modulus, std::uint32_t constant, std::span<const Factor> factors,
             const std::uint32_t* const* lines, std::int64_t count, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(combine_lines)(modulus, constant, factors, lines, count, out);
}

}  // namespace faltung::ntt
#endif
