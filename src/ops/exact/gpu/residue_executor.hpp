#pragma once

// What the GPU's transforms share: the operands are spread into lines of residues for a few moduli, those are
// convolved, and the sums are put together again by the Chinese remainder theorem.

#include <memory>
#include <vector>

#include "ops/exact/solver.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::exact::gpu {

/// Convolves the operands in lines of residues, one line after the other for each of some moduli.
class LineConvolver {
 public:
  virtual ~LineConvolver() = default;

  /// Keeps the second operand's terms in the lines `b`, which stay untouched until the next call.
  virtual void hold(const Address& terms, const Address& b, Stream stream) = 0;
  /// Leaves the sums in the lines `a`, in order and below twice their modulus.
  virtual void convolve(const Address& terms, const Address& a, const Address& b, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// Odd moduli below 2^31 whose residues are uint32, or 2^61 - 1 alone, whose residues are uint64.
struct Channels {
  std::vector<std::uint64_t> moduli;
  std::unique_ptr<LineConvolver> convolver;
};

/// The moduli are coprime and at most 8, determine the problem with none to spare, and start with 2^61 - 1 if
/// that is one.
[[nodiscard]] std::unique_ptr<Executor> make_residue_executor(const Problem& problem,
                                                              std::int64_t line_length,
                                                              std::vector<Channels> channels,
                                                              const Accelerator& device);

/// The time to read the operands and to write the result.
[[nodiscard]] double transfer_seconds(const Problem& problem, const Device& device);

/// The time to put the sums together, from `words` uint32 of residues in all.
[[nodiscard]] double combining_seconds(const Problem& problem, std::int64_t words, const Device& device);

}  // namespace faltung::exact::gpu
