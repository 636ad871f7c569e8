#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/cpu/schedule.hpp"

namespace faltung::floating {

/// Uninitialised, aligned memory for each worker.
template <class T>
class WorkerMemory {
 public:
  explicit WorkerMemory(std::int64_t count) : bytes_each_(count * std::int64_t{sizeof(T)}) { provide(1); }

  void provide(int workers) {
    while (std::ssize(blocks_) < workers) blocks_.push_back(allocate_host(bytes_each_));
  }

  [[nodiscard]] T* operator[](int worker) const { return static_cast<T*>(blocks_[worker].get()); }
  [[nodiscard]] std::int64_t bytes() const { return bytes_each_ * std::ssize(blocks_); }

 private:
  std::int64_t bytes_each_;
  std::vector<std::shared_ptr<void>> blocks_;
};

}  // namespace faltung::floating
