#pragma once

// What the GPU's transforms share: the operands are spread into lines of residues for a few moduli, those are
// convolved, and the sums are put together again by the Chinese remainder theorem.

#include <memory>
#include <vector>

#include "ops/exact/solver.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::exact::gpu {

/// Cyclic convolutions of lines of residues from 0 up, one line after the other for each of some moduli.
class LineConvolver {
 public:
  virtual ~LineConvolver() = default;

  /// May transform the lines in place. They stay untouched until the next call.
  virtual void hold(const Address& b, Stream stream) = 0;
  /// Replaces the lines of `a`.
  virtual void convolve(const Address& a, const Address& b, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// Odd moduli below 2^31 whose residues are uint32, or 2^61 - 1 alone, whose residues are uint64.
struct Channels {
  std::vector<std::uint64_t> moduli;
  std::unique_ptr<LineConvolver> convolver;
};

/// The moduli are coprime and at most 8, determine the problem with none to spare, and start with 2^61 - 1 if
/// that is one. Each line is `odd` rows of `row_length`, a power of two, after Winograd's DFT across them; so
/// the moduli must be primes with such roots unless `odd` is 1. The convolvers work on each row by itself.
[[nodiscard]] std::unique_ptr<Executor> make_residue_executor(const Problem& problem, std::int64_t odd,
                                                              std::int64_t row_length,
                                                              std::vector<Channels> channels,
                                                              const Accelerator& device);

/// The time that it takes besides its convolvers, for `words` uint32 of residues in all.
[[nodiscard]] double residue_seconds(const Problem& problem, std::int64_t odd, std::int64_t words,
                                     const Device& device);

}  // namespace faltung::exact::gpu
