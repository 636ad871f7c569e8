#include "ops/mersenne/prove/proof_power.hpp"

#include <sys/statvfs.h>

#include <algorithm>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "ops/mersenne/prove/proof.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;
namespace {

/// A step in power halves the certifier's work and doubles the prover's, so it pays when the exponent has
/// grown fourfold. Power 10 is reached at 105 million.
int usual_power(std::int64_t exponent) {
  int power = 0;
  while (power < 10 && exponent >= std::int64_t{400} << (2 * power)) ++power;
  return power;
}

/// Where no checkpoint names it, the earliest residue shows it, since each power starts at half the last
/// one's.
int begun_power(const Session& session) {
  const Checkpoint& record = session.record;
  if (record.purpose.proof_power > 0) return record.purpose.proof_power;
  for (int power = most_proof_power; power > 0; --power) {
    if (is_saved(session, ceil_div(record.exponent, power_of_two(power)))) return power;
  }
  return usual_power(record.exponent);
}

/// The free space, and what files will take of it, in bytes of whole blocks.
class Disk {
 public:
  explicit Disk(const Session& session) : session_(session) {
    struct statvfs disk {};
    if (statvfs(session.store.folder().c_str(), &disk) != 0 || disk.f_frsize == 0) return;
    block_ = static_cast<std::int64_t>(disk.f_frsize);
    free_ = static_cast<double>(disk.f_bavail) * static_cast<double>(block_);
  }

  [[nodiscard]] double free() const { return free_; }

  [[nodiscard]] double for_residues(std::int64_t count) const {
    return static_cast<double>(count * round_up(residue_file_bytes(session_.record.exponent), block_));
  }

  [[nodiscard]] double for_test(int power, std::int64_t end) const {
    // Two checkpoints of three residues lie beside a third while it is written.
    constexpr std::int64_t in_checkpoints = 9;
    // The residues' folder, the log, the result, its receipt and the work file's new copy.
    constexpr std::int64_t small_files = 5;
    const std::int64_t to_come = std::ranges::count_if(
        proof_iterations(session_.record.exponent, power),
        [&](std::int64_t iteration) { return iteration <= end && !is_saved(session_, iteration); });
    return for_residues(to_come + power + 1 + in_checkpoints) + static_cast<double>(small_files * block_) -
           in_present_checkpoints();
  }

 private:
  [[nodiscard]] double in_present_checkpoints() const {
    const fs::path newest = checkpoint_file(session_.store.folder(), Test::prp, session_.record.exponent);
    double bytes = 0;
    for (const fs::path& file : {newest, previous_of(newest)}) {
      std::error_code error;
      if (const std::uintmax_t size = file_size(file, error); !error) bytes += static_cast<double>(size);
    }
    return bytes;
  }

  const Session& session_;
  std::int64_t block_ = 1;
  double free_ = std::numeric_limits<double>::infinity();
};

std::string size_text(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.2f} GB", bytes / 1e9);
  return bytes >= 1e6 ? fmt::format("{:.2f} MB", bytes / 1e6) : fmt::format("{:.0f} kB", bytes / 1e3);
}

}  // namespace

bool has_saved_residues(const Session& session) {
  std::error_code ignored;
  return session.store.is_open() &&
         exists(residue_folder(session.store.folder(), session.record.exponent), ignored);
}

bool is_saved(const Session& session, std::int64_t iteration) {
  const std::int64_t exponent = session.record.exponent;
  std::error_code ignored;
  const std::uintmax_t bytes = file_size(residue_file(session.store.folder(), exponent, iteration), ignored);
  return static_cast<std::int64_t>(bytes) == residue_file_bytes(exponent);
}

int default_proof_power(const Session& session, std::int64_t end) {
  const Proving proving = session.setting.proving;
  const bool is_begun = has_saved_residues(session);
  if (proving == Proving::never || (proving == Proving::if_begun && !is_begun)) return 0;
  const int wanted = is_begun ? begun_power(session) : usual_power(session.record.exponent);
  const Disk disk(session);
  const auto fits = [&](int power) {
    // The residues of a new proof leave half of the room to the rest of the machine.
    return disk.for_test(power, end) <= disk.free() &&
           (is_begun || disk.for_residues(power_of_two(power)) <= disk.free() / 2);
  };
  int power = wanted;
  while (power > 0 && !fits(power)) --power;
  if (power < wanted) {
    session.monitor.notice("M{}: the disk has room for {} where {} was planned", session.record.exponent,
                           power == 0 ? "no proof" : fmt::format("a proof of power {}", power),
                           fmt::format("power {}", wanted));
  }
  return power;
}

void require_room_for_proof(const Session& session, int power, std::int64_t end) {
  const Disk disk(session);
  const double needed = disk.for_test(power, end);
  if (needed <= disk.free()) return;
  fail(ErrorKind::io,
       "{}: a proof of power {} needs {} of disk space, and {} are free; make room, or lower the power",
       session.store.folder().string(), power, size_text(needed), size_text(disk.free()));
}

}  // namespace faltung::mersenne
