#include "plan/wisdom.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "core/atomic_file.hpp"
#include "core/embedded_files.hpp"
#include "runtime/cache_folder.hpp"
#include "support/environment.hpp"

namespace faltung::test {
namespace {

std::string sample() { return read_file_or_nothing(SAMPLES "/wisdom_format_1.json"); }

std::string sample_with(const std::string& old_text, const std::string& new_text) {
  return sample().replace(sample().find(old_text), old_text.size(), new_text);
}

Timings timings_of(std::int64_t size, const std::string& method = "direct", double seconds = 1) {
  return {{"kind", {size}}, {{method, {{"rows", 4}}, seconds}}};
}

class StoredWisdom : public testing::Test {
 protected:
  StoredWisdom() {
    device.info.id = "cuda:0";
    device.info.name = "A made-up card";
    device.architecture = "sample";
    file = wisdom_file(device).value_or("");
    create_directories(file.parent_path());
  }

  PrivateCache cache;
  Device device;
  std::filesystem::path file;
};

TEST(WisdomFormat, Format1StaysReadable) {
  const Wisdom wisdom = parse_wisdom(sample());
  ASSERT_EQ(wisdom.size(), 2);
  EXPECT_EQ(wisdom[0].problem,
            (Signature{"convolve float32 to float32 in float32", {1, 1, 8192, 8192, 1, 15, 15}}));
  ASSERT_EQ(wisdom[0].candidates.size(), 2);
  const Candidate& first = wisdom[0].candidates[0];
  EXPECT_TRUE(first.is_same_recipe({"tile-fft", {{"height", 64}, {"values", 32}, {"width", 128}}}));
  EXPECT_EQ(first.seconds, 0.0005);
  EXPECT_EQ(first.basis, Basis::wisdom);
  EXPECT_EQ(wisdom[1].candidates.at(0).seconds, 7.5e-6);
}

TEST(WisdomFormat, AnEditorsMarksAndUnknownKeysChangeNothing) {
  EXPECT_EQ(parse_wisdom("\xef\xbb\xbf" + sample_with("\n", "\r\n")).size(), 2);
  EXPECT_EQ(parse_wisdom(sample_with("\"api\"", "\"note\":[1],\"api\"")).size(), 2);
}

TEST(WisdomFormat, DamagedTextIsNoWisdom) {
  const std::string whole = sample();
  for (std::size_t length = 0; length < whole.size() - 1; ++length) {
    EXPECT_TRUE(parse_wisdom(whole.substr(0, length)).empty()) << length;
  }
  for (const std::string& text :
       {std::string("[]"), std::string("null"), std::string(100000, '['), sample_with("\"format\":1,", ""),
        sample_with("8192", "\"8192\""), sample_with("0.0005", "1e999"), sample_with("0.0005", "null"),
        sample_with("\"tile-fft\"", "3"), sample_with(":64", ":[64]"), sample_with("convolve", "\xff")}) {
    EXPECT_TRUE(parse_wisdom(text).empty()) << text.substr(0, 300);
  }
}

TEST(WisdomFormat, ATimeThatIsNotPositiveIsLeftOut) {
  for (const char* seconds : {"0", "-1"}) {
    EXPECT_EQ(parse_wisdom(sample_with("0.0005", seconds)).at(0).candidates.size(), 1);
  }
}

TEST(WisdomFormat, ShippedTuningIsFoundByItsArchitecture) {
  Device device;
  for (const auto& [name, text] : embedded_files()) {
    if (!name.starts_with("tuning/")) continue;
    device.architecture = std::filesystem::path(name).stem();
    EXPECT_FALSE(shipped_tuning(device).empty()) << name;
  }
  device.architecture = "unheard of";
  EXPECT_TRUE(shipped_tuning(device).empty());
}

TEST_F(StoredWisdom, IsWrittenInFormat1) {
  for (const Timings& timings : parse_wisdom(sample())) ASSERT_TRUE(store_wisdom(device, timings));
  EXPECT_EQ(read_file_or_nothing(file), sample());
}

TEST_F(StoredWisdom, NewTimesReplaceOnlyThoseOfTheirMethodAndProblem) {
  for (const Timings& timings :
       {timings_of(1, "direct", 1), timings_of(1, "fft", 2), timings_of(2), timings_of(1, "direct", 3)}) {
    ASSERT_TRUE(store_wisdom(device, timings));
  }
  const Wisdom wisdom = stored_wisdom(device);
  ASSERT_EQ(wisdom.size(), 2);
  ASSERT_EQ(wisdom[0].candidates.size(), 2);
  EXPECT_EQ(wisdom[0].candidates[0].seconds, 2);
  EXPECT_EQ(wisdom[0].candidates[1].seconds, 3);
}

TEST_F(StoredWisdom, IsSharedByCardsOfOneModelUnderOneApi) {
  ASSERT_TRUE(store_wisdom(device, timings_of(1)));
  device.info.id = "cuda:3";
  EXPECT_EQ(stored_wisdom(device).size(), 1);
  device.info.id = "opencl:0";
  EXPECT_EQ(stored_wisdom(device).size(), 0);
  device.info = {.id = "cuda:0", .name = "../\"Another\"\n\xff card", .driver = ""};
  EXPECT_EQ(stored_wisdom(device).size(), 0);
  ASSERT_TRUE(store_wisdom(device, timings_of(1)));
  EXPECT_EQ(stored_wisdom(device).size(), 1);
}

TEST_F(StoredWisdom, ADamagedFileIsReplaced) {
  for (const std::string& text :
       {sample().substr(0, 200), std::string("7"), std::string(R"({"format":"x"})")}) {
    write_file_atomically(file, text);
    EXPECT_TRUE(stored_wisdom(device).empty());
    EXPECT_TRUE(store_wisdom(device, timings_of(1)));
    EXPECT_EQ(stored_wisdom(device).size(), 1);
  }
}

TEST_F(StoredWisdom, ALaterFormatIsNeitherUsedNorTouched) {
  const std::string later = sample_with("\"format\":1", "\"format\":2");
  write_file_atomically(file, later);
  EXPECT_TRUE(stored_wisdom(device).empty());
  EXPECT_FALSE(store_wisdom(device, timings_of(1)));
  EXPECT_EQ(read_file_or_nothing(file), later);
}

TEST_F(StoredWisdom, AFolderThatCannotBeMadeIsNoError) {
  remove(file.parent_path());
  write_file_atomically(file.parent_path(), "a file");
  EXPECT_FALSE(store_wisdom(device, timings_of(1)));
  EXPECT_TRUE(stored_wisdom(device).empty());
}

TEST_F(StoredWisdom, ProcessesAndThreadsThatWriteAtOnceLoseNothing) {
  constexpr int writers = 4;
  constexpr int each = 10;
  const auto write = [&](int writer) {
    for (int index = 0; index < each; ++index) store_wisdom(device, timings_of(1 + writer * each + index));
  };
  std::array<pid_t, writers> children{};
  for (int writer = 0; writer < writers; ++writer) {
    children.at(writer) = fork();
    if (children.at(writer) != 0) continue;
    write(writer);
    _exit(0);
  }
  std::vector<std::jthread> threads(writers);
  for (int writer = 0; writer < writers; ++writer) threads[writer] = std::jthread(write, writers + writer);
  threads.clear();
  for (const pid_t child : children) EXPECT_EQ(waitpid(child, nullptr, 0), child);
  EXPECT_EQ(stored_wisdom(device).size(), 2 * writers * each);
}

}  // namespace
}  // namespace faltung::test
