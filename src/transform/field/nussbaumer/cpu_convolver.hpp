#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/cpu/schedule.hpp"
#include "runtime/cpu/scratch.hpp"
#include "transform/field/nussbaumer/cpu_steps.hpp"

namespace faltung::field::nussbaumer {

/// Cyclic convolutions of lines of 2^bits residues, with a held line for each of some moduli.
///
/// The polynomials form a grid. Threads share its columns for the first levels of the transform, and then its
/// rows for the remaining levels, the products and the way back.
class CpuConvolver {
 public:
  CpuConvolver(int bits, std::span<const std::uint64_t> moduli);

  void hold(std::size_t channel, const std::uint32_t* line);
  /// Replaces the line.
  void convolve(std::size_t channel, std::uint32_t* line);

  [[nodiscard]] std::int64_t scratch_bytes() const;

  /// Of one `hold` and one `convolve`.
  [[nodiscard]] static double seconds(int bits, int cores);

 private:
  struct Grid {
    explicit Grid(int bits);

    Split split;
    int row_bits;  ///< Of the polynomials in a row.
    std::int64_t width;
    std::int64_t height;
    Schedule columns;
    Schedule rows;
    Schedule products;
  };

  /// The held spectrum of a channel, or after the last the one to work in.
  [[nodiscard]] Polynomials spectrum(std::size_t index) const;
  [[nodiscard]] Polynomials row_of(const Polynomials& spectrum, std::int64_t row) const;
  [[nodiscard]] std::int64_t root_of(std::int64_t row) const;
  [[nodiscard]] std::uint32_t* scratch_of(int worker) const;

  void transform_columns(const std::uint32_t* line, const Polynomials& spectrum, OddModulus modulus) const;
  void overlap(const Polynomials& spectrum, std::uint32_t* line, OddModulus modulus) const;

  Grid grid_;
  std::vector<OddModulus> moduli_;
  std::int64_t pitch_;
  std::int64_t spectra_bytes_;
  std::shared_ptr<void> spectra_;
  std::int64_t worker_words_;
  Scratch<std::uint32_t> scratch_;
};

}  // namespace faltung::field::nussbaumer
