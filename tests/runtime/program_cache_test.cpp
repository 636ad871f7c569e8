#include "runtime/program_cache.hpp"

#include <fstream>
#include <latch>
#include <thread>

#include "runtime/cache_folder.hpp"
#include "support/assertions.hpp"
#include "support/environment.hpp"
#include "support/fake_accelerator.hpp"

namespace faltung::test {
namespace {

namespace fs = std::filesystem;

ProgramSource source_with(std::int64_t width) {
  return {.entry = "memory/convert", .threads = 64, .integers = {{"TILE_WIDTH", width}}};
}

/// A new device has nothing in memory, like a new process.
std::size_t compiles_in_a_new_process(const ProgramSource& source = source_with(1),
                                      const std::string& compiler = "1.0") {
  FakeAccelerator device;
  device.info.driver = compiler;
  EXPECT_NE(device.make_kernel(source), nullptr);
  return device.compiled().size();
}

class CompileCache : public testing::Test {
 protected:
  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(cache.folder / "programs"), {}};
  }

  PrivateCache cache;
};

TEST_F(CompileCache, AProcessCompilesOnceAndThenUsesItsMemory) {
  const FakeAccelerator device;
  EXPECT_NE(device.make_kernel(source_with(1)), device.make_kernel(source_with(1)));
  EXPECT_EQ(device.compiled().size(), 1);
  EXPECT_EQ(device.loads(), 0);
}

TEST_F(CompileCache, ASecondProcessCompilesNothing) {
  EXPECT_EQ(compiles_in_a_new_process(), 1);
  EXPECT_EQ(compiles_in_a_new_process(), 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(CompileCache, AnyChangeOfSourceOrCompilerMisses) {
  std::vector<ProgramSource> sources(7, source_with(1));
  sources[1].entry = "convolve/direct";
  sources[2].threads = 128;
  sources[3].shared_bytes = 16;
  sources[4].resident_groups = 2;
  sources[5].integers["TILE_WIDTH"] = 2;
  sources[6].types["INPUT"] = ElementType::uint16;
  for (const ProgramSource& source : sources) EXPECT_EQ(compiles_in_a_new_process(source), 1);
  sources[6].types["INPUT"] = ElementType::float16;
  EXPECT_EQ(compiles_in_a_new_process(sources[6]), 1);
  EXPECT_EQ(compiles_in_a_new_process(sources[0], "1.1"), 1);
}

TEST_F(CompileCache, ADamagedFileNeverReachesTheDriverAndIsReplaced) {
  compiles_in_a_new_process();
  const fs::path file = files().at(0);
  const std::string whole = read_file_or_nothing(file);
  std::vector<std::string> damaged{whole + "x", std::string(whole.size(), '\0')};
  for (const std::size_t at : {std::size_t{0}, std::size_t{31}, std::size_t{32}, whole.size() - 1}) {
    damaged.push_back(whole.substr(0, at));
    damaged.push_back(whole);
    damaged.back()[at] ^= 1;
  }
  for (const std::string& contents : damaged) {
    std::ofstream(file, std::ios::binary) << contents;
    EXPECT_EQ(compiles_in_a_new_process(), 1);
    EXPECT_TRUE(read_file_or_nothing(file) == whole);
  }
}

TEST_F(CompileCache, ABinaryThatTheDriverRefusesIsCompiledAgain) {
  struct Refusing : FakeAccelerator {
    [[nodiscard]] std::shared_ptr<Program> load(const ProgramSource&, const std::string&) const override {
      fail(ErrorKind::device, "refused");
    }
  };
  compiles_in_a_new_process(source_with(1), "");
  const Refusing device;
  EXPECT_NE(device.make_kernel(source_with(1)), nullptr);
  EXPECT_EQ(device.compiled().size(), 1);
}

TEST_F(CompileCache, AFailedCompileIsReportedEachTimeAndLeavesNothing) {
  struct Failing : FakeAccelerator {
    [[nodiscard]] Compiled compile(const ProgramSource&) const override {
      fail(ErrorKind::device, "no luck");
    }
  };
  const Failing device;
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_TRUE(fails_with(ErrorKind::device, "no luck", [&] { (void)device.make_kernel(source_with(1)); }));
  }
  EXPECT_TRUE(fs::is_empty(cache.folder));
}

// Permissions do not bind root, but these obstacles do.
TEST_F(CompileCache, ACacheThatCannotBeWrittenCostsOnlyTime) {
  compiles_in_a_new_process();
  const fs::path file = files().at(0);
  fs::remove(file);
  fs::create_directory(file);
  EXPECT_EQ(compiles_in_a_new_process(), 1);
  EXPECT_EQ(files().size(), 1);

  fs::remove_all(cache.folder / "programs");
  std::ofstream(cache.folder / "programs") << "a file";
  EXPECT_EQ(compiles_in_a_new_process(), 1);
  EXPECT_EQ(read_file_or_nothing(cache.folder / "programs"), "a file");
}

TEST_F(CompileCache, AReadOnlyCacheStillServes) {
  compiles_in_a_new_process();
  fs::permissions(files().at(0), fs::perms::owner_read);
  fs::permissions(cache.folder / "programs", fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_EQ(compiles_in_a_new_process(), 0);
  EXPECT_EQ(compiles_in_a_new_process(source_with(2)), 1);
  fs::permissions(cache.folder / "programs", fs::perms::owner_all);
}

TEST_F(CompileCache, ManyThreadsCompileEachProgramOnceForEachDevice) {
  constexpr int threads = 16;
  constexpr int programs = 8;
  const std::array<FakeAccelerator, 2> devices{FakeAccelerator(), FakeAccelerator()};
  std::latch start(threads);
  std::vector<std::jthread> workers(threads);
  for (int thread = 0; thread < threads; ++thread) {
    workers[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      for (int step = 0; step < programs; ++step) {
        EXPECT_NE(devices.at(thread % 2).make_kernel(source_with((thread / 4 + step) % programs)), nullptr);
      }
    });
  }
  workers.clear();
  for (const FakeAccelerator& device : devices)
    EXPECT_EQ(device.compiled().size() + device.loads(), programs);
  EXPECT_EQ(files().size(), programs);
}

TEST(CacheFolder, FollowsTheEnvironment) {
  const auto folder_under = [](const char* own, const char* xdg, const char* home) {
    const ScopedVariable first("FALTUNG_CACHE_DIR", own);
    const ScopedVariable second("XDG_CACHE_HOME", xdg);
    const ScopedVariable third("HOME", home);
    return cache_folder().value_or("none");
  };
  EXPECT_EQ(folder_under("own", "/xdg", "/home"), "own");
  EXPECT_EQ(folder_under("", "/xdg", "/home"), "/xdg/faltung");
  EXPECT_EQ(folder_under(nullptr, "relative", "/home"), "/home/.cache/faltung");
  EXPECT_EQ(folder_under(nullptr, nullptr, nullptr), "none");
}

TEST(CacheFolder, WithoutOneProgramsStillCompile) {
  const ScopedVariable own("FALTUNG_CACHE_DIR", nullptr);
  const ScopedVariable xdg("XDG_CACHE_HOME", nullptr);
  const ScopedVariable home("HOME", nullptr);
  EXPECT_EQ(compiles_in_a_new_process(), 1);
  EXPECT_EQ(compiles_in_a_new_process(), 1);
}

}  // namespace
}  // namespace faltung::test
