#pragma once

#include <memory>

#include "ops/mersenne/prove/monitor.hpp"
#include "ops/mersenne/prove/tester.hpp"
#include "ops/mersenne/square/engine.hpp"

namespace faltung::mersenne {

/// A test's engine: chosen when first needed, fed in batches of a fraction of a second, and replaced when
/// it keeps failing. Whatever reports progress may throw `Stopped`.
class Machine {
 public:
  Machine(std::int64_t exponent, Safety safety, const Options& options, const Setting& setting,
          Monitor& monitor);

  /// How much work the choice of device and effort is for.
  void expect(std::int64_t squarings) { squarings_ = squarings; }

  [[nodiscard]] Engine& engine();
  /// Null until there is an engine.
  [[nodiscard]] const Device* device() const { return engine_ ? device_ : nullptr; }
  [[nodiscard]] const Candidate& choice() const { return choice_; }
  [[nodiscard]] double seconds_per_step() const { return seconds_per_step_; }

  /// The steps that the present batch still takes, at least 1.
  [[nodiscard]] std::int64_t room() const { return batch_ - queued_; }
  /// Counts steps that were queued. At a batch's end it waits for them, reports, and returns true.
  bool spend(std::int64_t steps);

  void square(Register target, std::int64_t times);
  /// `target` becomes `base` to a positive power. The registers differ.
  void raise(Register target, Register base, const mpz_class& power);

  void count_pass() { faults_in_a_row_ = 0; }
  /// Takes a safer engine after a second fault in a row, and gives up after a fourth. All registers are lost.
  void count_fault();
  void move_to_safer_length();

 private:
  void build_engine();
  void build_first_of(const std::vector<Candidate>& ranking);
  [[nodiscard]] std::int64_t batch_within(std::int64_t most) const;

  Problem problem_;
  std::string method_;
  const Options& options_;
  const Setting& setting_;
  Monitor& monitor_;
  std::int64_t squarings_ = 0;
  const Device* device_ = nullptr;
  Candidate choice_;
  std::unique_ptr<Engine> engine_;
  int faults_in_a_row_ = 0;

  double seconds_per_step_ = 1;
  std::int64_t batch_ = 1;
  std::int64_t queued_ = 0;
  bool is_warm_ = false;
  Stopwatch batch_time_;
};

}  // namespace faltung::mersenne
