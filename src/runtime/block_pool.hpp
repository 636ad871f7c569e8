#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace faltung {

/// Blocks of memory that are kept, because getting one takes longer than most uses of it.
class BlockPool {
 public:
  static constexpr std::int64_t block_bytes = std::int64_t{8} << 20;

  /// One block, which returns to the pool with the last copy.
  using Lease = std::shared_ptr<void>;

  [[nodiscard]] Lease borrow(const std::function<std::shared_ptr<void>()>& make_block);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<void>> idle_;
};

}  // namespace faltung
