#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/mersenne/prove/proof_file.hpp"
#include "ops/mersenne/prove/proof_power.hpp"
#include "ops/mersenne/prove/prover.hpp"

namespace faltung::mersenne {
namespace {

void require_proof_power(int power, const Options& options) {
  if (power < 0 || power > most_proof_power)
    reject("the proof power is {}; it must be from 1 to {}, or 0 for no proof", power, most_proof_power);
  if (power > 0 && options.folder.empty())
    reject("a proof of power {} needs a folder for its residues; name one, or ask for no proof", power);
}

/// About what the cofactor's test and the proof cost, in squarings.
std::int64_t closing_work(const Cofactor& number, int power) {
  constexpr std::int64_t per_residue = 128;
  const auto cofactor = static_cast<std::int64_t>(4 * mpz_sizeinbase(number.product.get_mpz_t(), 2));
  return cofactor + (power == 0 ? 0 : per_residue * power_of_two(power) + (number.exponent >> power));
}

void square_to(Session& session, std::int64_t end, const Taps& taps) {
  Chain& chain = session.record.chain;
  if (session.record.exponent == 2) {
    // M2 is the base itself, so every residue is 0.
    chain.verified = State(end, 0);
    return;
  }
  square_verified(session, chain, end, taps);
}

mpz_class fermat_residue_of(const Session& session) {
  const std::int64_t exponent = session.record.exponent;
  return exponent == 2 ? 1 : fermat_residue(session.unshifted(session.record.chain.verified), exponent);
}

Result run_part(Session& session, int power, std::int64_t limit) {
  const std::int64_t stored_end = std::min(limit, session.record.exponent);
  const bool has_work = session.record.chain.verified.iteration() < stored_end;
  Prover prover(session, has_work ? power : 0, stored_end);
  square_to(session, stored_end, prover.taps());
  session.store.close();
  square_to(session, limit, {});
  return session.result();
}

bool is_over(const Session& session, const Cofactor& number, int power) {
  const Ending& ending = session.record.ending;
  if (ending.timestamp == 0 || ending.number != number.name()) return false;
  return power == 0 || ending.proof_power > 0 || !has_saved_residues(session);
}

/// Where this run and an earlier one differ on whether there is to be a proof.
void mention_change_of_mind(const Session& session, const Cofactor& number, int power) {
  const Checkpoint& record = session.record;
  if (session.setting.proving == Proving::never && power == 0 && record.ending.timestamp == 0 &&
      has_saved_residues(session)) {
    session.monitor.notice(
        "M{}: the test began with a proof, and this run saves nothing for it; stop now and name its power to "
        "keep it",
        record.exponent);
  }
  if (power > 0 && record.ending.proof_power == 0 && is_over(session, number, power))
    session.monitor.notice("M{}: it finished without a proof, so there is none", record.exponent);
}

void run_whole(Session& session, const Cofactor& number, int power) {
  Checkpoint& record = session.record;
  session.machine.expect(record.exponent - record.chain.latest().iteration() + closing_work(number, power));
  Prover prover(session, power, record.exponent);
  square_to(session, record.exponent, prover.taps());
  const bool is_prime = is_probable_prime(session, number, fermat_residue_of(session));
  record.ending = {.number = number.name(), .is_prime = is_prime};
  prover.prove(number);
  session.finish();
}

/// A number and its cofactors have different proofs from the same residues.
void remove_residues(const Session& session, const Cofactor& number) {
  const std::string& begun_for = session.record.purpose.proof_number;
  std::error_code ignored;
  if (begun_for == number.name() || session.setting.discards_finished) {
    remove_all(residue_folder(session.store.folder(), number.exponent), ignored);
  } else if (has_saved_residues(session)) {
    session.monitor.notice(
        "M{}: the test began with other known factors, and the residues stay for that proof",
        number.exponent);
  }
}

Result final_result(Session& session, const Cofactor& number) {
  constexpr std::size_t long_digits = 512;
  const Ending& ending = session.record.ending;
  mpz_class fermat = fermat_residue_of(session);
  mpz_tdiv_r_2exp(fermat.get_mpz_t(), fermat.get_mpz_t(), 4 * long_digits);
  Result result = session.result();
  result.is_prime = ending.is_prime;
  result.res64 = res64_of(fermat);
  result.res2048 = fmt::format("{:0>{}}", fermat.get_str(-16), long_digits);
  result.residue_type = number.factors.empty() ? 1 : 5;
  result.known_factors = number.factors;
  result.proof_power = ending.proof_power;
  result.proof_md5 = ending.proof_md5;
  if (ending.proof_power > 0)
    result.proof_file = proof_file(session.store.folder(), number.exponent, ending.proof_power);
  return result;
}

}  // namespace

Result run_prp(std::int64_t exponent, const PrpOptions& prp_options, const Options& options,
               const Setting& setting) {
  const Cofactor number = make_cofactor(exponent, prp_options.known_factors);
  require_proof_power(prp_options.proof_power, options);
  Session session(Test::prp, exponent, Safety::statistical, options, setting);
  const std::int64_t end = options.iterations.value_or(exponent);
  session.resume(3, end);
  const int power = prp_options.proof_power > 0 ? prp_options.proof_power : default_proof_power(session, end);
  if (std::string& begun_for = session.record.purpose.proof_number; power > 0 && begun_for.empty())
    begun_for = number.name();
  mention_change_of_mind(session, number, power);
  return until_stopped([&] {
    if (options.iterations) return run_part(session, power, *options.iterations);
    if (!is_over(session, number, power)) run_whole(session, number, power);
    if (power > 0) remove_residues(session, number);
    return final_result(session, number);
  });
}

Result prp(std::int64_t exponent, const PrpOptions& prp_options, const Options& options) {
  return run_prp(exponent, prp_options, options, {});
}

}  // namespace faltung::mersenne
