#include "ops/exact/cpu/spreader.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "memory/cpu/element.hpp"
#include "transform/field/cpu/combination.hpp"

namespace faltung::exact::cpu {
namespace {

template <class T>
std::uint64_t residue_of(T term, std::uint64_t modulus) {
  const auto bits = static_cast<std::uint64_t>(term + std::int64_t{0});
  if constexpr (std::is_signed_v<T>) {
    if (term < 0) return modulus - 1 - ~bits % modulus;
  }
  return bits < modulus ? bits : bits % modulus;
}

}  // namespace

Spreader::Spreader(const Problem& problem, const Operand& operand, const std::vector<std::uint64_t>& moduli,
                   const std::vector<std::uint64_t>& scales)
    : operand_(operand),
      full_(full_extents(problem)),
      modulus_(problem.result == Result::residues ? problem.modulus : 0),
      bias_(operand.may_be_negative ? std::min(operand.largest, std::uint64_t{1} << 63) : 0),
      is_wide_(operand.largest >> (operand.may_be_negative ? 31 : 32) != 0) {
  for (std::size_t k = 0; k < moduli.size(); ++k) {
    const field::Ring ring{moduli[k]};
    channels_.push_back({ring.modulus,
                         scales[k],
                         ring.subtract(0, ring.mul(bias_, scales[k])),
                         {field::Factor::of(scales[k], ring.modulus),
                          field::Factor::of(ring.mul(scales[k], std::uint64_t{1} << 32), ring.modulus)}});
  }
}

std::int64_t Spreader::span() const {
  const auto [depth, height, width] = operand_.extents;
  return ((depth - 1) * full_[1] + height - 1) * full_[2] + width;
}

template <class T>
void Spreader::read(const T* terms, std::int64_t first, std::int64_t count, std::uint32_t* low,
                    std::uint32_t* high) const {
  const auto [depth, height, width] = operand_.extents;
  const std::uint64_t modulus = modulus_;
  const std::uint64_t bias = bias_;
  std::fill_n(low, count, static_cast<std::uint32_t>(bias));
  std::fill_n(high, count, static_cast<std::uint32_t>(bias >> 32));
  const std::int64_t end = std::min(first + count, span());
  for (std::int64_t row = std::max<std::int64_t>(first, 0) / full_[2]; row * full_[2] < end; ++row) {
    if (row % full_[1] >= height) continue;
    const std::int64_t start = row * full_[2];
    const std::int64_t shift = (row / full_[1] * height + row % full_[1]) * width - start;
    for (std::int64_t at = std::max(first, start), stop = std::min(end, start + width); at < stop; ++at) {
      const T term = terms[at + shift];
      const std::uint64_t value = modulus == 0 ? bias + term : residue_of(term, modulus);
      low[at - first] = static_cast<std::uint32_t>(value);
      high[at - first] = static_cast<std::uint32_t>(value >> 32);
    }
  }
}

void Spreader::spread(const void* terms, std::int64_t first, std::int64_t count, const Lines& lines,
                      std::int64_t at) const {
  std::array<std::uint32_t, tile_length> low;
  std::array<std::uint32_t, tile_length> high;
  std::array<const std::uint32_t*, 2> words{low.data(), high.data()};
  const bool is_outside = first + count <= 0 || first >= span();
  if (operand_.type == ElementType::uint32 && modulus_ == 0 && bias_ == 0 && first >= 0 &&
      first + count <= operand_.extents[2]) {
    words[0] = static_cast<const std::uint32_t*>(terms) + first;
  } else if (!is_outside) {
    with_element(operand_.type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>)
        read(static_cast<const T*>(terms), first, count, low.data(), high.data());
    });
  }
  for (std::size_t k = 0; k < channels_.size(); ++k) {
    const Channel channel = channels_[k];
    if (channel.modulus == field::mersenne_61) {
      std::uint64_t* const out = static_cast<std::uint64_t*>(lines[k]) + at;
      if (is_outside) std::fill_n(out, count, 0);
      for (std::int64_t i = 0; i < count && !is_outside; ++i) {
        const std::uint64_t term = words[0][i] | (is_wide_ ? std::uint64_t{high[i]} << 32 : 0);
        const std::uint64_t folded = (term & field::mersenne_61) + (term >> 61);
        out[i] = field::mersenne_residue<61>(field::Uint128{folded} * channel.scale + channel.constant);
      }
    } else if (std::uint32_t* const out = static_cast<std::uint32_t*>(lines[k]) + at; is_outside) {
      std::fill_n(out, count, 0);
    } else {
      field::combine(channel.modulus, channel.constant, std::span(channel.factors).first(is_wide_ ? 2 : 1),
                     words.data(), count, out);
    }
  }
}

}  // namespace faltung::exact::cpu
