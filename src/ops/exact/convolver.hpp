#pragma once

#include <optional>

#include "memory/fill.hpp"
#include "ops/exact/range.hpp"
#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "plan/plan.hpp"

namespace faltung::exact {

/// Exact convolutions of operands of given shapes and types. The work that a sum needs depends on how large
/// the values are, so it scans them unless a modulus bounds them or their whole type costs nothing more. It
/// builds an executor once it knows both ranges, and again when an operand exceeds what that was built for.
class Convolver final : public Plan::State {
 public:
  /// `a` is a pattern, and `stream` only tells its device.
  Convolver(Reduction reduction, const ConstView& a, const ExactOptions& options, Stream stream = {});

  /// Takes the first `b` on the queue for planning, and waits.
  void start_with(const ConstView& b);
  void replace(const ConstView& b, Stream stream);
  /// With the `b` last taken, or else with one that serves this run alone and so needs no copy.
  void run(const ConstView& a, const ConstView* b, const View& out, Stream stream);

  [[nodiscard]] std::int64_t scratch_bytes() const override;
  [[nodiscard]] std::string describe_problem() const override;

 private:
  void require_b(const ConstView& b) const;
  void take(const ConstView& b, Stream stream);
  void keep(const ConstView& b, Stream stream);
  void convolve(Stage::Call& call, const ConstView& a, const View& out);

  [[nodiscard]] Problem widened(Problem problem) const;
  [[nodiscard]] bool serves(const Range& a, const Range& b) const;
  [[nodiscard]] bool serves_any_a() const;
  void guess_plan();
  void build_for(const Problem& problem);

  const Reduction reduction_;
  const std::string method_;
  const Effort effort_;

  Problem problem_;                     ///< With the ranges that `ranking` is for.
  std::unique_ptr<Executor> executor_;  ///< Null until the range of `a` is known.
  Range a_range_;                       ///< Of all that were scanned.
  Range b_range_;
  std::optional<ConstView> b_;  ///< Dense, for the next executor.

  std::optional<Scanner> scanner_;
  WorkingCopy b_copy_;
  std::optional<Eraser> eraser_;  ///< In the place of an executor, for an empty operand.
};

}  // namespace faltung::exact
