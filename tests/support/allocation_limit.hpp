#pragma once

#include "runtime/device.hpp"

namespace faltung::test {

/// Lowers a device's limit on allocations while it lives, unless `bytes` is 0.
class AllocationLimit {
 public:
  AllocationLimit(const Device& device, std::int64_t bytes)
      : limit_(const_cast<Device&>(device).limits.allocation_bytes), own_(limit_) {
    if (bytes != 0) limit_ = bytes;
  }
  ~AllocationLimit() { limit_ = own_; }

 private:
  std::int64_t& limit_;
  std::int64_t own_;
};

}  // namespace faltung::test
