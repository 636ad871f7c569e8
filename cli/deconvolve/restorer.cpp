#include "deconvolve/restorer.hpp"

#include <chrono>

#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "printing.hpp"

namespace faltung::cli {

void Restorer::prepare(const Task& task, const Job& job) {
  const std::lock_guard lock(turn_);
  if (!plan_) plan_for(task, job);
}

Reports Restorer::run(const Task& task, const Job& job, std::string_view deed, const Work& work) {
  const std::lock_guard lock(turn_);
  if (!plan_ || !task.has_plan_of(*task_)) plan_for(task, job);
  show_progress_ = job.show_progress;
  const auto start = std::chrono::steady_clock::now();
  work(*plan_);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (explains_) {
    fmt::print("{}: {} on {} in {:.3f} s\n", printable(job.reader.path().native()), deed, plan_->device(),
               time.count());
  }
  return plan_->reports();
}

void Restorer::release() {
  const std::lock_guard lock(turn_);
  plan_.reset();
}

void Restorer::plan_for(const Task& task, const Job& job) {
  plan_.reset();  // Its memory counts against the limit.
  task_ = task;
  DeconvolutionOptions options = task.options;
  options.on_progress = [this](double done) {
    show_progress_(done);
    return true;
  };
  io::naming(fmt::format("{} with {}", job.reader.path().native(), psf_name_),
             [&] { plan_.emplace(pattern_of(task.type, task.shape), task.psf.taps, options); });
  if (explains_) explain_plan();
}

void Restorer::explain_plan() const {
  for (const std::string& note : task_->psf.notes) fmt::print("{}\n", note);
  fmt::print("{}\n", io::trimmed(plan_->explain(), "\n"));
}

}  // namespace faltung::cli
