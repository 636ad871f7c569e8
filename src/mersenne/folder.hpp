#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "faltung/mersenne.hpp"

namespace faltung::mersenne {

/// Creates the folder and keeps all others out of it, in this process too. It ends with the process, however
/// that ends.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

/// Writes beside the file, syncs, renames and syncs the folder. After a failure or a power cut the file is
/// the older one or the whole new one. With `previous`, the older one is kept under that name.
void write_durably(const std::filesystem::path& file, std::string_view contents,
                   const std::filesystem::path& previous = {});

/// The file's first bytes, up to `most`.
[[nodiscard]] std::string read_start(const std::filesystem::path& file, std::int64_t most);

/// The name itself if no file has it, and else with "-2", "-3" and so on.
[[nodiscard]] std::filesystem::path unused_name(const std::filesystem::path& wanted);

[[nodiscard]] std::filesystem::path checkpoint_file(const std::filesystem::path& folder, Test test,
                                                    std::int64_t exponent);
[[nodiscard]] std::filesystem::path previous_of(std::filesystem::path checkpoint);
[[nodiscard]] std::filesystem::path residue_folder(const std::filesystem::path& folder,
                                                   std::int64_t exponent);

/// Removes a test's checkpoints and saved residues, the newest checkpoint last. A proof stays.
void discard(const std::filesystem::path& folder, Test test, std::int64_t exponent);

}  // namespace faltung::mersenne
