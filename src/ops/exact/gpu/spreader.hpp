#pragma once

#include <span>

#include "ops/exact/problem.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::exact::gpu {

/// Turns operands into lines of residues, for some moduli of one width; see kernels/exact/spread.cl. Each
/// line is `odd` rows of `row_length`, a power of two, after Winograd's DFT across them. So the moduli must
/// be primes with such roots unless `odd` is 1.
class Spreader {
 public:
  Spreader(const Problem& problem, std::int64_t odd, std::int64_t row_length,
           std::span<const std::uint64_t> moduli, const Accelerator& device);

  void spread_a(const Address& terms, const Address& lines, Stream stream) const {
    launch(problem_.a, terms, lines, false, stream);
  }
  void spread_b(const Address& terms, const Address& lines, Stream stream) const {
    launch(problem_.b, terms, lines, false, stream);
  }

  /// Undoes the DFT across the rows, and puts the terms in order.
  void restore_rows(const Address& lines, Stream stream) const {
    if (odd_ > 1) launch(problem_.a, {}, lines, true, stream);
  }

  /// For both operands and the way back, with `words` uint32 of residues in all.
  [[nodiscard]] static double seconds(std::int64_t odd, std::int64_t words, const Device& device);

 private:
  /// The lines start their buffer.
  void launch(const Operand& operand, const Address& terms, const Address& lines, bool is_inverse,
              Stream stream) const;

  Problem problem_;
  std::int64_t odd_;
  std::int64_t row_length_;
  std::uint32_t count_;
  std::uint32_t row_inverse_;
  std::int64_t threads_;
  std::unique_ptr<Kernel> kernel_;
  Buffer channels_;
};

}  // namespace faltung::exact::gpu
