#include "runtime/block_pool.hpp"

namespace faltung {

BlockPool::Lease BlockPool::borrow(const std::function<std::shared_ptr<void>()>& make_block) {
  std::shared_ptr<void> block;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    block = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!block) block = make_block();
  return {block.get(), [this, block](void*) {
            const std::lock_guard lock(mutex_);
            idle_.push_back(block);
          }};
}

}  // namespace faltung
