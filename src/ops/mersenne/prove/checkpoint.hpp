#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "faltung/mersenne.hpp"

namespace faltung::mersenne {

constexpr int most_proof_power = 12;
constexpr std::int64_t longest_block = std::int64_t{1} << 16;

/// A residue as the device holds it, with its shift.
class State {
 public:
  State() = default;
  State(std::int64_t iteration, mpz_class residue);

  [[nodiscard]] std::int64_t iteration() const { return iteration_; }
  [[nodiscard]] const mpz_class& residue() const { return residue_; }
  /// A verified state is trusted for minutes, in host memory that may flip a bit too.
  void require_intact() const;

 private:
  std::int64_t iteration_ = 0;
  mpz_class residue_;
  std::uint64_t seal_ = 0;
};

/// How far a sequence of squarings has come.
struct Chain {
  State verified;
  /// Later than `verified`, and not yet checked.
  std::optional<State> pending = {};
  /// For the Gerbicz check of `pending`: the product of every `block`-th residue from `verified` up to it.
  std::int64_t block = 0;
  mpz_class product = {};

  [[nodiscard]] const State& latest() const { return pending ? *pending : verified; }
};

/// What is known once a test is over.
struct Ending {
  std::int64_t timestamp = 0;  ///< 0 until then.
  std::string number = {};     ///< What a PRP verdict and proof are of, as in a proof's header.
  bool is_prime = false;
  int proof_power = 0;
  std::string proof_md5 = {};
};

/// What a test was begun for, which holds whichever command resumes it.
struct Purpose {
  int proof_power = 0;
  std::string proof_number = {};  ///< As `Ending::number`.
  bool is_double_check = false;
  std::string aid = {};  ///< Of the double check, if it had one.
};

/// docs/reference/mersenne-files.md describes the files.
struct Checkpoint {
  Test test = Test::lucas_lehmer;
  std::int64_t exponent = 0;
  std::string identity = {};  ///< Tells one certification from another.
  std::int64_t shift = 0;
  std::int64_t checks_passed = 0;
  std::int64_t checks_failed = 0;
  /// For the result alone.
  std::string device = "cpu";
  std::string method = "gmp";
  std::int64_t length = 1;
  Ending ending = {};
  Purpose purpose = {};
  Chain chain = {};
};

[[nodiscard]] std::string encode_checkpoint(const Checkpoint& checkpoint);

/// Nothing if the bytes are damaged. Refuses a later version, as the file `name`.
[[nodiscard]] std::optional<Checkpoint> decode_checkpoint(std::string_view bytes, std::string_view name);

/// A residue that a proof needs, without a shift.
[[nodiscard]] std::string encode_residue(std::int64_t exponent, std::int64_t iteration,
                                         const mpz_class& residue);
[[nodiscard]] std::int64_t residue_file_bytes(std::int64_t exponent);

/// Nothing unless the bytes are whole and hold this very iteration.
[[nodiscard]] std::optional<mpz_class> decode_residue(std::string_view bytes, std::int64_t exponent,
                                                      std::int64_t iteration);

}  // namespace faltung::mersenne
