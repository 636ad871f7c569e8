#include "ops/mersenne/prove/prover.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/headroom.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/prove/hash.hpp"
#include "ops/mersenne/prove/proof.hpp"
#include "ops/mersenne/prove/proof_power.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;
namespace {

/// Spans are rounded up, so on a small exponent the residues of a high power would lie past the test's end.
int highest_power(std::int64_t exponent, int wanted) {
  int power = wanted;
  while (power > 0 && (exponent == 2 || *proof_iterations(exponent, power).rbegin() >= exponent)) --power;
  return power;
}

}  // namespace

Prover::Prover(Session& session, int power, std::int64_t end)
    : session_(session), exponent_(session.record.exponent), power_(session.store.is_open() ? power : 0) {
  weaken(highest_power(exponent_, power_), "the exponent is small");
  int reachable = power_;
  while (!can_reach(reachable)) --reachable;
  weaken(reachable, "residues from earlier in the test are missing");
  if (power_ == 0) return;
  require_room_for_proof(session, power_, end);
  session.record.purpose.proof_power = power_;
  const fs::path folder = residue_folder(session.store.folder(), exponent_);
  std::error_code error;
  create_directory(folder, error);
  if (error) fail(ErrorKind::io, "{}: cannot create the folder: {}", folder.string(), error.message());
}

void Prover::weaken(int power, std::string_view cause) {
  if (power == power_) return;
  session_.monitor.notice(
      "M{}: {}, so there will be {}; the result is not affected", exponent_, cause,
      power == 0 ? "no proof" : fmt::format("a proof of power {}, not {}", power, power_));
  power_ = power;
}

fs::path Prover::file_of(std::int64_t iteration) const {
  return residue_file(session_.store.folder(), exponent_, iteration);
}

bool Prover::can_reach(int power) const {
  const std::int64_t done = session_.record.chain.latest().iteration();
  return std::ranges::all_of(proof_iterations(exponent_, power), [&](std::int64_t iteration) {
    return iteration > done || is_saved(session_, iteration);
  });
}

Taps Prover::taps() {
  const auto keep = [this](State state) {
    const fs::path file = file_of(state.iteration());
    session_.store.in_background(
        [file, modulus = session_.modulus, shift = session_.record.shift, state = std::move(state)] {
          require_headroom(modulus.exponent());
          const mpz_class residue =
              modulus.rotated(state.residue(), -modulus.shift_after(shift, state.iteration()));
          write_durably(file, encode_residue(modulus.exponent(), state.iteration(), residue));
        });
  };
  return {proof_iterations(exponent_, power_), keep};
}

std::optional<mpz_class> Prover::find(std::int64_t iteration) const {
  try {
    return decode_residue(read_start(file_of(iteration), residue_file_bytes(exponent_)), exponent_,
                          iteration);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The proofs of a number and of its cofactors have one name, and an earlier result may refer to the other.
void Prover::write_proof(const std::string& bytes) const {
  const fs::path file = proof_file(session_.store.folder(), exponent_, power_);
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || read_start(file, std::ssize(bytes) + 1) == bytes)
    return write_durably(file, bytes);
  const fs::path older = unused_name(file.string() + ".older");
  write_durably(file, bytes, older);
  session_.monitor.notice("{}: another proof had this name, and is kept as {}", file.string(),
                          older.filename().string());
}

void Prover::prove(const Cofactor& number) {
  // The second failure brings a safer length for the third attempt.
  constexpr int most_attempts = 3;
  session_.store.flush();
  for (int attempt = 1; power_ > 0; ++attempt) {
    Proof proof{number, session_.unshifted(session_.record.chain.verified)};
    build_middles(session_, proof, power_, [this](std::int64_t iteration) { return find(iteration); });
    weaken(proof.power(), "a saved residue is damaged or missing");
    if (power_ > 0 && holds(session_, proof)) {
      const std::string bytes = encode_proof(proof);
      write_proof(bytes);
      session_.record.ending.proof_power = power_;
      session_.record.ending.proof_md5 = to_hex(md5(bytes));
      return;
    }
    if (attempt == most_attempts) weaken(0, "its proof does not verify");
    if (power_ == 0) return;
    session_.monitor.notice("M{}: the proof does not verify; building it again", exponent_);
    if (attempt + 1 == most_attempts) session_.machine.move_to_safer_length();
  }
}

}  // namespace faltung::mersenne
