#include "ops/mersenne/prove/cofactor.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "ops/mersenne/prove/session.hpp"

namespace faltung::mersenne {
namespace {

mpz_class parse_factor(const std::string& text, std::size_t position) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos)
    reject("known factor number {} is not a whole number; write it in decimal digits alone", position + 1);
  mpz_class factor(text, 10);
  if (factor < 2) reject("the known factor {} is too small; a factor is above 1", factor.get_str());
  return factor;
}

std::string shortened(const std::string& digits) {
  constexpr std::size_t shown = 80;
  return digits.size() <= shown ? digits : digits.substr(0, shown) + "...";
}

bool divides_mersenne(const mpz_class& divisor, std::int64_t exponent) {
  mpz_class remainder = 2;
  mpz_powm_ui(remainder.get_mpz_t(), remainder.get_mpz_t(), exponent, divisor.get_mpz_t());
  return remainder == 1;
}

/// 3^power, by way of a shifted base.
mpz_class power_of_three(Session& session, const mpz_class& power, std::int64_t shift) {
  const Modulus& modulus = session.modulus;
  session.machine.engine().set(1, modulus.rotated(3, shift));
  session.machine.raise(0, 1, power);
  const auto turns = static_cast<std::int64_t>(mpz_fdiv_ui(power.get_mpz_t(), modulus.exponent()));
  return modulus.rotated(session.machine.engine().get(0), -turns * shift);
}

}  // namespace

std::string Cofactor::name() const {
  std::string text = fmt::format("M{}", exponent);
  for (const std::string& factor : factors) text.append("/").append(factor);
  return text;
}

Cofactor make_cofactor(std::int64_t exponent, const std::vector<std::string>& factors) {
  require_prime_exponent(exponent);
  std::size_t digits = 0;
  for (const std::string& text : factors) digits += text.size();
  if (digits > most_factor_digits)
    reject("the known factors have {} digits; at most {} are taken", digits, most_factor_digits);
  Cofactor cofactor{exponent};
  for (const std::string& text : factors) {
    const mpz_class factor = parse_factor(text, cofactor.factors.size());
    const std::string& digits_alone = cofactor.factors.emplace_back(factor.get_str());
    if (!divides_mersenne(factor, exponent))
      reject("the claimed factor {} does not divide M{}; correct or remove it", shortened(digits_alone),
             exponent);
    cofactor.product *= factor;
    if (!divides_mersenne(cofactor.product, exponent))
      reject("the factor {} repeats another of M{}; name each once", shortened(digits_alone), exponent);
  }
  if (mpz_popcount(cofactor.product.get_mpz_t()) == static_cast<mp_bitcnt_t>(exponent))
    reject("the known factors make up all of M{}, so nothing is left to test; leave one out", exponent);
  return cofactor;
}

mpz_class fermat_residue(mpz_class last, std::int64_t exponent) {
  const mpz_class modulus = Modulus(exponent).value();
  while (mpz_divisible_ui_p(last.get_mpz_t(), 9) == 0) last += modulus;
  return last / 9;
}

// With M = F C and C prime, 3^(M - 1) = 3^(F - 1) modulo C. The host would take minutes over that power, so
// the device works it out twice, on different data.
bool is_probable_prime(Session& session, const Cofactor& cofactor, const mpz_class& fermat) {
  if (cofactor.factors.empty()) return fermat == 1;
  const mpz_class power = cofactor.product - 1;
  session.monitor.begin(Stage::verifying, 0, 1);
  for (;;) {
    const mpz_class expected = power_of_three(session, power, 0);
    // F - 1 is a multiple of p, so no shift shows in the power itself. A product by 3 makes the two differ.
    mpz_class tripled = 3 * expected;
    session.modulus.reduce(tripled);
    const bool agrees = power_of_three(session, cofactor.product, cofactor.exponent / 2) == tripled;
    if (!session.machine.engine().take_alarm() && agrees && expected != 0) {
      session.machine.count_pass();
      mpz_class multiple = abs(fermat - expected) * cofactor.product;
      session.modulus.reduce(multiple);
      return multiple == 0;
    }
    session.count_fault("two runs of the cofactor's test differ; repeating them");
  }
}

}  // namespace faltung::mersenne
