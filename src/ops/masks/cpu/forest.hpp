#pragma once

#include <atomic>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace faltung::masks::cpu {

/// Union-find that threads share without locks. A parent is never greater than its child.
class Forest {
 public:
  explicit Forest(std::uint32_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0U); }

  void unite(std::uint32_t first, std::uint32_t second) {
    if (parent(first).load(relaxed) == parent(second).load(relaxed)) return;
    while (true) {
      first = root_of(first);
      second = root_of(second);
      if (first < second) std::swap(first, second);
      if (first == second || parent(first).compare_exchange_weak(first, second, relaxed)) return;
    }
  }

  /// Numbers the trees from 1, and gives each node's number.
  [[nodiscard]] std::vector<std::uint32_t> numbers() && {
    std::uint32_t count = 0;
    for (std::uint32_t node = 0; node < parents_.size(); ++node)
      parents_[node] = parents_[node] == node ? ++count : parents_[parents_[node]];
    return std::move(parents_);
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  std::atomic_ref<std::uint32_t> parent(std::uint32_t node) { return std::atomic_ref(parents_[node]); }

  /// Shortens the path on its way. That needs no exchange, since a node that is no root never becomes one.
  std::uint32_t root_of(std::uint32_t node) {
    for (std::uint32_t above = parent(node).load(relaxed); above != node;) {
      const std::uint32_t next = parent(above).load(relaxed);
      if (next != above) parent(node).store(next, relaxed);
      node = std::exchange(above, next);
    }
    return node;
  }

  std::vector<std::uint32_t> parents_;
};

}  // namespace faltung::masks::cpu
