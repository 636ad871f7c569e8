#pragma once

#include <cstdint>
#include <cstring>
#include <memory>

#include "runtime/cpu/cpu.hpp"

namespace faltung {

/// Aligned working memory. It starts as zeros, so lanes that only pad a vector hold nothing slow.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::int64_t count)
      : bytes_(count * std::int64_t{sizeof(T)}), memory_(allocate_host(bytes_)) {
    std::memset(memory_.get(), 0, bytes_);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  std::int64_t bytes_;
  std::shared_ptr<void> memory_;
};

}  // namespace faltung
