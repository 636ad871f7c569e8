#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <optional>

#include "ops/mersenne/prove/checkpoint.hpp"
#include "ops/mersenne/prove/folder.hpp"
#include "ops/mersenne/prove/monitor.hpp"

namespace faltung::mersenne {

/// A test's folder. Files are written in order on another thread, so the device need not wait, and a failure
/// comes out of a later call.
class Store {
 public:
  /// Without a folder it holds nothing. It locks the folder unless the caller has.
  Store(std::filesystem::path folder, const FolderLock* callers_lock);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool is_open() const { return !folder_.empty(); }
  /// From now on it is as if there were no folder.
  void close();

  /// The newest whole checkpoint of the same work. Damaged ones are set aside, and those of other work
  /// refused.
  [[nodiscard]] std::optional<Checkpoint> load(const Checkpoint& wanted, const Monitor& monitor) const;
  void save(const Checkpoint& checkpoint);

  void in_background(std::function<void()> write);
  void flush();

 private:
  std::filesystem::path folder_;
  std::optional<FolderLock> lock_;
  /// Its destructor waits, so it comes after the lock.
  std::future<void> writing_;
};

}  // namespace faltung::mersenne
