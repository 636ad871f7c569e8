#include "io/worktodo.hpp"

#include <gtest/gtest.h>

#include <random>

namespace faltung::io {
namespace {

using namespace std::string_literals;

constexpr auto ll = mersenne::Test::lucas_lehmer;
constexpr auto prp = mersenne::Test::prp;
const std::string aid = "0123456789ABCDEF0123456789ABCDEF";

void expect_all_mean(const Assignment& expected, std::initializer_list<std::string> spellings) {
  for (const std::string& text : spellings) {
    const std::vector<WorkLine> lines = parse_worktodo(text);
    ASSERT_EQ(lines.size(), 1U) << text;
    EXPECT_TRUE(lines[0].assignment == expected) << text << ": " << lines[0].remark;
  }
}

void expect_remark(const std::string& text, bool is_malformed, std::string_view words) {
  const std::vector<WorkLine> lines = parse_worktodo(text);
  ASSERT_EQ(lines.size(), 1U) << text;
  EXPECT_FALSE(lines[0].assignment) << text;
  EXPECT_EQ(lines[0].is_malformed, is_malformed) << text;
  EXPECT_NE(lines[0].remark.find(words), std::string::npos) << text << ": " << lines[0].remark;
}

TEST(Worktodo, LucasLehmerHasManySpellings) {
  expect_all_mean(
      {ll, 86243},
      {"Test=86243", "Test=86243\n", "DoubleCheck=86243,70,1\r\n", "test = N/A, 86243, 70, 0\r",
       "\uFEFFTEST=0,86243", "\tTest=n/a,86243,70 # mine", "Test=86243,,,", "Test=\u00A086243 // a",
       "[Worker #1]\n\n# Test=3\n; Test=5\nTest=86243\n\x1A", "B1=5000,B2=90000;Test=86243,70,0"});
  expect_all_mean({.exponent = 86243, .aid = aid},
                  {"Test=" + aid + ",86243", "DoubleCheck=0123456789abcdef0123456789abcdef,86243,74,1"});
  expect_all_mean({.exponent = 7, .aid = std::string(32, '1')}, {"Test=" + std::string(32, '1') + ",7"});
}

TEST(Worktodo, PrpHasManySpellings) {
  expect_all_mean({prp, 130439},
                  {"PRP=1,2,130439,-1", "prpdc=N/A,1,2,130439,-1,76,1.3", "PRP=0,1,2,130439,\u22121,99,0,3,1",
                   "PRP=1,2,130439,-1,99,0,0,0", "PRP=1,2,130439,-1,99,0,3,5", "PRP=1,2,130439,-1,\"\""});
  expect_all_mean({prp, 11, {"23", "89"}},
                  {R"(PRP=1,2,11,-1,"23,89")", R"(PRP=N/A,1,2,11,-1,99,0,3,5,"23, 89")",
                   R"(PRP=1,2,11,-1,99,0, "23,89" ,)", "PRP=1,2,11,-1,\u201C23,89\u201D"});
}

TEST(Worktodo, CertificationCountsSquarings) {
  expect_all_mean({mersenne::Test::certification, 9941, {}, 1243, aid},
                  {"Cert=" + aid + ",1,2,9941,-1,1243", "CERT = " + aid + ",1,2,9941,-1,1243"});
}

TEST(Worktodo, Prime95sTransformLengthIsPassedOver) {
  expect_all_mean({ll, 86243}, {"Test=FFT2=4608,86243", "DoubleCheck=N/A,FFT2=5K,86243,70,1",
                                "Test=0, fft2 = 4.5m ,86243", "Test=FFT=1M,86243"});
  expect_all_mean({prp, 11, {"23"}, 0, aid}, {"PRP=" + aid + R"(,FFT2=4608K,1,2,11,-1,99,0,3,5,"23")"});
  expect_all_mean({mersenne::Test::certification, 9941, {}, 1243, aid},
                  {"Cert=" + aid + ",FFT2=3M,1,2,9941,-1,1243"});
  expect_remark("Test=FFT2=4M86243,70,1", true, "'FFT2=4M86243' is no transform length");
  expect_remark("Test=N/A,FFT2=,86243", true, "no transform length");
  expect_remark("Test=FFT2,86243", true, "no transform length");
  expect_remark("Test=FFT2=86243", true, "expected Test=");
}

TEST(Worktodo, AddedLinesStartOnTheirOwnAndAreUtf8) {
  EXPECT_EQ(joined_worktodo("", "Test=3"), "Test=3\n");
  EXPECT_EQ(joined_worktodo("Test=3", "\uFEFFTest=5\r\n\r\n# a"), "Test=3\nTest=5\r\n\r\n# a\n");
  EXPECT_EQ(joined_worktodo("Test=3\r", "\xFF\xFE#\0\xE9\0\r\0\n\0"s), "Test=3\r#\u00E9\r\n");
  EXPECT_EQ(joined_worktodo("\xFF\xFE#\0"s, "Test=5\n"), "\xFF\xFE#\0\n\0Test=5\n"s);
  EXPECT_EQ(joined_worktodo("\xFE\xFF\0#"s, "Test=5\n"), "\xFE\xFF\0#\0\nTest=5\n"s);
}

TEST(Worktodo, OtherWorkIsLeftToOthers) {
  expect_remark("Factor=N/A,86243,60,70", false, "'Factor' is not served");
  expect_remark("B1=5000;Pfactor=1,2,86243,-1,70,2", false, "'Pfactor' is not served");
  expect_remark("PRP=1,2,86243,1,\"3\"", false, "1*2^86243+1 is not a Mersenne number");
  expect_remark("PRP=1,2,86243,-1,70,0,5,1", false, "base is 5");
  expect_remark("PRP=1,2,86243,-1,70,0,3,4", false, "type is 4");
  expect_remark("PRP=1,2,11,-1,70,0,3,1,\"23\"", false, "type is 1");
}

TEST(Worktodo, MalformedLinesSayWhy) {
  expect_remark("Test 86243", true, "no '='");
  expect_remark("Test=", true, "expected Test=");
  expect_remark("Test=N/A", true, "exponent is 'N/A'");
  expect_remark("Test=86243.0", true, "exponent is '86243.0'");
  expect_remark("Test=99999999999999999999", true, "smaller");
  expect_remark("Test=0123456789ABCDEF,86243", true, "32 hex digits");
  expect_remark("Test=1,2,86243,-1", true, "expected Test=");
  expect_remark("PRP=86243", true, "expected PRP=");
  expect_remark("PRP=1,2,11,-1,23", true, "expected PRP=");
  expect_remark("PRP=1,2,11,-1,\"23", true, "quotes");
  expect_remark("PRP=1,2,11,-1,\"0x17\"", true, "a factor is '0x17'");
  expect_remark("Cert=1,2,9941,-1", true, "expected Cert=");
  expect_remark("T\0\0\0e\0\0\0s\0\0\0"s, true, "UTF-8");
  expect_remark("Test=" + std::string(100000, ','), true, "at most");
}

TEST(Worktodo, SlippedFieldsAreNotTakenForAnotherTest) {
  expect_remark("Test=11,213", true, "tf_bits is '213'");
  expect_remark("Test=13,86243,70", true, "tf_bits");
  expect_remark("PRP=1,2,29,-1,233,1103", true, "tf_bits is '233'");
  expect_remark("Test=86243,nan,1", true, "tf_bits");
}

TEST(Worktodo, LinesKeepTheirNumbersAndBytes) {
  const std::string text = "# mine\r\nTest=3\r\n\r\nFactor=5,1,2\rTest=7\n\nTest=13";
  std::vector<std::pair<std::int64_t, std::string_view>> found;
  for (const WorkLine& line : parse_worktodo(text)) found.emplace_back(line.number, line.bytes);
  const decltype(found) expected{{2, "Test=3\r\n"}, {4, "Factor=5,1,2\r"}, {5, "Test=7\n"}, {7, "Test=13"}};
  EXPECT_EQ(found, expected);
}

TEST(Worktodo, DamageToOneLineLeavesTheNextAsItWas) {
  std::mt19937 random(8);
  const std::string letters = "0123456789,,,\"\"=;#[ -.e\r\n\xFF\0"s;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = "B1=1;PRP=" + aid + ",1,2,11,-1,99,0,3,5,\"23,89\"";
    for (int edit = 0; edit < 3 && !text.empty(); ++edit) {
      const std::size_t place = random() % text.size();
      const std::size_t length = random() % 8;
      text.replace(place, length, 1, letters[random() % letters.size()]);
    }
    text += "\nTest=7";
    const std::vector<WorkLine> lines = parse_worktodo(text);
    ASSERT_TRUE(lines.back().assignment == Assignment(ll, 7)) << text;
    for (const WorkLine& line : lines) ASSERT_EQ(line.assignment.has_value(), line.remark.empty()) << text;
  }
}

}  // namespace
}  // namespace faltung::io
