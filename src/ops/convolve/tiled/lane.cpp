#include "ops/convolve/tiled/lane.hpp"

namespace faltung::convolution::tiled {

Lane::Lane(const Device& device, ElementType type, const Shape& shape)
    : device_(device), arrays_{Array(type, shape, device.info.id), Array(type, shape, device.info.id)} {
  if (device.memory == Memory::host) return;
  pinned_ = as_accelerator(device).allocate_pinned(bytes());
  copies_ = as_accelerator(device).make_stream();
}

void Lane::send(std::int64_t tile, const std::function<void(const View&)>& fill) const {
  if (!pinned_) return fill(on_device(tile));
  fill(pinned());
  as_accelerator(device_).upload(pinned_.get(), on_device(tile).address(), bytes(), copies_.stream);
  as_accelerator(device_).synchronize(copies_.stream);
}

ConstView Lane::receive(std::int64_t tile) const {
  if (!pinned_) return on_device(tile);
  as_accelerator(device_).download(on_device(tile).address(), pinned_.get(), bytes(), copies_.stream);
  as_accelerator(device_).synchronize(copies_.stream);
  return pinned();
}

}  // namespace faltung::convolution::tiled
