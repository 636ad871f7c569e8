#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace faltung {

/// Refuses a path that can never be written, which unlike a failure of the disk is the caller's mistake.
const std::filesystem::path& checked_destination(const std::filesystem::path& path);

class PartName;

/// A file that appears whole or not at all. It has no name until `commit`, so however the process ends,
/// nothing is left and an older file stays as it was. Where the file system has no such files, as NFS has
/// not, it is a hidden part file beside its destination. Any number may be open, on any threads.
class AtomicFile {
 public:
  /// Creates the temporary file, empty.
  explicit AtomicFile(const std::filesystem::path& destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// May be opened and truncated any number of times, but not removed, renamed or created anew.
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }
  /// Behind any links.
  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }
  void commit();

 private:
  bool create_unnamed();
  void create_named();
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const;
  void close_descriptor();

  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  std::unique_ptr<PartName> part_;
  int descriptor_ = -1;
};

void write_file_atomically(const std::filesystem::path& destination, std::string_view contents);

}  // namespace faltung
