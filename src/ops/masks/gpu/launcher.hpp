#pragma once

#include <string>
#include <vector>

#include "ops/masks/engine.hpp"
#include "runtime/accelerator.hpp"
#include "runtime/real_values.hpp"

namespace faltung::masks::gpu {

/// The most that one set of 32-bit counters is given.
constexpr std::int64_t voxels_in_32_bits = std::int64_t{1} << 31;

/// Launches the kernels that start with the PAIR_PARAMETERS of kernels/masks/parts/pair.cl, and moves their
/// data.
class Launcher {
 public:
  Launcher(const Pair& pair, const Accelerator& device, Stream stream);

  [[nodiscard]] ProgramSource program(std::string entry, std::int64_t shared_bytes = 0) const;

  [[nodiscard]] std::unique_ptr<Kernel> kernel(std::string entry, std::int64_t shared_bytes = 0) const {
    return device.make_kernel(program(std::move(entry), shared_bytes));
  }

  template <class... Rest>
  void launch(Kernel& kernel, std::int64_t groups, const Rest&... rest) const {
    kernel.launch(groups,
                  {pair.prediction.address, pair.reference.address, rules_, prediction_threshold_,
                   reference_threshold_, rest...},
                  stream);
  }

  /// At least `bytes`. Small buffers come from the device's pool.
  [[nodiscard]] Buffer scratch(std::int64_t bytes) const;

  void clear(const Buffer& buffer, std::int64_t bytes) const;

  template <class T>
  [[nodiscard]] Buffer uploaded(std::span<const T> values) const {
    Buffer buffer = scratch(static_cast<std::int64_t>(values.size_bytes()));
    device.upload(values.data(), buffer.address, static_cast<std::int64_t>(values.size_bytes()), stream);
    device.synchronize(stream);
    return buffer;
  }

  /// Waits for `count` values.
  template <class T>
  [[nodiscard]] std::vector<T> downloaded(const Address& address, std::int64_t count) const {
    std::vector<T> values(count);
    download_bytes(address, values.data(), count * std::int64_t{sizeof(T)});
    return values;
  }

  static constexpr std::int64_t resident_groups = 4;

  const Pair pair;
  const Accelerator& device;
  const Stream stream;
  const std::int64_t voxels;
  const std::int64_t threads;  ///< In a group.
  /// The voxels that a thread loads at once: 16 bytes of the wider operand.
  const std::int64_t unit;

 private:
  void download_bytes(const Address& address, void* destination, std::int64_t bytes) const;

  struct Rules {
    std::int64_t prediction_offset, reference_offset, prediction_least, reference_least, ignored;
  };

  Rules rules_;
  RealBytes prediction_threshold_;
  RealBytes reference_threshold_;
};

}  // namespace faltung::masks::gpu
