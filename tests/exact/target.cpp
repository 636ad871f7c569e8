#include "target.hpp"

#include <algorithm>

#include "ops/exact/reduction.hpp"
#include "ops/exact/solver.hpp"
#include "runtime/registry.hpp"

namespace faltung::test {

std::vector<Target> targets(Serves serves) {
  std::vector<Target> all;
  for (const std::string& id : devices_under_test()) {
    for (const std::string& method :
         methods_of(serves == Serves::products ? exact::product_planner : exact::planner, id)) {
      if (serves != Serves::products || id == "cpu" || method != "direct") all.push_back({id, method});
    }
  }
  return all;
}

testing::AssertionResult same_words(const Words& actual, const Words& expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " words instead of " << expected.size();
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "word " << got - actual.begin() << " of " << actual.size() << " is "
                                     << *got << " instead of " << *wanted;
}

ExactOptions OnTarget::forced(ExactOptions options) {
  options.method = method();
  options.device = device();
  return options;
}

testing::AssertionResult OnTarget::convolves(const Terms& a, const Terms& b, const ExactOptions& options) {
  const Sums expected = expected_sums(a, b, options);
  const auto call = [&] { return convolve_exact(placed(a.array()), placed(b.array()), forced(options)); };
  const auto check = [&] {
    if (!expected.fit) return fails_with(ErrorKind::overflow, "does not fit int64", call);
    try {
      const Array out = call();
      if (out.shape() != expected.shape || out.type() != (options.modulus ? uint64 : int64))
        return testing::AssertionFailure()
               << "the result is " << to_string(out.shape()) << ' ' << name_of(out.type());
      return same_words(words_of(out), expected.words);
    } catch (const Error& error) {
      return testing::AssertionFailure() << error.what();
    }
  };
  return check() << fmt::format("; for {} {} with {} {}, mode {}, modulus {}", to_string(a.shape),
                                name_of(a.type), to_string(b.shape), name_of(b.type),
                                exact::name_of(options.mode), options.modulus.value_or(0));
}

testing::AssertionResult OnTarget::multiplies(const Words& a, const Words& b) {
  const Integer product = multiply({placed(view_of(a))}, {placed(view_of(b))}, forced_product());
  return same_words(words_of(product.limbs), gmp_product(a, b))
         << "; for " << a.size() << " by " << b.size() << " limbs";
}

}  // namespace faltung::test
