#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace faltung {

class Accelerator;

/// Blocks of pinned host memory for transfers. They are kept, because pinning takes longer than a transfer.
class StagingPool {
 public:
  static constexpr std::int64_t block_bytes = std::int64_t{8} << 20;

  /// One block, which returns to the pool with the last copy.
  using Lease = std::shared_ptr<std::byte>;

  [[nodiscard]] Lease borrow(const Accelerator& device);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

}  // namespace faltung
