#include "runtime/block_pool.hpp"

#include <exception>

namespace faltung {

BlockPool::Lease BlockPool::borrow(const std::function<std::shared_ptr<void>()>& make_block) {
  Blocks lent;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) lent.splice(lent.begin(), idle_, idle_.begin());
  if (lent.empty()) lent.push_back(make_block());
  void* const block = lent.front().get();
  return {block, [this, lent = std::move(lent), errors = std::uncaught_exceptions()](void*) mutable {
            if (std::uncaught_exceptions() > errors) return;
            const std::lock_guard lock(mutex_);
            idle_.splice(idle_.begin(), lent);
          }};
}

}  // namespace faltung
