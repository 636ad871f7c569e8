#include <sys/resource.h>

#include <csignal>

#include "ops/mersenne/prove/checkpoint.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "runtime/cache_folder.hpp"
#include "testing.hpp"

namespace faltung::mersenne {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;
using test::fails_with;

constexpr std::int64_t exponent = 9949;

class MersenneCheckpoints : public MersenneFixture {
 protected:
  void run_to(std::int64_t iteration) { std::ignore = prp(exponent, {}, stored(iteration)); }

  /// Runs on to iteration 1000, checks the residue, and returns where it began.
  std::int64_t resume() {
    Options watched = stored(1000);
    std::optional<std::int64_t> first;
    watched.on_progress = [&](const Progress& now) { return first = first.value_or(now.iteration), true; };
    EXPECT_EQ(prp(exponent, {}, watched).res64, low_bits(squared(3, 1000, exponent)));
    return first.value_or(-1);
  }

  const fs::path newest = folder / "M9949-prp.checkpoint";
  const fs::path previous = folder / "M9949-prp.previous";
};

/// Files cannot grow past a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::ignore = std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

std::string resealed(std::string bytes) {
  bytes.resize(bytes.size() - 32);
  return bytes + digest(bytes);
}

TEST_F(MersenneCheckpoints, ResumeAtManyIterationsAndMethods) {
  constexpr std::int64_t large = 700001;
  options.shift = large - 1;
  mpz_class expected = 3;
  for (std::int64_t iteration = 0, step = 1; iteration < 100; ++step) {
    options.method = step % 3 == 0 ? "gmp" : step % 3 == 1 ? "m61" : "m31-m61";
    iteration += step;
    expected = squared(expected, step, large);
    ASSERT_EQ(prp(large, {}, stored(iteration)).res64, low_bits(expected)) << iteration;
  }
  EXPECT_EQ(notices, Names());
}

TEST_F(MersenneCheckpoints, StopsAtEveryReportLoseNothing) {
  constexpr std::int64_t small = 2309;
  for (const auto test : {mersenne::Test::lucas_lehmer, mersenne::Test::prp}) {
    const auto run = [&](const Options& each) {
      return test == mersenne::Test::prp ? run_prp(small, {}, each, {.check_iterations = 300})
                                         : lucas_lehmer(small, each);
    };
    Options stopping = stored();
    int reports = 0;
    std::int64_t reached = 0;
    // Runs are granted 0 to 4 reports in turn, so that stops fall within checks and the test still ends.
    int allowed = 0;
    stopping.on_progress = [&](const Progress& now) {
      EXPECT_GE(now.iteration, reached);
      reached = now.iteration;
      return ++reports <= allowed % 5;
    };
    std::optional<Result> result;
    for (; !result; ++allowed, reports = 0) {
      try {
        result = run(stopping);
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), ErrorKind::cancelled);
      }
    }
    EXPECT_GT(allowed, 3);
    EXPECT_EQ(result->res64, run(options).res64);
    EXPECT_EQ(result->checks_failed, 0);
  }
}

TEST_F(MersenneCheckpoints, ACallbackThatThrowsSavesToo) {
  Options throwing = stored();
  throwing.on_progress = [](const Progress& now) {
    return now.iteration < 20 || (throw std::range_error("mine"), true);
  };
  EXPECT_THROW(std::ignore = prp(exponent, {}, throwing), std::range_error);
  EXPECT_GE(resume(), 20);
}

TEST_F(MersenneCheckpoints, AreWrittenByTheClock) {
  Options watched = stored();
  watched.checkpoint_seconds = 0;
  bool was_there = false;
  watched.on_progress = [&](const Progress& now) {
    was_there = was_there || (now.iteration < exponent - 2 && exists(previous));
    return true;
  };
  EXPECT_EQ(prp(exponent, {}, watched).checks_passed, 1);
  EXPECT_TRUE(was_there);
}

TEST_F(MersenneCheckpoints, AFaultThatWasSavedIsCaughtAfterResuming) {
  Faults faults = fault_at(3);
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "stopped at iteration",
                         [&] { std::ignore = run_prp(exponent, {}, stopping_at(100), faults.setting()); }));
  EXPECT_GE(resume(), 100);
  EXPECT_TRUE(noticed("rolling back to 0"));
}

TEST_F(MersenneCheckpoints, AFinishedTestIsReportedAgainWithoutADevice) {
  const PrpOptions cofactor{{"1485761479"}, 3};
  const std::string fermat = result_line(prp(1063, cofactor, stored()));
  const std::string lucas = result_line(lucas_lehmer(1063, stored()));
  EXPECT_EQ(notices, Names{});
  Faults counts;
  EXPECT_EQ(result_line(run_prp(1063, cofactor, stored(), counts.setting())), fermat);
  EXPECT_EQ(result_line(run_lucas_lehmer(1063, stored(), counts.setting())), lucas);
  EXPECT_TRUE(counts.engines.empty());
  EXPECT_EQ(notices.size(), 2);
  EXPECT_TRUE(noticed("has finished before"));
  EXPECT_FALSE(prp(1063, {}, stored()).is_prime);

  discard(folder, mersenne::Test::prp, 1063);
  discard(folder, mersenne::Test::lucas_lehmer, 1063);
  EXPECT_EQ(files(), Names{"1063-3.proof"});
}

TEST_F(MersenneCheckpoints, AnEarlierLimitLeavesThemAlone) {
  run_to(2000);
  const std::string before = contents_of(newest);
  EXPECT_EQ(resume(), 0);
  EXPECT_TRUE(noticed("at iteration 2000, past 1000"));
  EXPECT_EQ(contents_of(newest), before);
}

TEST_F(MersenneCheckpoints, KeepTheirShift) {
  run_to(10);
  options.shift = 77;
  EXPECT_EQ(prp(exponent, {}, stored(20)).shift, 1);
  EXPECT_TRUE(noticed("began with shift 1"));
}

TEST_F(MersenneCheckpoints, ADamagedOneFallsBack) {
  run_to(200);
  run_to(400);
  flip_middle_bit(newest);
  EXPECT_EQ(resume(), 200);
  EXPECT_TRUE(noticed("M9949-prp.checkpoint: the checkpoint is damaged"));
  EXPECT_TRUE(noticed("previous one, at iteration 200"));

  write_file(newest, "");
  flip_middle_bit(previous);
  EXPECT_EQ(resume(), 0);
  EXPECT_TRUE(noticed("starts again"));
  EXPECT_EQ(files(), (Names{"M9949-prp.checkpoint", "M9949-prp.checkpoint.damaged",
                            "M9949-prp.checkpoint.damaged-2", "M9949-prp.previous.damaged"}));
}

TEST_F(MersenneCheckpoints, ACrashBetweenTheRenamesLosesNothing) {
  run_to(400);
  rename(newest, previous);
  EXPECT_EQ(resume(), 400);
  EXPECT_EQ(files(), (Names{"M9949-prp.checkpoint", "M9949-prp.previous"}));
}

TEST_F(MersenneCheckpoints, OtherWorkAndLaterFormatsAreRefusedAndKept) {
  std::ignore = prp(9941, {}, stored(10));
  std::ignore = lucas_lehmer(exponent, stored(10));
  run_to(10);
  std::string later = contents_of(newest);
  later.at(later.find('\n') + 1) = 3;
  for (const auto& [bytes, cause] :
       {std::pair(contents_of(folder / "M9941-prp.checkpoint"), "is of the PRP test of M9941, not"),
        {contents_of(folder / "M9949-ll.checkpoint"), "is of the Lucas-Lehmer test"},
        {resealed(later), "has format 3"}}) {
    write_file(newest, bytes);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, cause, [&] { run_to(20); }));
    EXPECT_EQ(contents_of(newest), bytes);
  }
}

TEST_F(MersenneCheckpoints, AFullDiskKeepsTheLastGoodState) {
  run_to(200);
  run_to(400);
  const auto fills = [&] {
    const FileSizeLimit limit(100);
    return fails_with(ErrorKind::io, "M9949-prp.checkpoint: cannot write", [&] { run_to(600); });
  };
  EXPECT_TRUE(fills());
  EXPECT_EQ(files(), (Names{"M9949-prp.checkpoint", "M9949-prp.previous"}));
  EXPECT_EQ(resume(), 400);
}

TEST_F(MersenneCheckpoints, AFolderServesOneTestAtATime) {
  {
    const FolderLock lock(folder);
    EXPECT_TRUE(fails_with(ErrorKind::invalid_argument, "another test is running", [&] { run_to(10); }));
    EXPECT_EQ(run_prp(exponent, {}, stored(10), {&lock}).iteration, 10);
  }
  EXPECT_EQ(resume(), 10);
}

TEST_F(MersenneCheckpoints, ADurableWriteKeepsLinksAndPermissions) {
  write_file(folder / "real", "old");
  permissions(folder / "real", fs::perms::owner_read | fs::perms::owner_write);
  create_symlink(fs::path("real"), folder / "link");
  write_durably(folder / "link", "new");
  EXPECT_EQ(contents_of(folder / "real"), "new");
  EXPECT_EQ(status(folder / "real").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(files(), (Names{"link", "real"}));
}

TEST_F(MersenneCheckpoints, AnyCutOrFlippedBitIsDamage) {
  EXPECT_THROW(std::ignore = prp(127, {}, stopping_at(20)), Error);
  const std::string whole = contents_of(folder / "M127-prp.checkpoint");
  ASSERT_EQ(encode_checkpoint(decode_checkpoint(whole, "whole").value()), whole);
  for (std::size_t index = 0; index < whole.size(); ++index) {
    std::string changed = whole;
    changed[index] = static_cast<char>(changed[index] ^ (1 << index % 8));
    ASSERT_FALSE(decode_checkpoint(changed, "changed")) << index;
    ASSERT_FALSE(decode_checkpoint(whole.substr(0, index), "cut")) << index;
    // Under a right checksum, whatever is accepted is written back with the same size.
    if (index < 36 || index >= whole.size() - 32) continue;
    const std::optional<Checkpoint> forged = decode_checkpoint(resealed(changed), "forged");
    ASSERT_TRUE(!forged || encode_checkpoint(*forged).size() == whole.size()) << index;
  }
}

TEST_F(MersenneCheckpoints, FilesOfFormatOneStillResume) {
  copy(fs::path(FALTUNG_MERSENNE_SAMPLES) / "format-1", folder, fs::copy_options::recursive);
  options.shift.reset();
  Faults counts;
  const Result lucas = run_lucas_lehmer(607, stored(), counts.setting());
  EXPECT_TRUE(lucas.is_prime);
  EXPECT_EQ(lucas.shift, 123);
  EXPECT_EQ(counts.squarings, 604 - 300);

  const Result fermat = prp(607, {}, stored());
  EXPECT_TRUE(fermat.is_prime);
  EXPECT_EQ(std::tuple(fermat.shift, fermat.checks_failed, fermat.proof_power), std::tuple(123, 3, 2));
  EXPECT_EQ(notices, Names());

  const Result finished = prp(11, {{"23"}}, stored());
  EXPECT_EQ(std::tuple(finished.is_prime, finished.timestamp, finished.device, finished.proof_md5),
            std::tuple(true, 1'700'000'000, "cuda:0", "0123456789abcdef0123456789abcdef"));
}

TEST_F(MersenneCheckpoints, FilesOfFormatTwoStillResume) {
  copy(fs::path(FALTUNG_MERSENNE_SAMPLES) / "format-2", folder, fs::copy_options::recursive);
  options.shift.reset();
  Faults counts;
  Setting counted = counts.setting();
  counted.double_check = "0123456789ABCDEF0123456789ABCDEF";
  EXPECT_TRUE(run_prp(607, {}, stored(), counted).is_prime);
  EXPECT_EQ(counts.squarings, 0);
}

}  // namespace
}  // namespace faltung::mersenne
