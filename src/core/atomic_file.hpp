#pragma once

#include <filesystem>
#include <string_view>

namespace faltung {

/// Refuses a path that can never be written, which unlike a failure of the disk is the caller's mistake.
const std::filesystem::path& checked_destination(const std::filesystem::path& path);

/// A file that appears whole or not at all: it is written under a temporary name beside its destination and
/// renamed by `commit`. Without a commit the temporary file is removed and an older file stays as it was.
class AtomicFile {
 public:
  /// Creates the temporary file, empty.
  explicit AtomicFile(const std::filesystem::path& destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
};

void write_file_atomically(const std::filesystem::path& destination, std::string_view contents);

}  // namespace faltung
