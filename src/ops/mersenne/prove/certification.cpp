#include <algorithm>

#include "core/fail.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/prove/gerbicz.hpp"
#include "ops/mersenne/prove/hash.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::mersenne {
namespace {

mpz_class read_residue(const std::filesystem::path& file, const Modulus& modulus) {
  const std::string bytes = read_start(file, modulus.bytes() + 1);
  if (std::ssize(bytes) != modulus.bytes()) {
    reject("{}: the file is too {}; a residue of M{} has {} bytes, so fetch it again", file.string(),
           std::ssize(bytes) < modulus.bytes() ? "short" : "long", modulus.exponent(), modulus.bytes());
  }
  mpz_class residue = from_bytes(bytes);
  modulus.reduce(residue);
  if (residue == 0) reject("{}: the residue is 0, which no proof leads to; fetch it again", file.string());
  return residue;
}

Result run(Session& session, std::int64_t squarings) {
  Chain& chain = session.record.chain;
  const std::optional<std::int64_t> limit = session.options.iterations;
  square_verified(session, chain, std::min(squarings, limit.value_or(squarings)));
  if (limit) {
    session.store.close();
    square_verified(session, chain, *limit);
    return session.result();
  }
  if (session.record.ending.timestamp == 0) session.finish();
  std::string hash = sha3_256(session.modulus.to_bytes(session.unshifted(chain.verified)));
  std::ranges::reverse(hash);
  Result result = session.result();
  result.sha3_hash = to_hex(hash);
  return result;
}

}  // namespace

Result run_certification(std::int64_t exponent, const std::filesystem::path& start, std::int64_t squarings,
                         const Options& options, const Setting& setting) {
  require_prime_exponent(exponent);
  if (squarings < 1 || squarings > largest_exponent)
    reject("the certification has {} squarings; it must have from 1 to {}", squarings, largest_exponent);
  const Modulus modulus(exponent);
  const mpz_class first = read_residue(start, modulus);
  Session session(Test::certification, exponent, Safety::statistical, options, setting);
  session.record.identity = fmt::format("{} {}", digest(modulus.to_bytes(first)), squarings);
  session.resume(first, options.iterations.value_or(squarings));
  return until_stopped([&] { return run(session, squarings); });
}

Result certify(std::int64_t exponent, const std::filesystem::path& start, std::int64_t squarings,
               const Options& options) {
  return run_certification(exponent, start, squarings, options, {});
}

}  // namespace faltung::mersenne
