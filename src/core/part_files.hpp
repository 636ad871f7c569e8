#pragma once

/// The hidden names of files that are still being written, and how those of a dead process get removed.

#include <filesystem>

namespace faltung {

/// A hidden name in a folder that no other has. The file of that name, if any, is removed with the object.
class PartName {
 public:
  /// Also removes the part files that killed processes left there, once for each folder.
  explicit PartName(const std::filesystem::path& folder);
  PartName(const PartName&) = delete;
  PartName& operator=(const PartName&) = delete;
  ~PartName();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::size_t slot_;
};

/// Shows other processes that the file is not abandoned, until the descriptor is closed.
void mark_as_in_use(int descriptor);

/// For the signal handler of a process that is about to die.
void remove_own_part_files() noexcept;

}  // namespace faltung
