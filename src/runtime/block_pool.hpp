#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

namespace faltung {

/// Blocks of memory that are kept, because getting one takes longer than most uses of it.
class BlockPool {
 public:
  /// A copy engine takes twice as long over lines that are still in a core's own cache. Two staging blocks of
  /// this size, and what they are copied from or to, do not fit the caches of 16 cores.
  static constexpr std::int64_t block_bytes = std::int64_t{16} << 20;

  /// One block, which returns to the pool with the last copy. After an error it is freed instead, since
  /// queued work may still use it.
  using Lease = std::shared_ptr<void>;

  [[nodiscard]] Lease borrow(const std::function<std::shared_ptr<void>()>& make_block);

 private:
  /// Moving a block between lists allocates nothing, so giving it back cannot fail.
  using Blocks = std::list<std::shared_ptr<void>>;

  std::mutex mutex_;
  Blocks idle_;
};

}  // namespace faltung
