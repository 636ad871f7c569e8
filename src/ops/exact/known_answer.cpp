#include "ops/exact/known_answer.hpp"

#include <limits>

#include "faltung/exact.hpp"
#include "faltung/multiply.hpp"
#include "memory/known_answer.hpp"

namespace faltung::exact {
namespace {

void test_sums(const std::string& device, const std::string& method, std::optional<std::uint64_t> modulus) {
  const Array a = test_pattern(ElementType::int32, {700}, -2'000'000'000, 2'000'000'000);
  const Array b = test_pattern(ElementType::int32, {300}, -30'000, 30'000, 2);
  require_answer(convolve_exact(a, b, {.modulus = modulus, .method = method, .device = device}),
                 convolve_exact(a, b, {.modulus = modulus, .method = "direct", .device = "cpu"}));
}

void test_integers(const std::string& device, const std::string& method) { test_sums(device, method, {}); }

void test_residues(const std::string& device, const std::string& method) {
  test_sums(device, method, 1'000'000'007);
}

void test_product(const std::string& device, const std::string& method) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  const Array a = test_pattern(ElementType::uint64, {300}, 0, most);
  const Array b = test_pattern(ElementType::uint64, {200}, 0, most, 2);
  require_answer(multiply({a}, {b}, {.method = method, .device = device}).limbs,
                 multiply({a}, {b}, {.method = "gmp", .device = "cpu"}).limbs);
}

}  // namespace

const KernelFamily integer_family{"exact", test_integers};
const KernelFamily residue_family{"exact with a modulus", test_residues};
const KernelFamily product_family{"multiply", test_product};

}  // namespace faltung::exact
