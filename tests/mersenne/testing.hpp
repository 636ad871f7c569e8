#pragma once

#include <gmpxx.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ops/mersenne/prove/tester.hpp"
#include "support/assertions.hpp"
#include "support/environment.hpp"

namespace faltung::mersenne {

/// The oracles divide, and share no code with the library.
[[nodiscard]] mpz_class mersenne_number(std::int64_t exponent);
[[nodiscard]] mpz_class squared(mpz_class value, std::int64_t times, std::int64_t exponent,
                                int subtrahend = 0);
[[nodiscard]] std::uint64_t low_bits(const mpz_class& value);
[[nodiscard]] std::string little_endian(const mpz_class& value, std::int64_t exponent);

[[nodiscard]] std::string contents_of(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view contents);
void flip_middle_bit(const std::filesystem::path& file);

/// A broken device. Calls that change or read a register are numbered from 0, across engines.
struct Faults {
  /// Whether a bit flips in what this call writes or returns.
  std::function<bool(std::int64_t call, const Problem&)> strikes = {};
  /// What every `get` returns.
  std::optional<int> constant = {};
  bool skips_squarings = false;
  int alarms = 0;

  std::int64_t calls = 0;
  std::int64_t squarings = 0;
  std::int64_t products = 0;
  std::int64_t transfers = 0;
  Register registers = 0;
  std::vector<Problem> engines = {};

  /// It refers to this object.
  [[nodiscard]] Setting setting(std::int64_t check_iterations = 0);
};

[[nodiscard]] inline Faults fault_at(std::int64_t when) {
  return {[when](std::int64_t call, const Problem&) { return call == when; }};
}

/// Tests on the CPU, with a folder that they may use and the notices kept.
class MersenneFixture : public testing::Test {
 protected:
  MersenneFixture();

  [[nodiscard]] Options stored(std::optional<std::int64_t> iterations = {}) const;
  /// Stops once the stage has come so far.
  [[nodiscard]] Options stopping_at(std::int64_t iteration, Stage stage = Stage::testing) const;
  [[nodiscard]] testing::AssertionResult noticed(std::string_view words) const;
  /// The names in the folder but the lock's, sorted.
  [[nodiscard]] std::vector<std::string> files() const;

  test::PrivateCache cache;
  const std::filesystem::path folder = cache.folder / "work";
  std::vector<std::string> notices;
  Options options;
};

}  // namespace faltung::mersenne
