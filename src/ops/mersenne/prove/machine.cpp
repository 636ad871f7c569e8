#include "ops/mersenne/prove/machine.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/headroom.hpp"
#include "ops/mersenne/square/methods.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung::mersenne {
namespace {

// A GPU idles for some microseconds between batches.
constexpr double batch_seconds = 0.25;

}  // namespace

void require_engine_options(const Options& options) {
  if (options.length < 0 || options.length > largest_length)
    reject("the length is {}; it must be at most {}, or 0 for the fastest", options.length, largest_length);
  planner.require_known(options.method);
  static_cast<void>(place({.exponent = 2}, options.device, "auto", 0));
}

Machine::Machine(std::int64_t exponent, Safety safety, const Options& options, const Setting& setting,
                 Monitor& monitor)
    : problem_{exponent, safety},
      method_(options.method),
      options_(options),
      setting_(setting),
      monitor_(monitor) {
  // Wrong names are refused even where no engine will be needed.
  require_engine_options(options);
  if (options.length > 0) problem_.least_length = problem_.most_length = options.length;
}

Engine& Machine::engine() {
  if (!engine_) build_engine();
  return *engine_;
}

void Machine::build_engine() {
  monitor_.report();
  if (device_ == nullptr) device_ = &place(problem_, options_.device, method_, squarings_);
  const Effort effort = options_.effort.value_or(effort_for(problem_, *device_, method_, squarings_));
  build_first_of([&] {
    Stopwatch since_report;
    const Interruption interruption([&] {
      if (since_report.seconds() < batch_seconds) return;
      monitor_.report();
      since_report.restart();
    });
    return rank(problem_, *device_, method_, effort);
  }());
  // The checks hold up to 24 residues in GMP's integers and its scratch memory.
  require_headroom(3 * problem_.exponent);
  if (setting_.wrap) engine_ = setting_.wrap(std::move(engine_), problem_);
  seconds_per_step_ = std::clamp(choice_.seconds, 1e-8, 1e3);
  batch_ = batch_within(16);
  queued_ = 0;
  is_warm_ = false;
  batch_time_.restart();
}

/// A kernel may turn out to need more than the device has.
void Machine::build_first_of(const std::vector<Candidate>& ranking) {
  constexpr std::size_t most_attempts = 4;
  for (std::size_t index = 0; !engine_; ++index) {
    choice_ = ranking[index];
    try {
      engine_ = planner.build(choice_, problem_, *device_);
    } catch (const Error& error) {
      if (index + 1 == std::min(ranking.size(), most_attempts)) throw;
      monitor_.notice("method {} at length {} cannot run, so the next best is tried: {}", choice_.method,
                      choice_.parameters.at("length"), error.what());
    }
  }
}

std::int64_t Machine::batch_within(std::int64_t most) const {
  const double seconds = std::clamp(options_.checkpoint_seconds, 1e-3, batch_seconds);
  return static_cast<std::int64_t>(std::clamp(seconds / seconds_per_step_, 1.0, static_cast<double>(most)));
}

bool Machine::spend(std::int64_t steps) {
  queued_ += steps;
  if (queued_ < batch_) return false;
  engine_->synchronize();
  // The first batch also pays for memory and for loading kernels.
  if (is_warm_) {
    seconds_per_step_ = std::max(batch_time_.seconds() / static_cast<double>(queued_), 1e-8);
  } else {
    monitor_.restart_clock();
  }
  batch_ = batch_within(is_warm_ ? 8 * batch_ : batch_);
  is_warm_ = true;
  queued_ = 0;
  monitor_.report();
  batch_time_.restart();
  return true;
}

void Machine::square(Register target, std::int64_t times) {
  while (times > 0) {
    const std::int64_t steps = std::min(times, room());
    engine().square(target, steps);
    times -= steps;
    spend(steps);
  }
}

void Machine::raise(Register target, Register base, const mpz_class& power) {
  engine().copy(target, base);
  std::int64_t squarings = 0;
  for (std::size_t bit = mpz_sizeinbase(power.get_mpz_t(), 2) - 1; bit-- > 0;) {
    ++squarings;
    if (mpz_tstbit(power.get_mpz_t(), bit) == 0) continue;
    square(target, std::exchange(squarings, 0));
    engine().multiply(target, base);
    spend(1);
  }
  square(target, squarings);
}

void Machine::count_fault() {
  constexpr int faults_before_moving = 2;
  constexpr int most_faults = 4;
  if (++faults_in_a_row_ == most_faults) {
    fail(
        ErrorKind::device,
        "M{} failed {} checks in a row on {}, at a safe length too; lower the device's clocks or cool it, or "
        "resume on another",
        problem_.exponent, most_faults, device_->info.id);
  }
  if (faults_in_a_row_ == faults_before_moving) move_to_safer_length();
}

void Machine::move_to_safer_length() {
  const std::int64_t length = choice_.parameters.at("length");
  engine_.reset();
  problem_ = {problem_.exponent, Safety::guaranteed, length + 1};
  if (planner.enumerate(problem_, *device_, method_).empty()) method_ = "auto";
  if (!planner.enumerate(problem_, *device_, method_).empty()) {
    monitor_.notice("the fault came back at length {}; moving to a longer, safer one", length);
    return;
  }
  problem_.least_length = 0;
  monitor_.notice("the fault came back at length {}, and there is no longer one; trying a safe one afresh",
                  length);
}

}  // namespace faltung::mersenne
