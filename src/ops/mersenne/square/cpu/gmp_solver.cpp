// GMP's own squaring on one thread, and a fold of the high half. It has no set-up, so it wins on small
// exponents.

#include <cmath>
#include <map>

#include "core/arithmetic.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/modulus.hpp"

namespace faltung::mersenne::cpu {
namespace {

class GmpEngine final : public Engine {
 public:
  explicit GmpEngine(std::int64_t exponent) : modulus_(exponent) {}

  void set(Register target, const mpz_class& value) override { modulus_.reduce(registers_[target] = value); }
  mpz_class get(Register source) override { return registers_[source]; }
  void copy(Register target, Register source) override { registers_[target] = registers_[source]; }

  void square(Register target, std::int64_t times) override {
    for (std::int64_t done = 0; done < times; ++done) multiply(target, target);
  }

  void square_minus_two(Register target, std::int64_t times, std::int64_t shift) override {
    mpz_class& value = registers_[target];
    for (std::int64_t done = 0; done < times; ++done) {
      multiply(target, target);
      shift = 2 * shift % modulus_.exponent();
      value -= mpz_class(1) << (shift + 1) % modulus_.exponent();
      if (value < 0) value += modulus_.value();
    }
  }

  void multiply(Register target, Register factor) override {
    mpz_class& value = registers_[target];
    product_ = value * registers_[factor];
    modulus_.reduce(product_);
    value = product_;
  }

  void synchronize() override {}
  [[nodiscard]] std::int64_t traffic_bytes() const override { return 6 * modulus_.bytes(); }
  [[nodiscard]] std::int64_t memory_bytes() const override {
    return (std::ssize(registers_) + 2) * modulus_.bytes();
  }

 private:
  Modulus modulus_;
  std::map<Register, mpz_class> registers_;
  mpz_class product_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& /*device*/) {
  const std::int64_t length = ceil_div(problem.exponent, 64);
  if (length < problem.least_length || length > problem.most_length) return {};
  // Toom's methods, and then GMP's transform.
  const auto limbs = static_cast<double>(length);
  const double nanoseconds = std::min(3.5 * std::pow(limbs, 1.5), 17 * limbs * std::log2(limbs + 2));
  return {{{{"length", length}}, 1e-9 * (60 + nanoseconds)}};
}

std::unique_ptr<Engine> build(const Problem& problem, const Parameters& /*parameters*/,
                              const Device& /*device*/) {
  return std::make_unique<GmpEngine>(problem.exponent);
}

}  // namespace

template <>
Solver solver<"gmp">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::mersenne::cpu
