#pragma once

#include "convolve/reduction.hpp"
#include "convolve/solver.hpp"
#include "runtime/accelerator.hpp"

namespace faltung {

/// One direction of a plan: the planner's choice for a reduction, built, with the transfers around it.
class Pipeline {
 public:
  /// The caller's views lie on `home`, which is the CPU unless it is `device`.
  Pipeline(Reduction reduction, const Device& home, const Device& device, std::string_view method,
           Effort effort);

  /// The views have passed `require_views`.
  void run(const ConstView& image, const View& out, Stream stream);

  [[nodiscard]] const Reduction& reduction() const { return reduction_; }
  [[nodiscard]] const std::vector<Candidate>& ranking() const { return ranking_; }
  [[nodiscard]] std::int64_t scratch_bytes() const { return executor_ ? executor_->scratch_bytes() : 0; }

 private:
  void run_on_device(const ConstView& image, const View& out, Stream stream) const;

  Reduction reduction_;
  const Device& home_;
  const Device& device_;
  std::vector<Candidate> ranking_;
  std::unique_ptr<Executor> executor_;  ///< Null for an empty image.
  Buffer staged_input_;
  Buffer staged_output_;
};

/// Refuses views that are not of the reduction's shapes and types, not on `home`, or overlapping.
void require_views(const Reduction& reduction, const Device& home, const ConstView& image, const View& out);

}  // namespace faltung
