#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faltung/effort.hpp"

/// Tests of 2^p - 1, for a prime exponent p up to 2,000,000,000. A failed check rolls back to the last state
/// that passed. A fault that returns moves the test to a safer length, and then is an error of kind `device`.
namespace faltung::mersenne {

enum class Test { lucas_lehmer, prp, certification };

enum class Stage { testing, proving, verifying };

struct Progress {
  Stage stage = Stage::testing;
  /// Both count the steps of this stage.
  std::int64_t iteration = 0;
  std::int64_t total = 0;
  /// The low 64 bits of the test's residue at `res64_iteration`. It is read every few seconds, unchecked.
  std::uint64_t res64 = 0;
  std::int64_t res64_iteration = 0;
  double microseconds_per_iteration = 0;
  double seconds_left = 0;
  std::int64_t checks_passed = 0;
  std::int64_t checks_failed = 0;
};

struct Options {
  /// "auto", "cpu", "cuda[:N]" or "opencl[:N]". "auto" is `FALTUNG_DEVICE` if that is set, and else the
  /// device that finishes first.
  std::string device = "auto";
  /// "auto", "m31-m61", "m61", "float64-m31", "direct" or "gmp".
  std::string method = "auto";
  /// The transform's length in words, or 0 for the fastest.
  std::int64_t length = 0;
  /// Without it the candidates are measured if the run is long enough to repay that.
  std::optional<Effort> effort = {};
  /// Holds checkpoints and proofs, and is created if missing. It serves one test at a time. A test resumes
  /// from it, and a finished one is reported again at once. If it is empty, nothing is stored.
  std::filesystem::path folder = {};
  double checkpoint_seconds = 600;
  /// The first residue is multiplied by 2^shift, so that two runs share no data. It is below the exponent,
  /// and random if absent. A resumed test keeps its own.
  std::optional<std::int64_t> shift = {};
  /// Stops at this iteration, counted from the test's start, and reports only `res64`.
  std::optional<std::int64_t> iterations = {};
  /// Called a few times a second. Returning false saves the state and throws an error of kind `cancelled`.
  /// Both callbacks run on the caller's thread.
  std::function<bool(const Progress&)> on_progress = {};
  /// One line on what was survived: a damaged file, a failed check, a safer length or a weaker proof.
  std::function<void(std::string_view)> on_notice = {};
};

struct Result {
  Test test = Test::lucas_lehmer;
  std::int64_t exponent = 0;
  std::int64_t iteration = 0;
  /// False after a run with `Options::iterations`.
  bool is_finished = false;
  /// Proved by Lucas-Lehmer, or probable by PRP. With known factors it speaks of the cofactor.
  bool is_prime = false;
  std::uint64_t res64 = 0;
  /// PRP: 512 hex digits, and 1 or, with known factors, 5.
  std::string res2048;
  int residue_type = 0;
  std::vector<std::string> known_factors;
  /// 0 without a proof.
  int proof_power = 0;
  std::string proof_md5;
  std::filesystem::path proof_file;
  /// Certification: 64 hex digits.
  std::string sha3_hash;
  std::int64_t shift = 0;
  std::int64_t checks_passed = 0;
  std::int64_t checks_failed = 0;
  /// What did the last iterations.
  std::string device;
  std::string method;
  std::int64_t length = 0;
  /// When they ended, in seconds since 1970.
  std::int64_t timestamp = 0;
};

struct PrpOptions {
  /// In decimal. With them the test is of what remains of 2^p - 1.
  std::vector<std::string> known_factors = {};
  /// From 1 to 12, or 0 for no new proof: one that a resumed test has begun goes on. It needs a folder with
  /// room for 2^power residues.
  int proof_power = 0;
};

/// Iteration n is n steps of x^2 - 2 from 4. The Jacobi check catches half of all errors.
[[nodiscard]] Result lucas_lehmer(std::int64_t exponent, const Options& options = {});

/// Iteration n is n squarings of 3. The Gerbicz check covers every one.
[[nodiscard]] Result prp(std::int64_t exponent, const PrpOptions& prp_options = {},
                         const Options& options = {});

/// Squares the residue in the file `start`, of ceil(p / 8) little-endian bytes, under the Gerbicz check.
[[nodiscard]] Result certify(std::int64_t exponent, const std::filesystem::path& start,
                             std::int64_t squarings, const Options& options = {});

struct Verdict {
  bool is_valid = false;
  std::int64_t exponent = 0;
  int proof_power = 0;
  std::vector<std::string> known_factors;
  /// What a valid proof shows, as in `Result`.
  bool is_prime = false;
  std::uint64_t res64 = 0;
};

/// Checks a GIMPS proof of version 2, and stores nothing. A malformed file is an error of kind
/// `invalid_argument`.
[[nodiscard]] Verdict verify_proof(const std::filesystem::path& file, const Options& options = {});

/// Who did the work. What is empty is left out.
struct Credit {
  std::string user = {};
  std::string computer = {};
  std::string aid = {};
};

/// One JSON object without a line end: the GIMPS result, or for an unfinished test its exponent, iteration
/// and res64. One result always gives the same line.
[[nodiscard]] std::string result_line(const Result& result, const Credit& credit = {});

}  // namespace faltung::mersenne
