#include "ops/masks/cpu/word_loops.hpp"

#include "core/element_traits.hpp"
#include "memory/cpu/element.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/masks/cpu/word_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::masks::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Asks for the 64 values that lie a page ahead, where the processor's own prefetcher does not look.
template <class T>
HWY_INLINE void prefetch_word(const T* values) {
  FALTUNG_UNROLL for (std::size_t line = 0; line < sizeof(T); ++line)
      __builtin_prefetch(reinterpret_cast<const std::byte*>(values) + 4096 + 64 * line, 0, 2);
}

/// Bit i is whether `test` holds for `values[i]`. It takes the address of a vector.
template <class T, class Test>
HWY_INLINE std::uint64_t word_of(const T* values, const Test& test) {
  const hn::ScalableTag<T> d;
  constexpr std::size_t lanes = hn::MaxLanes(d);
  std::uint64_t word = 0;
  FALTUNG_UNROLL for (std::size_t first = 0; first < 64; first += lanes) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, test(values + first), reinterpret_cast<std::uint8_t*>(&bits));
    word |= bits << first;
  }
  return word;
}

template <class T>
bool truth_of_integers(const T* values, const Rules& rules, std::int64_t words, BitBlock& block) {
  const hn::ScalableTag<T> d;
  const auto least = hn::Set(d, converted<T>(rules.least));
  const bool can_be_reached = std::cmp_less_equal(rules.least, std::numeric_limits<T>::max());
  const auto ignore = static_cast<T>(rules.ignore.value_or(0));
  const bool can_be_ignored = static_cast<std::int64_t>(ignore) == rules.ignore;
  std::uint64_t stray = 0;
  for (std::int64_t word = 0; word < words; ++word, values += 64) {
    prefetch_word(values);
    std::uint64_t unset = rules.is_thresholded && !can_be_reached ? ~std::uint64_t{0} : 0;
    if (rules.is_thresholded)
      unset |= word_of(values, [&](const T* at) { return hn::Lt(hn::LoadU(d, at), least); });
    if (!rules.is_thresholded || rules.spares_background)
      unset |= word_of(values, [&](const T* at) { return hn::Eq(hn::LoadU(d, at), hn::Zero(d)); });
    block.set[word] = ~unset;
    if (can_be_ignored)
      block.ignored[word] =
          word_of(values, [&](const T* at) { return hn::Eq(hn::LoadU(d, at), hn::Set(d, ignore)); });
    if (rules.is_zero_or_one) {
      stray |= ~(unset | block.ignored[word] |
                 word_of(values, [&](const T* at) { return hn::Eq(hn::LoadU(d, at), hn::Set(d, T{1})); }));
    }
  }
  return stray != 0;
}

template <class T>
bool truth_of_floats(const T* values, const Rules& rules, std::int64_t words, BitBlock& block) {
  const hn::ScalableTag<T> d;
  const auto tolerance = hn::Set(d, T{label_tolerance});
  const auto ignore = static_cast<T>(rules.ignore.value_or(0));
  const bool can_be_ignored = converted<std::int64_t>(ignore) == rules.ignore;
  const auto is_near = [&](const T* at, auto whole) {
    return hn::Le(hn::Abs(hn::Sub(hn::LoadU(d, at), whole)), tolerance);
  };
  std::uint64_t sound = ~std::uint64_t{0};
  for (std::int64_t word = 0; word < words; ++word, values += 64) {
    if (can_be_ignored)
      block.ignored[word] = word_of(values, [&](const T* at) { return is_near(at, hn::Set(d, ignore)); });
    const auto zeros = [&] { return word_of(values, [&](const T* at) { return is_near(at, hn::Zero(d)); }); };
    if (rules.is_thresholded) {
      const auto threshold = hn::Set(d, static_cast<T>(rules.threshold));
      block.set[word] = word_of(values, [&](const T* at) { return hn::Ge(hn::LoadU(d, at), threshold); });
      sound &= word_of(values, [&](const T* at) { return hn::Eq(hn::LoadU(d, at), hn::LoadU(d, at)); });
      if (rules.spares_background) block.set[word] &= ~zeros();
    } else if (rules.is_zero_or_one) {
      block.set[word] = word_of(values, [&](const T* at) { return is_near(at, hn::Set(d, T{1})); });
      sound &= block.set[word] | block.ignored[word] | zeros();
    } else {
      block.set[word] = ~zeros();
      sound &= word_of(values, [&](const T* at) {
        const auto rounded = hn::Round(hn::LoadU(d, at));
        return hn::And(is_near(at, rounded), hn::Lt(hn::Abs(rounded), hn::Set(d, T{0x1p63F})));
      });
    }
  }
  return ~sound != 0;
}

}  // namespace

bool truth_of_vectors(const std::byte* values, ElementType type, const Rules& rules, std::int64_t words,
                      BitBlock& block) {
  return with_element(type == ElementType::boolean ? ElementType::uint8 : type, [&]<class T>(T) {
    const auto* const typed = reinterpret_cast<const T*>(values);
    if constexpr (std::is_integral_v<T>) return truth_of_integers(typed, rules, words, block);
    if constexpr (std::is_floating_point_v<T>) return truth_of_floats(typed, rules, words, block);
    return true;
  });
}

void changes_of_vectors(const std::byte* first, const std::byte* second, std::int64_t size,
                        std::int64_t words, std::uint64_t* changes) {
  with_element(unsigned_of_size(size), [=]<class T>(T) {
    if constexpr (std::is_unsigned_v<T>) {
      const hn::ScalableTag<T> d;
      const auto repeats = [&](const T* at) { return hn::Eq(hn::LoadU(d, at), hn::LoadU(d, at - 1)); };
      const auto* a = reinterpret_cast<const T*>(first);
      const auto* b = reinterpret_cast<const T*>(second);
      for (std::int64_t word = 0; word < words; ++word, a += 64, b += 64) {
        prefetch_word(a);
        prefetch_word(b);
        changes[word] |=
            ~word_of(a, [&](const T* at) { return hn::And(repeats(at), repeats(b + (at - a))); });
      }
    }
  });
}

// These two are compiled for each target because the baseline has no instructions that count bits.

std::size_t list_places(std::span<const std::uint64_t> words, std::int32_t first, std::int32_t* places) {
  std::size_t count = 0;
  for (std::uint64_t bits : words) {
    const std::size_t end = count + __builtin_popcountll(bits);
    // Eight at a time, wanted or not, since the end of a short loop is always mispredicted.
    for (; count < end; count += 8) {
      FALTUNG_UNROLL for (std::size_t next = 0; next < 8; ++next) {
        places[count + next] = first + __builtin_ctzll(bits | std::uint64_t{1} << 63);
        bits &= bits - 1;
      }
    }
    count = end;
    first += 64;
  }
  return count;
}

void count_bits(const BitBlock& predicted, const BitBlock& actual, std::int64_t words,
                std::array<std::int64_t, 4>& totals) {
  std::array<std::int64_t, 4> sums{};
  for (std::int64_t word = 0; word < words; ++word) {
    const std::uint64_t kept = ~actual.ignored[word];
    sums[0] += __builtin_popcountll(predicted.set[word] & actual.set[word] & kept);
    sums[1] += __builtin_popcountll(predicted.set[word] & kept);
    sums[2] += __builtin_popcountll(actual.set[word] & kept);
    sums[3] += __builtin_popcountll(~kept);
  }
  totals = sums;
}

}  // namespace faltung::masks::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::masks::cpu {

HWY_EXPORT(truth_of_vectors);
HWY_EXPORT(changes_of_vectors);
HWY_EXPORT(list_places);
HWY_EXPORT(count_bits);

std::size_t list_bits(std::span<const std::uint64_t> words, std::int32_t first, std::int32_t* places) {
  return HWY_DYNAMIC_DISPATCH(list_places)(words, first, places);
}

bool truth_of_words(const std::byte* values, ElementType type, const Rules& rules, std::int64_t words,
                    BitBlock& block) {
  return HWY_DYNAMIC_DISPATCH(truth_of_vectors)(values, type, rules, words, block);
}

void changes_of_words(const std::byte* first, const std::byte* second, std::int64_t size, std::int64_t words,
                      std::uint64_t* changes) {
  HWY_DYNAMIC_DISPATCH(changes_of_vectors)(first, second, size, words, changes);
}

std::array<std::int64_t, 4> count_words(const BitBlock& predicted, const BitBlock& actual,
                                        std::int64_t words) {
  std::array<std::int64_t, 4> sums{};
  HWY_DYNAMIC_DISPATCH(count_bits)(predicted, actual, words, sums);
  return sums;
}

}  // namespace faltung::masks::cpu
#endif
