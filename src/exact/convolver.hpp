#pragma once

#include <optional>

#include "convert/home.hpp"
#include "exact/range.hpp"
#include "exact/search.hpp"
#include "exact/stage.hpp"

namespace faltung::exact {

/// Exact convolutions of operands of given shapes and types. The work that a sum needs depends on how large
/// the values are, so it scans them unless a modulus bounds them or their whole type costs nothing more. It
/// builds an executor once it knows both ranges, and again when an operand exceeds what that was built for.
class Convolver {
 public:
  /// Reads neither operand. `stream` only tells the device, as for `Home`.
  Convolver(const ConstView& a, const ConstView& b, const ExactOptions& options, Stream stream = {});

  /// Takes the first `b` on the queue for planning, and waits.
  void start_with(const ConstView& b);
  void replace(const ConstView& b, Stream stream);
  /// With the `b` last given.
  void run(const ConstView& a, const View& out, Stream stream);
  /// Spares the copy of `b` that later runs might need.
  void run_once(const ConstView& a, const ConstView& b, const View& out, Stream stream);

  [[nodiscard]] Array make_output() const;
  [[nodiscard]] const Reduction& reduction() const { return reduction_; }
  [[nodiscard]] const Device& device() const { return *choice_.device; }
  [[nodiscard]] const Candidate& chosen() const { return ranking_.front(); }
  [[nodiscard]] std::int64_t scratch_bytes() const;
  [[nodiscard]] std::string explain() const;

 private:
  void require_b(const ConstView& b) const;
  void require_views(const ConstView& a, const View& out) const;
  void take(const ConstView& b, Stream stream);
  void keep(const ConstView& b, Stream stream);
  void convolve(const ConstView& a, const View& out, Stream stream);

  [[nodiscard]] Task widened(Task task) const;
  [[nodiscard]] bool serves(const Range& a, const Range& b) const;
  [[nodiscard]] bool serves_any_a() const;
  void guess_plan();
  void build_for(const Task& task);

  const Reduction reduction_;
  Home home_;
  const DeviceChoice choice_;
  const std::string method_;
  const Effort effort_;

  Task task_;  ///< With the ranges that `ranking_` is for.
  std::vector<Candidate> ranking_;
  std::unique_ptr<Executor> executor_;  ///< Null until the range of `a` is known.
  Range a_range_;                       ///< Of all that were scanned.
  Range b_range_;
  std::optional<ConstView> b_;  ///< Dense, for the next executor.

  Scanner scanner_;
  Stage a_stage_;
  Stage b_stage_;
  Stage out_stage_;
  std::optional<Eraser> eraser_;  ///< In the place of an executor, for an empty operand.
};

}  // namespace faltung::exact
