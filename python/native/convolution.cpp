#include "convolution.hpp"

#include "memory/device_copy.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace faltung::python {

void Convolution::set_and_keep(const ConstView& kernel, Stream stream) {
  const std::shared_ptr<const Device> home = hold_device_of(kernel, "auto", stream);
  const auto known = rooms_.find(kernel.type());
  const Buffer room =
      known != rooms_.end() ? known->second : allocate_on(*home, kernel.size() * size_of(kernel.type()));
  make_call(*home, stream, last_event_, [&](Stream ordered) {
    set_kernel(kernel, ordered);
    rooms_.emplace(kernel.type(), room);
    enqueue_copy(kernel, kept_.emplace(array_in(home, room, kernel.type(), kernel.shape())), ordered);
  });
}

void Convolution::read_kept(const View& on_host, Stream stream) const {
  if (!kept_) reject("the plan has kept no taps of a device");
  copy(*kept_, on_host, stream);
}

}  // namespace faltung::python
