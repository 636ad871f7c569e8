#include "transform/field/cpu/combination.hpp"

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/field/cpu/combination.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/field/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {

void combine_lines(std::uint32_t modulus, std::uint32_t constant, std::span<const Factor> factors,
                   const std::uint32_t* const* lines, std::int64_t count, std::uint32_t* out) {
  constexpr std::int64_t lanes = hn::MaxLanes(WideTag());
  const WideLanes field(modulus);
  std::int64_t at = 0;
  for (; at + 2 * lanes <= count; at += 2 * lanes) {
    auto first = hn::Set(WideTag(), constant);
    auto second = first;
    for (std::size_t j = 0; j < factors.size(); ++j) {
      const auto factor = WideLanes::broadcast(factors[j]);
      first = field.plus(first, field.times(hn::LoadU(WideTag(), lines[j] + at), factor));
      second = field.plus(second, field.times(hn::LoadU(WideTag(), lines[j] + at + lanes), factor));
    }
    hn::StoreU(first, WideTag(), out + at);
    hn::StoreU(second, WideTag(), out + at + lanes);
  }
  for (; at < count; ++at) {
    std::uint64_t sum = constant;
    for (std::size_t j = 0; j < factors.size(); ++j)
      sum = Ring{modulus}.add(sum, factors[j].times(lines[j][at], modulus));
    out[at] = static_cast<std::uint32_t>(sum);
  }
}

void pair_up_lines(const std::uint32_t* low, const std::uint32_t* high, std::uint32_t radix,
                   std::int64_t count, std::uint64_t* out) {
  constexpr std::int64_t lanes = hn::MaxLanes(LongTag());
  const hn::Rebind<std::uint32_t, LongTag> narrow;
  std::int64_t at = 0;
  for (; at + lanes <= count; at += lanes) {
    const Longs upper = hn::PromoteTo(LongTag(), hn::LoadU(narrow, high + at));
    const Longs product = hn::MulEven(hn::BitCast(WordTag(), upper), hn::Set(WordTag(), radix));
    hn::StoreU(hn::Add(product, hn::PromoteTo(LongTag(), hn::LoadU(narrow, low + at))), LongTag(), out + at);
  }
  for (; at < count; ++at) out[at] = low[at] + std::uint64_t{radix} * high[at];
}

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::field {

HWY_EXPORT(combine_lines);
HWY_EXPORT(pair_up_lines);

void pair_up(const std::uint32_t* low, const std::uint32_t* high, std::uint32_t radix, std::int64_t count,
             std::uint64_t* out) {
  HWY_DYNAMIC_DISPATCH(pair_up_lines)(low, high, radix, count, out);
}

void combine(std::uint32_t modulus, std::uint32_t constant, std::span<const Factor> factors,
             const std::uint32_t* const* lines, std::int64_t count, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(combine_lines)(modulus, constant, factors, lines, count, out);
}

}  // namespace faltung::field
#endif
