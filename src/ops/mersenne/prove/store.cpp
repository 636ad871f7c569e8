#include "ops/mersenne/prove/store.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/thread_start.hpp"
#include "ops/mersenne/prove/durable_file.hpp"
#include "ops/mersenne/square/capacity.hpp"

namespace faltung::mersenne {
namespace fs = std::filesystem;
namespace {

std::string work_of(const Checkpoint& checkpoint) {
  constexpr std::array names{"Lucas-Lehmer test", "PRP test", "certification"};
  return fmt::format("the {} of M{}", names.at(static_cast<std::size_t>(checkpoint.test)),
                     checkpoint.exponent);
}

void require_same_work(const Checkpoint& found, const Checkpoint& wanted, const fs::path& file) {
  if (found.test != wanted.test || found.exponent != wanted.exponent) {
    reject("{}: the checkpoint is of {}, not {}; move it away or use another folder", file.string(),
           work_of(found), work_of(wanted));
  }
  if (found.identity != wanted.identity) {
    reject("{}: the checkpoint has another start or number of squarings; move it away or use another folder",
           file.string());
  }
}

fs::path set_aside(const fs::path& file) {
  std::error_code error;
  const fs::path target = unused_name(file.string() + ".damaged");
  rename(file, target, error);
  if (error) fail(ErrorKind::io, "{}: is damaged, and cannot be renamed: {}", file.string(), error.message());
  return target;
}

}  // namespace

Store::Store(fs::path folder, const FolderLock* callers_lock) : folder_(std::move(folder)) {
  if (is_open() && callers_lock == nullptr) lock_.emplace(folder_);
}

void Store::close() {
  flush();
  folder_.clear();
}

std::optional<Checkpoint> Store::load(const Checkpoint& wanted, const Monitor& monitor) const {
  if (!is_open()) return std::nullopt;
  constexpr std::int64_t most_bytes = largest_exponent / 2;
  const fs::path newest = checkpoint_file(folder_, wanted.test, wanted.exponent);
  std::optional<Checkpoint> found;
  std::vector<fs::path> damaged;
  for (const fs::path& file : {newest, previous_of(newest)}) {
    std::error_code ignored;
    if (found || status(file, ignored).type() == fs::file_type::not_found) continue;
    found = decode_checkpoint(read_start(file, most_bytes), file.string());
    found ? require_same_work(*found, wanted, file) : damaged.push_back(file);
  }
  for (const fs::path& file : damaged) {
    const std::string remedy = found ? fmt::format("resuming from the previous one, at iteration {}",
                                                   found->chain.latest().iteration())
                                     : "no other is whole, so the test starts again";
    monitor.notice("{}: the checkpoint is damaged, and is kept as {}; {}", file.string(),
                   set_aside(file).filename().string(), remedy);
  }
  return found;
}

void Store::save(const Checkpoint& checkpoint) {
  if (!is_open()) return;
  in_background([checkpoint, file = checkpoint_file(folder_, checkpoint.test, checkpoint.exponent)] {
    const std::string bytes = encode_checkpoint(checkpoint);
    checkpoint.chain.verified.require_intact();
    write_durably(file, bytes, previous_of(file));
  });
}

void Store::in_background(std::function<void()> write) {
  flush();
  writing_ = on_new_thread(std::move(write));
}

void Store::flush() {
  if (writing_.valid()) writing_.get();
}

}  // namespace faltung::mersenne
