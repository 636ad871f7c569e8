#include "faltung/mersenne.hpp"
#include "fuzz/target.hpp"
#include "ops/mersenne/prove/proof_file.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung::fuzz {
namespace {

using namespace mersenne;

constexpr std::int64_t largest_verified = 607;
/// Where a forger would need 2^64 tries. A composite modulus has small subgroups, in which far fewer may do.
constexpr std::int64_t unforgeable = 89;

void read(std::string_view input, const Path& folder) {
  const Proof proof = decode_proof(input, "input");
  const std::string written = encode_proof(proof);
  require(without_error([&] { return encode_proof(decode_proof(written, "copy")); }) == written);
  if (proof.number.exponent > largest_verified) return;

  const Path file = saved(folder / "input.proof", input);
  const Verdict verdict =
      without_error([&] { return verify_proof(file, {.device = "cpu", .method = "gmp"}); });
  if (verdict.is_valid && verdict.exponent == unforgeable) require(verdict.is_prime && verdict.res64 == 1);
}

Inputs seeds(const Path& folder) {
  const auto proved = [&](std::int64_t exponent, const PrpOptions& wanted) {
    const Options options{.device = "cpu", .method = "gmp", .folder = folder / "work"};
    remove_all(options.folder);
    return read_file_or_nothing(prp(exponent, wanted, options).proof_file);
  };
  return {proved(unforgeable, {.proof_power = 2}), proved(11, {{"23"}, 1}), proved(29, {{"233", "1103"}, 3})};
}

}  // namespace

const Target proof{"proof", read, seeds};

}  // namespace faltung::fuzz
