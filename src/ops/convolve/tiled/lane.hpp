#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "faltung/array.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::convolution::tiled {

/// The way of tiles to or from a device: two arrays there that take turns, so that one can be filled or
/// emptied while the other is computed on. Off the CPU they are reached through one block of pinned memory
/// and a stream of the lane's own, so that its copies run beside kernels and beside the other lane's.
class Lane {
 public:
  Lane(const Device& device, ElementType type, const Shape& shape);

  /// How many tiles' worth of memory a lane holds.
  [[nodiscard]] static int copies_on(const Device& device) { return device.memory == Memory::host ? 2 : 3; }

  [[nodiscard]] const Array& on_device(std::int64_t tile) const { return arrays_.at(tile % 2); }

  /// Lets `fill` write a host view, and returns when the tile is on the device.
  void send(std::int64_t tile, const std::function<void(const View&)>& fill) const;

  /// The tile on the host, until the next call.
  [[nodiscard]] ConstView receive(std::int64_t tile) const;

 private:
  [[nodiscard]] std::int64_t bytes() const { return arrays_[0].size() * size_of(arrays_[0].type()); }
  [[nodiscard]] View pinned() const { return {pinned_.get(), arrays_[0].type(), arrays_[0].shape()}; }

  const Device& device_;
  std::array<Array, 2> arrays_;
  std::shared_ptr<void> pinned_;
  OwnedStream copies_;
};

}  // namespace faltung::convolution::tiled
