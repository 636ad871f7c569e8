#pragma once

#include <cstdint>
#include <optional>

#include "transform/float/cpu/bundle_transform.hpp"
#include "transform/float/cpu/line_copies.hpp"
#include "transform/float/cpu/lines.hpp"
#include "transform/float/cpu/worker_memory.hpp"

namespace faltung::floating {

/// One trip through memory: panels of lines are loaded, transformed in cache and stored. A panel is read
/// before it is written, so the output may be the input.
template <class T>
class Sweep {
 public:
  /// If `is_rotated`, frequency k of line j is multiplied by the power j k of the root of unity whose order
  /// is the number of samples in all lines.
  Sweep(const LineProblem& problem, bool is_rotated);

  /// The real numbers that a thread needs to work in.
  [[nodiscard]] std::int64_t panel_size() const { return most_bundles_ * bundle_pitch_; }
  [[nodiscard]] std::int64_t bytes() const;

  /// On this thread.
  void run(const T* input, T* out, const Lines& lines, T* panel) const;

  /// On as many threads as pay for work that takes one of them `seconds`.
  void run(const T* input, T* out, const Lines& lines, WorkerMemory<T>& panels, double seconds) const;

 private:
  /// The lines come in groups, and each group is cut into panels.
  struct Division {
    std::int64_t group;
    std::int64_t width;
    std::int64_t panels_in_group;
    std::int64_t panels;
  };

  [[nodiscard]] Division divide(const Lines& lines) const;
  void run_panel(const T* input, T* out, const Lines& lines, const Division& division, std::int64_t index,
                 T* memory) const;

  LineProblem problem_;
  BundleTransform<T> transform_;
  CopyCode<T> copies_;
  std::optional<Rotation<T>> rotation_;
  std::int64_t lanes_;
  std::int64_t bundle_pitch_;
  std::int64_t most_bundles_;
};

}  // namespace faltung::floating
