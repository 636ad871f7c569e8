#pragma once

#include "ops/mersenne/prove/checkpoint.hpp"
#include "ops/mersenne/prove/machine.hpp"
#include "ops/mersenne/prove/monitor.hpp"
#include "ops/mersenne/prove/store.hpp"
#include "ops/mersenne/square/modulus.hpp"

namespace faltung::mersenne {

/// Holds the residue that is being squared.
constexpr Register running = 0;

/// What one call of a test works with. Outside the testing stage it saves nothing but the ending.
class Session {
 public:
  Session(Test test, std::int64_t exponent, Safety safety, const Options& options, const Setting& setting);

  /// Starts at `first`, or from a checkpoint that is not past `end`.
  void resume(const mpz_class& first, std::int64_t end);

  [[nodiscard]] mpz_class unshifted(const State& state) const;

  /// The iteration up to which the device may be fed.
  [[nodiscard]] std::int64_t next_pause(std::int64_t iteration);
  /// After `steps` were queued. Returns whether it is time to save.
  bool arrive(std::int64_t iteration, std::int64_t steps);

  void save();
  void count_pass();
  /// Drops what is pending, and saves. It throws if faults keep coming.
  void roll_back(Chain& chain, std::string_view check, std::int64_t iteration);
  /// The same for work outside a chain.
  void count_fault(std::string_view what);

  /// Stamps the record as finished, and waits until it is on disk.
  void finish();
  /// All that the record tells of the result.
  [[nodiscard]] Result result();

  const Options& options;
  const Setting& setting;
  const Modulus modulus;
  Monitor monitor;
  Machine machine;
  Store store;
  Checkpoint record;

 private:
  [[nodiscard]] bool is_testing() { return monitor.progress().stage == Stage::testing; }
  void show(std::int64_t iteration, const mpz_class& residue);
  void write_record();

  Stopwatch since_save_;
  std::int64_t next_shown_ = 0;
};

}  // namespace faltung::mersenne
