#pragma once

#include <span>

#include "ops/exact/problem.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::exact::gpu {

/// The lines of residues of both operands for some moduli of one width; see kernels/exact/spread.cl.
class Spreader {
 public:
  Spreader(const Problem& problem, std::int64_t odd, std::int64_t row_length,
           std::span<const std::uint64_t> moduli, const Accelerator& device);

  void spread_a(const Address& terms, Stream stream) const { launch(problem_.a, terms, a, false, stream); }
  void spread_b(const Address& terms, Stream stream) const { launch(problem_.b, terms, b, false, stream); }

  /// Undoes the DFT across the rows of `a`, and puts its terms in order.
  void restore_rows(Stream stream) const {
    if (odd_ > 1) launch(problem_.a, {}, a, true, stream);
  }

  Buffer a;
  Buffer b;

 private:
  void launch(const Operand& operand, const Address& terms, const Buffer& lines, bool is_inverse,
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
