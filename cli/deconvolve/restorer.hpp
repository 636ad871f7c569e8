#pragma once

#include <mutex>

#include "deconvolve/task.hpp"
#include "files/operation.hpp"
#include "ops/deconvolve/streamed_plan.hpp"

namespace faltung::cli {

using Reports = std::vector<DeconvolutionReport>;

/// Runs one command's deconvolutions, one at a time. It keeps the last plan for like images, and no more,
/// since a plan may fill the device.
class Restorer {
 public:
  using Work = std::function<void(deconvolution::StreamedPlan& plan)>;

  Restorer(std::string psf_name, bool explains) : psf_name_(std::move(psf_name)), explains_(explains) {}

  /// Plans ahead, unless the last plan may still be wanted.
  void prepare(const Task& task, const Job& job);

  /// Calls `work` with the task's plan, and returns what that then reports. `deed` is for --explain.
  Reports run(const Task& task, const Job& job, std::string_view deed, const Work& work);

  /// Frees the plan's memory.
  void release();

 private:
  void plan_for(const Task& task, const Job& job);
  void explain_plan() const;

  std::string psf_name_;
  bool explains_;
  std::mutex turn_;  ///< Guards what follows.
  std::optional<Task> task_;
  std::optional<deconvolution::StreamedPlan> plan_;
  std::function<void(double)> show_progress_;
};

}  // namespace faltung::cli
