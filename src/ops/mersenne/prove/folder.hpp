#pragma once

#include <cstdint>
#include <filesystem>

#include "faltung/mersenne.hpp"

namespace faltung::mersenne {

/// Creates the folder and keeps all others out of it, in this process too. It ends with the process, however
/// that ends.
class FolderLock {
 public:
  /// Workers admit each other, and see to it themselves that no two run the same test.
  enum class Sharing { none, among_workers };

  explicit FolderLock(const std::filesystem::path& folder, Sharing sharing = Sharing::none);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

/// The name itself if no file has it, and else with "-2", "-3" and so on.
[[nodiscard]] std::filesystem::path unused_name(const std::filesystem::path& wanted);

[[nodiscard]] std::filesystem::path checkpoint_file(const std::filesystem::path& folder, Test test,
                                                    std::int64_t exponent);
[[nodiscard]] std::filesystem::path previous_of(std::filesystem::path checkpoint);
[[nodiscard]] std::filesystem::path residue_folder(const std::filesystem::path& folder,
                                                   std::int64_t exponent);
[[nodiscard]] std::filesystem::path residue_file(const std::filesystem::path& folder, std::int64_t exponent,
                                                 std::int64_t iteration);

/// Removes a test's checkpoints and saved residues, the newest checkpoint last. A proof stays.
void discard(const std::filesystem::path& folder, Test test, std::int64_t exponent);

}  // namespace faltung::mersenne
