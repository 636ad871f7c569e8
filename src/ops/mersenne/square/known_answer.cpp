#include "ops/mersenne/square/known_answer.hpp"

#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/modulus.hpp"
#include "runtime/registry.hpp"
#include "runtime/verdicts.hpp"

namespace faltung::mersenne {
namespace {

mpz_class residue_on(const Device& device, const std::string& method, const Problem& problem) {
  const Candidate best = planner.rank(problem, device, method, Effort::estimate).front();
  const std::unique_ptr<Engine> engine = planner.build(best, problem, device);
  gmp_randclass random(gmp_randinit_default);
  engine->set(0, random.get_z_bits(problem.exponent - 1));
  engine->copy(1, 0);
  engine->square(0, 3);
  engine->multiply(0, 1);
  engine->square_minus_two(0, 2, 1000);
  return engine->get(0);
}

void test_squarings(const std::string& device, const std::string& method) {
  const Problem problem{method == "direct" ? 1279 : 19'937, Safety::statistical};
  const mpz_class own = residue_on(find_device(device), method, problem);
  const mpz_class right = residue_on(find_device("cpu"), "gmp", problem);
  if (own == right) return;
  throw WrongAnswer(fmt::format("gives a wrong residue modulo M{}, with res64 {:016X} for {:016X}",
                                problem.exponent, res64_of(own), res64_of(right)));
}

}  // namespace

const KernelFamily squaring_family{"mersenne", test_squarings};

}  // namespace faltung::mersenne
