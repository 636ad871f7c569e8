#include <array>
#include <fstream>
#include <set>
#include <sstream>

#include "ops/mersenne/square/methods.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "testing.hpp"

namespace faltung::mersenne {
namespace {

struct Row {
  std::int64_t exponent = 0;
  std::string test;
  std::int64_t iterations = 0;
  std::uint64_t res64 = 0;
};

void expect_residue(const Row& row, Options options) {
  SCOPED_TRACE(testing::Message() << row.test << " of M" << row.exponent << " at " << row.iterations);
  if (row.test != "PRP3-final-type1") options.iterations = row.iterations;
  const Result result =
      row.test == "LL" ? lucas_lehmer(row.exponent, options) : prp(row.exponent, {}, options);
  EXPECT_EQ(result.res64, row.res64) << result.method << " at length " << result.length;
  EXPECT_EQ(result.checks_failed, 0) << result.method << " at length " << result.length;
}

std::string variable_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

class MersenneResidues : public testing::TestWithParam<std::string> {};

TEST_P(MersenneResidues, SmallExponentsHaveThePublishedOnes) {
  for (const Row& row : {Row{11213, "PRP3", 1000, 0xfba631fbcb73a011},
                         {130873, "LL", 100, 0x1ecd6d4a5257df87},
                         {130873, "LL", 1000, 0x21ddb2c246d2712c},
                         {130873, "PRP3", 100, 0x62d3349cb98b8aa4},
                         {130873, "PRP3", 1000, 0xfaa3eccde153ac01}})
    expect_residue(row, {.device = GetParam(), .shift = row.exponent / 2});
}

TEST_P(MersenneResidues, TinyExponentsFinish) {
  for (const std::int64_t exponent : {2, 3, 11, 127}) {
    EXPECT_EQ(lucas_lehmer(exponent, {.device = GetParam()}).is_prime, exponent != 11);
    EXPECT_EQ(prp(exponent, {}, {.device = GetParam()}).is_prime, exponent != 11);
  }
}

TEST_P(MersenneResidues, OneResidueForEachShiftAndLength) {
  constexpr std::int64_t exponent = 130873;
  const Device& device = find_device(GetParam());
  std::set<std::pair<std::string, std::int64_t>> choices;
  for (const Candidate& each : planner.enumerate({exponent}, device, "auto"))
    choices.emplace(each.method, each.parameters.at("length"));
  ASSERT_FALSE(choices.empty());
  // An emulated GPU takes seconds to compile each.
  if (device.memory != Memory::host && !device.info.is_gpu) {
    const Candidate best = rank({exponent}, device, "auto", Effort::estimate).front();
    choices = {{best.method, best.parameters.at("length")}};
  }
  for (const auto& [method, length] : choices) {
    for (const std::int64_t shift : std::array<std::int64_t, 3>{0, 54321, exponent - 1}) {
      const Options options{.device = GetParam(), .method = method, .length = length, .shift = shift};
      expect_residue({exponent, "LL", 100, 0x1ecd6d4a5257df87}, options);
      expect_residue({exponent, "PRP3", 100, 0x62d3349cb98b8aa4}, options);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, MersenneResidues, testing::ValuesIn(test::devices_under_test()),
                         [](const auto& info) { return test::as_test_name(info.param); });

/// The table's rows are dealt out to parts, which are tests, so that GoogleTest's shards share them.
constexpr int parts = 16;

class MersenneTable : public testing::TestWithParam<std::tuple<std::string, int>> {};

std::vector<Row> rows_of(std::istream& table, bool is_emulated) {
  const std::int64_t most_exponent =
      std::stoll(variable_or("FALTUNG_RESIDUES_EXPONENT", is_emulated ? "160000" : "500000"));
  const std::int64_t most_iterations =
      std::stoll(variable_or("FALTUNG_RESIDUES_ITERATIONS", is_emulated ? "100" : "1000"));
  std::vector<Row> rows;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    Row row;
    std::istringstream fields(line);
    EXPECT_TRUE(fields >> row.exponent >> row.test >> row.iterations >> std::hex >> row.res64) << line;
    if (row.exponent <= most_exponent && row.iterations <= most_iterations) rows.push_back(row);
  }
  return rows;
}

TEST_P(MersenneTable, Matches) {
  const auto& [id, part] = GetParam();
  std::ifstream table(FALTUNG_RESIDUES);
  ASSERT_TRUE(table);
  const Device& device = find_device(id);
  // The rows of one exponent share their programs, so they stay together.
  std::set<std::int64_t> exponents;
  int count = 0;
  for (const Row& row : rows_of(table, device.memory != Memory::host && !device.info.is_gpu)) {
    exponents.insert(row.exponent);
    if ((std::ssize(exponents) - 1) % parts != part) continue;
    expect_residue(row, {.device = id,
                         .method = variable_or("FALTUNG_RESIDUES_METHOD", "auto"),
                         .effort = Effort::estimate,
                         .shift = row.exponent / 3});
    ++count;
  }
  RecordProperty("rows", count);
  if (count == 0) GTEST_SKIP() << "no row within the limits falls to this part";
}

INSTANTIATE_TEST_SUITE_P(, MersenneTable,
                         testing::Combine(testing::ValuesIn(test::devices_under_test()),
                                          testing::Range(0, parts)),
                         [](const auto& info) {
                           return "part" + std::to_string(std::get<1>(info.param)) + "_" +
                                  test::as_test_name(std::get<0>(info.param));
                         });

}  // namespace
}  // namespace faltung::mersenne
