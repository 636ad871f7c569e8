#include "convert/home.hpp"

#include "convert/device_copy.hpp"
#include "runtime/call.hpp"
#include "runtime/registry.hpp"

namespace faltung {

Home::Home(const ConstView& pattern, std::string_view device, Stream stream)
    : device_(hold_device_of(pattern, device, stream)) {}

Array Home::make_array(ElementType type, const Shape& shape) const {
  return array_in(device_, allocate_on(*device_, element_count(shape) * size_of(type)), type, shape);
}

void Home::run(const Device& worker, const ConstView& input, const View& out, Stream stream, const Work& work,
               OutputUse use) {
  require_buffer(worker, "input", input, Access::read);
  require_buffer(worker, "output", out, Access::write);
  if (out.size() > 0) require_queue_of(worker, stream);
  make_call(worker, stream, last_event_, [&](Stream ordered) {
    // The wait list may be for data that is still on its way to the host.
    if (input.memory() == Memory::host && worker.memory == Memory::opencl && stream.wait_count > 0)
      as_accelerator(worker).synchronize(ordered);
    if (use == OutputUse::write || is_readable(out)) return work(out, ordered);
    const Array readable = make_array(out.type(), out.shape());
    work(readable, ordered);
    enqueue_copy(readable, out, ordered);
  });
}

void finish_one_run(std::string_view device, Stream stream) {
  if (stream.memory != Memory::opencl || stream.handle == nullptr)
    synchronize(device, {stream.memory, stream.handle});
}

}  // namespace faltung
