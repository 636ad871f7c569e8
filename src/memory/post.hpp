#pragma once

#include <span>

#include "runtime/accelerator.hpp"

namespace faltung {

/// Sends host data to a device as the arguments of launches. A copy from ordinary memory may wait for the
/// stream, and a CUDA graph would keep only its address. Arguments do neither.
class Post {
 public:
  /// A longer message would take over 64 launches on CUDA. It is copied, which waits for the stream.
  static constexpr std::int64_t most_bytes = (1 << 18) - 2048;

  explicit Post(const Accelerator& device);

  [[nodiscard]] static ProgramSource program(const Limits& limits);

  /// The bytes are whole words, and may change as soon as the call returns.
  void operator()(std::span<const std::byte> bytes, const Address& destination, Stream stream);

 private:
  const Accelerator& device_;
  std::unique_ptr<Kernel> kernel_;
  std::vector<std::byte> parcel_;
};

}  // namespace faltung
