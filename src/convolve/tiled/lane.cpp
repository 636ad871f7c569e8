#include "convolve/tiled/lane.hpp"

#include "runtime/accelerator.hpp"

namespace faltung::tiled {

Stream stream_of_this_thread(const Device& device) {
  constexpr std::uintptr_t cu_stream_per_thread = 2;
  if (device.memory != Memory::cuda) return {};
  return {Memory::cuda, reinterpret_cast<void*>(cu_stream_per_thread)};
}

Lane::Lane(const Device& device, ElementType type, const Shape& shape)
    : device_(device),
      arrays_{Array(type, shape, device.info.id), Array(type, shape, device.info.id)},
      pinned_(device.memory == Memory::host ? nullptr : as_accelerator(device).allocate_pinned(bytes())) {}

void Lane::send(std::int64_t tile, const std::function<void(const View&)>& fill) const {
  if (!pinned_) return fill(on_device(tile));
  fill(pinned());
  const Stream stream = stream_of_this_thread(device_);
  as_accelerator(device_).upload(pinned_.get(), on_device(tile).address(), bytes(), stream);
  as_accelerator(device_).synchronize(stream);
}

ConstView Lane::receive(std::int64_t tile) const {
  if (!pinned_) return on_device(tile);
  const Stream stream = stream_of_this_thread(device_);
  as_accelerator(device_).download(on_device(tile).address(), pinned_.get(), bytes(), stream);
  as_accelerator(device_).synchronize(stream);
  return pinned();
}

}  // namespace faltung::tiled
