#pragma once

#include <functional>
#include <optional>
#include <set>

#include "ops/mersenne/prove/proof_file.hpp"
#include "ops/mersenne/prove/session.hpp"

namespace faltung::mersenne {

/// The iterations whose residues a proof needs. Those of a lower power are among them.
[[nodiscard]] std::set<std::int64_t> proof_iterations(std::int64_t exponent, int power);

/// The random power of each round, which hashes all that came before.
class Challenges {
 public:
  Challenges(const Modulus& modulus, const mpz_class& last);
  [[nodiscard]] std::uint64_t next(const mpz_class& middle);

 private:
  Modulus modulus_;
  std::string hash_;
};

/// The unshifted residue of an iteration, if it is there.
using FindResidue = std::function<std::optional<mpz_class>(std::int64_t iteration)>;

/// Adds up to `power` middles: as many as the residues that are found allow.
void build_middles(Session& session, Proof& proof, int power, const FindResidue& find);

/// A fault can make a valid proof fail, but not another one pass.
[[nodiscard]] bool holds(Session& session, const Proof& proof);

[[nodiscard]] Verdict run_verification(const std::filesystem::path& file, const Options& options,
                                       const Setting& setting);

}  // namespace faltung::mersenne
