#include <gtest/gtest.h>

#include <algorithm>

#include "fuzz/target.hpp"
#include "runtime/cache_folder.hpp"
#include "support/environment.hpp"

namespace faltung::fuzz {
namespace {

class Replay : public testing::Test {
 protected:
  test::PrivateCache cache;
};

/// A fuzzer whose seeds are refused would try little but the first check.
TEST_F(Replay, EverySeedIsAccepted) {
  for (const Target* target : targets) {
    const Inputs seeds = target->seeds(cache.folder);
    EXPECT_FALSE(seeds.empty()) << target->name;
    for (const std::string& seed : seeds)
      EXPECT_EQ(refusal_of(*target, seed, cache.folder), "") << target->name << ": " << seed;
  }
}

TEST_F(Replay, NoFindingReturns) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FINDINGS)) {
    if (entry.is_directory()) continue;
    SCOPED_TRACE(entry.path());
    const std::string name = entry.path().parent_path().filename();
    const auto* const target = std::ranges::find(targets, name, &Target::name);
    ASSERT_NE(target, targets.end());
    const bool is_refused = !refusal_of(**target, read_file_or_nothing(entry.path()), cache.folder).empty();
    EXPECT_EQ(is_refused, entry.path().extension() == ".refused");
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace faltung::fuzz
