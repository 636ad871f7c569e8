#pragma once

#include <functional>
#include <memory>

#include "faltung/mersenne.hpp"
#include "ops/mersenne/prove/folder.hpp"
#include "ops/mersenne/square/engine.hpp"

namespace faltung::mersenne {

/// Whether a PRP test makes a proof when no power is named.
enum class Proving { if_begun, always, never };

/// What the library's own callers may add to the options.
struct Setting {
  /// The caller's lock on the options' folder. Without it the test takes its own.
  const FolderLock* lock = nullptr;
  /// Sees each engine that is built, and may put another in its place.
  std::function<std::unique_ptr<Engine>(std::unique_ptr<Engine>, const Problem&)> wrap = {};
  /// The iterations between Gerbicz checks, or 0 to go by time.
  std::int64_t check_iterations = 0;
  /// The caller discards a test once its result is handed in, so one that is found finished is no repeat.
  bool discards_finished = false;
  Proving proving = Proving::if_begun;
  /// Makes the test a double check, with this assignment ID or an empty one. A test that has finished for
  /// another purpose is then run anew, with another shift.
  std::optional<std::string> double_check = {};
};

[[nodiscard]] Result run_lucas_lehmer(std::int64_t exponent, const Options& options, const Setting& setting);
[[nodiscard]] Result run_prp(std::int64_t exponent, const PrpOptions& prp_options, const Options& options,
                             const Setting& setting);
[[nodiscard]] Result run_certification(std::int64_t exponent, const std::filesystem::path& start,
                                       std::int64_t squarings, const Options& options,
                                       const Setting& setting);

/// Refuses an exponent that is out of range or composite.
void require_prime_exponent(std::int64_t exponent);

/// Refuses a device, method or length that no exponent could use.
void require_engine_options(const Options& options);

}  // namespace faltung::mersenne
