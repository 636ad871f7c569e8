#include "core/atomic_file.hpp"

#include <unistd.h>

#include <fstream>
#include <iterator>
#include <latch>
#include <thread>
#include <vector>

#include "support/assertions.hpp"

namespace faltung::test {
namespace {

namespace fs = std::filesystem;

class AtomicFiles : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  [[nodiscard]] std::string contents() const {
    std::ifstream stream(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  const fs::path folder = fs::temp_directory_path() / ("faltung-atomic-" + std::to_string(getpid()));
  const fs::path path = folder / "result.txt";
};

TEST_F(AtomicFiles, CommitReplacesAnOlderFile) {
  write_file_atomically(path, "older and longer");
  write_file_atomically(path, "newer");
  EXPECT_EQ(contents(), "newer");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(AtomicFiles, WithoutACommitAnOlderFileStaysAndNothingElse) {
  write_file_atomically(path, "older");
  {
    const AtomicFile file(path);
    std::ofstream(file.temporary_path()) << "half";
  }
  EXPECT_EQ(contents(), "older");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(AtomicFiles, ManyMayBeOpenOnManyThreads) {
  constexpr int count = 80;
  std::latch all_open(count);
  std::vector<std::jthread> threads(count);
  for (int index = 0; index < count; ++index) {
    threads[index] = std::jthread([&, index] {
      AtomicFile file(index % 2 == 0 ? path : folder / std::to_string(index));
      std::ofstream(file.temporary_path()) << "whole";
      all_open.arrive_and_wait();
      file.commit();
    });
  }
  threads.clear();
  EXPECT_EQ(contents(), "whole");
  EXPECT_EQ(file_count(), 1 + count / 2);
}

TEST_F(AtomicFiles, LinksAreFollowedEvenToAFileThatIsYetToAppear) {
  fs::create_symlink("second", folder / "first");
  fs::create_symlink(path, folder / "second");
  for (const char* text : {"older", "newer"}) {
    write_file_atomically(folder / "first", text);
    EXPECT_EQ(contents(), text);
    EXPECT_TRUE(is_symlink(folder / "first") && is_symlink(folder / "second"));
  }
  fs::create_symlink("loop", folder / "loop");
  EXPECT_TRUE(fails_with(ErrorKind::io, "loop", [&] { write_file_atomically(folder / "loop", ""); }));
}

TEST_F(AtomicFiles, FailuresNameTheDestination) {
  EXPECT_TRUE(
      fails_with(ErrorKind::io, "absent/file", [&] { write_file_atomically(folder / "absent/file", ""); }));
  fs::create_directory(path);
  EXPECT_TRUE(fails_with(ErrorKind::io, "result.txt", [&] { write_file_atomically(path, "text"); }));
  EXPECT_EQ(file_count(), 1);
}

}  // namespace
}  // namespace faltung::test
