// Pietrzak's proof that A^(2^span) = B. The prover shows the middle M of the span. With a hash h, the claims
// about both halves fold into one of half the span: (A^h M)^(2^half) = M^h B.

#include "ops/mersenne/prove/proof.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/mersenne/prove/detached.hpp"
#include "ops/mersenne/prove/gerbicz.hpp"
#include "ops/mersenne/prove/hash.hpp"

namespace faltung::mersenne {
namespace {

constexpr Register outcome = 0;
constexpr Register operand = 1;

/// The span after so many rounds.
std::int64_t span_after(std::int64_t exponent, std::size_t rounds) {
  return ceil_div(exponent, power_of_two(static_cast<std::int64_t>(rounds)));
}

/// base^challenge times the factor.
mpz_class fold(Machine& machine, const mpz_class& base, std::uint64_t challenge, const mpz_class& factor) {
  if (challenge == 0) return factor;
  Engine& engine = machine.engine();
  engine.set(operand, base);
  machine.raise(outcome, operand, challenge);
  engine.set(operand, factor);
  engine.multiply(outcome, operand);
  return engine.get(outcome);
}

/// A middle is a product of residues to the powers of products of challenges. As a tree, each power is one
/// challenge. Branches wait on the host, so that two registers do.
struct MiddleTree {
  Session& session;
  const FindResidue& find;
  std::vector<std::uint64_t> challenges = {};

  std::optional<mpz_class> evaluate(std::size_t round, std::int64_t offset) {
    const std::int64_t half = span_after(session.modulus.exponent(), round + 1);
    if (round == challenges.size()) {
      ++session.monitor.progress().iteration;
      return find(offset + half);
    }
    const std::optional<mpz_class> first = evaluate(round + 1, offset);
    const std::optional<mpz_class> second = first ? evaluate(round + 1, offset + half) : std::nullopt;
    if (!second) return std::nullopt;
    return fold(session.machine, *first, challenges[round], *second);
  }
};

mpz_class reduced(mpz_class value, const Modulus& modulus) {
  modulus.reduce(value);
  return value;
}

struct Claim {
  mpz_class start;
  mpz_class end;

  bool operator==(const Claim&) const = default;
};

bool has_zero(const Proof& proof, const Modulus& modulus) {
  const auto is_zero = [&](const mpz_class& value) { return reduced(value, modulus) == 0; };
  return is_zero(proof.last) || std::ranges::any_of(proof.middles, is_zero);
}

Claim fold_claims(Session& session, const Proof& proof) {
  const Modulus& modulus = session.modulus;
  session.monitor.begin(Stage::verifying, 0, span_after(modulus.exponent(), proof.power()));
  session.monitor.report();
  Engine& engine = session.machine.engine();
  Claim claim{reduced(3, modulus), reduced(proof.last, modulus)};
  Challenges challenges(modulus, proof.last);
  for (std::size_t round = 0; round < proof.middles.size(); ++round) {
    const std::uint64_t challenge = challenges.next(proof.middles[round]);
    const mpz_class middle = reduced(proof.middles[round], modulus);
    if (span_after(modulus.exponent(), round) % 2 == 1) {
      engine.set(outcome, claim.end);
      engine.square(outcome, 1);
      claim.end = engine.get(outcome);
    }
    claim.end = fold(session.machine, middle, challenge, claim.end);
    claim.start = fold(session.machine, claim.start, challenge, middle);
  }
  return claim;
}

bool is_true(Session& session, const Claim& claim, int power) {
  if (claim.start == 0 || claim.end == 0) return false;
  const std::int64_t span = span_after(session.modulus.exponent(), power);
  session.monitor.begin(Stage::verifying, 0, span);
  Chain chain{State(0, claim.start)};
  square_verified(session, chain, span);
  return chain.verified.residue() == claim.end;
}

/// A middle that shares a factor with the modulus would prove anything modulo that factor. It would pass the
/// factor on to the claim's start.
bool is_true_and_invertible(Session& session, const Claim& claim, int power) {
  DetachedCheck is_invertible{std::packaged_task<bool()>{
      [start = claim.start, modulus = session.modulus] { return gcd(start, modulus.value()) == 1; }}};
  return is_true(session, claim, power) && is_invertible.await_verdict(session.monitor);
}

/// The squarings check themselves. So a claim is false for certain once its folding repeats.
bool is_valid(Session& session, const Proof& proof) {
  constexpr int most_attempts = 4;
  if (has_zero(proof, session.modulus)) return false;
  Claim claim = fold_claims(session, proof);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (is_true_and_invertible(session, claim, proof.power())) return true;
    const Claim before = std::exchange(claim, fold_claims(session, proof));
    if (claim == before) {
      // Zeros would repeat too, so the device has to show that it works.
      Chain trial{State(0, 2)};
      square_verified(session, trial, 1);
      return false;
    }
    session.count_fault("two runs through the proof differ; repeating them");
  }
  fail(ErrorKind::device, "the device gives another answer on each run through the proof; use another");
}

}  // namespace

std::set<std::int64_t> proof_iterations(std::int64_t exponent, int power) {
  std::set<std::int64_t> offsets{0};
  for (int round = 0; round < power; ++round) {
    for (const std::int64_t offset : std::set(offsets))
      offsets.insert(offset + span_after(exponent, round + 1));
  }
  offsets.erase(0);
  return offsets;
}

Challenges::Challenges(const Modulus& modulus, const mpz_class& last)
    : modulus_(modulus), hash_(sha3_256(modulus.to_bytes(last))) {}

std::uint64_t Challenges::next(const mpz_class& middle) {
  hash_ = sha3_256(hash_ + modulus_.to_bytes(middle));
  return res64_of(from_bytes(hash_));
}

void build_middles(Session& session, Proof& proof, int power, const FindResidue& find) {
  session.monitor.begin(Stage::proving, 0, power_of_two(power) - 1);
  session.monitor.report();
  Challenges challenges(session.modulus, proof.last);
  MiddleTree tree{session, find};
  while (proof.power() < power) {
    std::optional<mpz_class> middle = tree.evaluate(0, 0);
    if (!middle) return;
    tree.challenges.push_back(challenges.next(*middle));
    proof.middles.push_back(std::move(*middle));
  }
}

bool holds(Session& session, const Proof& proof) {
  return !has_zero(proof, session.modulus) && is_true(session, fold_claims(session, proof), proof.power());
}

Verdict run_verification(const std::filesystem::path& file, const Options& options, const Setting& setting) {
  const Proof proof = read_proof(file);
  const std::int64_t exponent = proof.number.exponent;
  Options unstored = options;
  unstored.folder.clear();
  unstored.shift.reset();
  // Someone else chose these operands, so they need not look random.
  Session session(Test::prp, exponent, Safety::guaranteed, unstored, setting);
  session.machine.expect(span_after(exponent, proof.power()));
  return until_stopped([&] {
    Verdict verdict{is_valid(session, proof), exponent, proof.power(), proof.number.factors};
    if (!verdict.is_valid) return verdict;
    const mpz_class fermat = fermat_residue(reduced(proof.last, session.modulus), exponent);
    verdict.is_prime = is_probable_prime(session, proof.number, fermat);
    verdict.res64 = res64_of(fermat);
    return verdict;
  });
}

Verdict verify_proof(const std::filesystem::path& file, const Options& options) {
  return run_verification(file, options, {});
}

}  // namespace faltung::mersenne
