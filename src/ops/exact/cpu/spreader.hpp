#pragma once

#include <array>
#include <vector>

#include "ops/exact/problem.hpp"
#include "transform/field/cpu/factor.hpp"

namespace faltung::exact::cpu {

/// One line of residues for each modulus: uint64 for 2^61 - 1, and else uint32.
using Lines = std::vector<void*>;

/// The most terms that are spread or joined at a time, so that they stay in the nearest cache.
constexpr std::int64_t tile_length = 1024;

/// Lays an operand out at the pitches of the full convolution, as residues times a scale for each modulus.
class Spreader {
 public:
  Spreader(const Problem& problem, const Operand& operand, const std::vector<std::uint64_t>& moduli,
           const std::vector<std::uint64_t>& scales);

  /// From the operand's first place to just after its last.
  [[nodiscard]] std::int64_t span() const;

  /// Writes up to a tile from `at` in the lines, with the places from `first`. Those outside the operand are
  /// 0.
  void spread(const void* terms, std::int64_t first, std::int64_t count, const Lines& lines,
              std::int64_t at) const;

 private:
  struct Channel {
    std::uint64_t modulus, scale, constant;
    std::array<field::Factor, 2> factors;
  };

  template <class T>
  void read(const T* terms, std::int64_t first, std::int64_t count, std::uint32_t* low,
            std::uint32_t* high) const;

  Operand operand_;
  Triple full_;
  std::uint64_t modulus_;  ///< 0 unless terms count as their residues.
  std::uint64_t bias_;     ///< Added to each term, so that none is negative.
  bool is_wide_;           ///< Whether they then need two words.
  std::vector<Channel> channels_;
};

}  // namespace faltung::exact::cpu
