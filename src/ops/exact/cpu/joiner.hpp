#pragma once

#include <span>

#include "ops/exact/cpu/spreader.hpp"

namespace faltung::exact::cpu {

/// What a tile of a product leaves to be added from a limb upwards.
struct Carry {
  std::int64_t limb = 0;
  std::uint64_t value = 0;
};

/// In any order.
void add_carries(std::span<const Carry> carries, std::uint64_t* limbs);

/// Puts sums together from their residues, by Garner's mixed radices.
class Joiner {
 public:
  static constexpr std::size_t most_moduli = 8;

  /// The moduli determine the problem. They are odd and below 2^31, but the last may be 2^61 - 1.
  Joiner(const Problem& problem, std::vector<std::uint64_t> moduli);

  /// How many outputs lie before a place in the full convolution.
  [[nodiscard]] std::int64_t outputs_before(std::int64_t place) const;

  /// Writes up to a tile of outputs from `first`, which is even for limbs. The lines start at the place
  /// `origin`. False if a sum does not fit.
  [[nodiscard]] bool join(const Lines& lines, std::int64_t origin, std::int64_t first, std::int64_t count,
                          void* out, std::vector<Carry>& carries) const;

 private:
  /// Digits in radices below 2^62: one for each pair of small moduli, and one for 2^61 - 1.
  using Digits = std::array<std::array<std::uint64_t, tile_length + 1>, most_moduli / 2 + 1>;

  template <class T>
  const T* gather(const T* line, std::uint64_t modulus, std::int64_t origin, std::int64_t first,
                  std::int64_t count, T* spare) const;
  void find_digits(const Lines& lines, std::int64_t origin, std::int64_t first, std::int64_t count,
                   Digits& digits) const;
  bool write_integers(const Digits& digits, std::int64_t count, std::int64_t* out) const;
  void write_residues(const Digits& digits, std::int64_t count, std::uint64_t* out) const;
  std::uint64_t write_limbs(const Digits& digits, std::int64_t count, std::uint64_t* out) const;

  Problem problem_;
  Triple full_;
  std::vector<std::uint64_t> moduli_;
  bool is_signed_;  ///< Then the digits are those of the sum plus half the moduli's product, rounded down.
  std::vector<std::uint64_t> radices_;
  /// For each modulus: the factors of the earlier digits and of its own residue, and a constant.
  std::vector<std::vector<field::Factor>> factors_;
  std::vector<std::uint64_t> long_factors_;
  std::vector<std::uint64_t> constants_;
};

}  // namespace faltung::exact::cpu
