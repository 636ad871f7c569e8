#pragma once

#include "convolve/gpu/frame.hpp"

namespace faltung {

[[nodiscard]] ProgramSource repair_program(const Problem& problem, const Device& device);

/// Sums again the outputs that exceptional samples reach, leaving NaN out if the problem interpolates,
/// without the host ever learning whether there were any. A kernel that meets one writes the run's stamp to
/// the alarm word, which therefore needs no clearing.
class Repair {
 public:
  Repair(const Problem& problem, Taps taps, const Accelerator& device);

  [[nodiscard]] const Buffer& alarm() const { return alarm_; }
  [[nodiscard]] std::uint32_t next_stamp() { return ++stamp_; }

  /// Queues the repair of the run that has the latest stamp.
  void operator()(const Operands& operands, Stream stream);
  [[nodiscard]] std::int64_t scratch_bytes() const;

 private:
  Buffer alarm_;
  std::uint32_t stamp_ = 0;
  std::int64_t most_groups_;
  std::optional<Geometry> geometry_;  ///< Empty if nothing can be exceptional.
  Buffer taps_;
  RealBytes tap_sum_;
  std::unique_ptr<Kernel> kernel_;
};

}  // namespace faltung
