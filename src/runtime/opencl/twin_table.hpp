#pragma once

#include <map>
#include <mutex>

#include "runtime/opencl/api.hpp"

namespace faltung::opencl {

/// The CUDA pointers of the buffers that both APIs reach.
class TwinTable {
 public:
  void add(cl_mem buffer, void* pointer) {
    const std::lock_guard lock(mutex_);
    pointers_[buffer] = pointer;
  }

  void remove(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    pointers_.erase(buffer);
  }

  /// Null for any other buffer.
  [[nodiscard]] void* find(cl_mem buffer) {
    const std::lock_guard lock(mutex_);
    const auto found = pointers_.find(buffer);
    return found == pointers_.end() ? nullptr : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<cl_mem, void*> pointers_;
};

}  // namespace faltung::opencl
