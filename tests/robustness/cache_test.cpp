// Many threads and processes on one cache, and a cache on a full disk.

#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "faltung/faltung.hpp"
#include "robustness/faults.hpp"
#include "robustness/jobs.hpp"
#include "runtime/cache_folder.hpp"
#include "support/devices.hpp"
#include "support/random.hpp"

namespace faltung::test {
namespace {

namespace fs = std::filesystem;

/// Tells a process that it is one of a crowd.
constexpr const char* shared_folder_variable = "FALTUNG_TEST_SHARED_CACHE";

/// Four threads take the same jobs, two by two in the same order.
void run_crowd(const std::string& device) {
  std::vector<const Job*> chosen;
  for (const Job& job : jobs()) {
    if (job.name == "direct" || job.name == "convert" || job.name == "fft" || job.name == "counts")
      chosen.push_back(&job);
  }
  std::vector<std::jthread> threads(4);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::jthread([&, thread] {
      for (std::size_t step = 0; step < 3 * chosen.size(); ++step) {
        const Job& job = *chosen[(step + thread / 2) % chosen.size()];
        EXPECT_TRUE(agree(job.plan({device, thread % 2 == 0 ? "cpu" : device})(), job.expected()));
      }
    });
  }
}

/// This test alone, in a new process.
pid_t start_again() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  const ScopedVariable shards("GTEST_TOTAL_SHARDS", nullptr);
  const ScopedVariable shard("GTEST_SHARD_INDEX", nullptr);
  std::string program = fs::read_symlink("/proc/self/exe");
  std::string filter = fmt::format("--gtest_filter={}.{}", test.test_suite_name(), test.name());
  std::string brief = "--gtest_brief=1";
  const std::array<char*, 4> arguments{program.data(), filter.data(), brief.data(), nullptr};
  pid_t child = 0;
  EXPECT_EQ(posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ), 0);
  return child;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path());
  }
  return files;
}

class OneCache : public testing::TestWithParam<std::string> {
 protected:
  const std::string device = GetParam();
  const ColdCache cache{device};
};

TEST_P(OneCache, ServesManyThreadsOfManyProcesses) {
  if (const char* folder = std::getenv(shared_folder_variable)) {
    const ScopedVariable shared("FALTUNG_CACHE_DIR", folder);
    return run_crowd(device);
  }
  const ScopedVariable shared(shared_folder_variable, cache.folder.c_str());
  std::array<pid_t, 4> children{};
  for (pid_t& child : children) child = start_again();
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  for (const fs::path& file : files_in(cache.folder)) EXPECT_NE(file.extension(), ".part");

  std::atomic<int> compiles = 0;
  source_editor() = [&](std::string&) { ++compiles; };
  run_crowd(device);
  source_editor() = nullptr;
  EXPECT_EQ(compiles, 0);
}

INSTANTIATE_TEST_SUITE_P(, OneCache, testing::ValuesIn(devices_under_test()),
                         [](const auto& each) { return as_test_name(each.param); });

class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST(FullDisk, CostsOnlyTimeAndKeepsOlderWisdom) {
  const PrivateCache cache;
  const auto measure = [](std::int64_t length) {
    const Array input = random_array(ElementType::complex64, {length});
    return agree(fft(input, {.device = "cpu", .effort = Effort::measure}), fft(input, {.device = "cpu"}));
  };
  ASSERT_TRUE(measure(4096));
  const std::vector<fs::path> files = files_in(cache.folder);
  const std::string wisdom = read_file_or_nothing(files.at(0));
  const std::size_t descriptors = files_in("/proc/self/fdinfo").size();
  for (const rlim_t bytes : {std::size_t{0}, wisdom.size()}) {
    const bool is_right = [&] {
      const FileSizeLimit limit(bytes);
      return static_cast<bool>(measure(6000));
    }();
    EXPECT_TRUE(is_right);
    EXPECT_EQ(files_in(cache.folder), files);
    EXPECT_EQ(read_file_or_nothing(files.at(0)), wisdom);
  }
  EXPECT_EQ(files_in("/proc/self/fdinfo").size(), descriptors);
}

}  // namespace
}  // namespace faltung::test
