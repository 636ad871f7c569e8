#include "runtime/staging_pool.hpp"

#include "runtime/accelerator.hpp"

namespace faltung {

StagingPool::Lease StagingPool::borrow(const Accelerator& device) {
  std::shared_ptr<void> block;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    block = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!block) block = device.allocate_pinned(block_bytes);
  return {static_cast<std::byte*>(block.get()), [this, block](std::byte*) {
            const std::lock_guard lock(mutex_);
            idle_.push_back(block);
          }};
}

}  // namespace faltung
