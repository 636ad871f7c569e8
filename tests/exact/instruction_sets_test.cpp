#include "cpu/every_target.hpp"
#include "target.hpp"

namespace faltung::test {
namespace {

using ExactDirect = OnEveryTarget;
FALTUNG_ON_EVERY_TARGET(ExactDirect);

TEST_P(ExactDirect, VectorsOf32And64BitsSumRightly) {
  for (const std::uint64_t largest : {1 << 12, 1 << 28}) {
    const Terms a = make_terms(int32, {19, 601}, Pattern::random, largest);
    const Terms b = make_terms(int32, {3, 7}, Pattern::random, largest);
    const Array out = convolve_exact(a.array(), b.array(), {.method = "direct", .device = "cpu"});
    EXPECT_TRUE(same_words(words_of(out), expected_sums(a, b, {}).words));
  }
}

}  // namespace
}  // namespace faltung::test
