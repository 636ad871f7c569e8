#include "memory/fill.hpp"

#include <array>

#include "memory/device_copy.hpp"

namespace faltung {

Eraser::Eraser(const Device& device) {
  static constexpr std::array<double, 2> widest_zero{};
  zero_ = device.memory == Memory::host
              ? Buffer{nullptr, ConstView(widest_zero.data(), {}).address()}
              : as_accelerator(device).make_buffer(std::vector(widest_zero.begin(), widest_zero.end()));
}

void Eraser::erase(const View& out, Stream stream) const {
  enqueue_copy(ConstView(zero_.address, out.type(), out.shape(), Strides(out.rank(), 0)), out, stream);
}

}  // namespace faltung
