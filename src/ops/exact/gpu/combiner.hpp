#pragma once

#include <span>

#include "ops/exact/problem.hpp"
#include "runtime/accelerator.hpp"
#include "transform/field/gpu/field.hpp"

namespace faltung::exact::gpu {

/// Whether the result is a run of one line of residues, as they are.
[[nodiscard]] bool needs_no_combining(const Problem& problem, std::span<const std::uint64_t> moduli);

/// Makes a problem's result from lines of residues; see kernels/exact/combine.cl and carry.cl.
class Combiner {
 public:
  static constexpr std::size_t most_moduli = 8;

  Combiner(const Problem& problem, std::int64_t line_length, std::span<const std::uint64_t> moduli,
           const Accelerator& device);

  /// False if a sum does not fit.
  [[nodiscard]] bool run(const Buffer& narrow, const Buffer& wide, const Address& out, Stream stream) const;

  [[nodiscard]] std::int64_t scratch_bytes() const { return flags_.bytes; }

 private:
  struct Plan {
    std::array<field::Field, most_moduli> fields;
    std::array<std::array<std::uint32_t, most_moduli>, most_moduli> weights;
    std::array<std::array<std::uint32_t, 2>, most_moduli> wide_weights;
    std::array<std::uint64_t, 3> raised_by;
    std::array<std::uint64_t, most_moduli> places;
    std::uint64_t lowering, divisor, reciprocal;
    std::uint32_t shift, moduli, has_wide, is_signed, wrap;
    std::array<std::uint32_t, 3> start, output, full;
    std::uint32_t count, line_length;
  };

  void set_weights(std::span<const std::uint64_t> narrow);
  void set_range(const Problem& problem, std::span<const std::uint64_t> moduli);

  const Accelerator& device_;
  std::int64_t threads_;
  Plan plan_{};
  bool may_overflow_;
  std::unique_ptr<Kernel> combine_;
  std::unique_ptr<Kernel> carry_;  ///< Only for limbs.
  std::int64_t groups_ = 0;
  Buffer flags_;
};

}  // namespace faltung::exact::gpu
