// The public `copy`, between views of any strides on any two devices.

#include "convert/device_copy.hpp"
#include "convert/home.hpp"
#include "convert/transfer.hpp"
#include "faltung/array.hpp"
#include "runtime/call.hpp"

namespace faltung {
namespace {

void copy_to_device(const Home& home, const ConstView& source, const View& destination, Stream stream) {
  const Accelerator& device = as_accelerator(home.device());
  if (is_dense(destination)) return upload(device, source, destination.address(), stream);
  const Array dense = home.make_array(source.type(), source.shape());
  upload(device, source, dense.address(), stream);
  enqueue_copy(dense, destination, stream);
  device.synchronize(stream);
}

void copy_to_host(const Home& home, const ConstView& source, const View& destination, Stream stream) {
  const Accelerator& device = as_accelerator(home.device());
  if (is_dense(source)) return download(device, source.address(), destination, stream);
  const Array dense = home.make_array(source.type(), source.shape());
  enqueue_copy(source, dense, stream);
  download(device, dense.address(), destination, stream);
}

/// Between two devices, `stream` is of `ordering`, and the other uses its own.
void copy_between(const Home& from, const Home& to, const ConstView& source, const View& destination,
                  const Device& ordering, Stream stream) {
  if (&from.device() == &to.device()) {
    enqueue_copy(source, destination, stream);
    if (source.memory() != Memory::host) as_accelerator(from.device()).synchronize(stream);
  } else if (source.memory() == Memory::host) {
    copy_to_device(to, source, destination, stream);
  } else if (destination.memory() == Memory::host) {
    copy_to_host(from, source, destination, stream);
  } else {
    const Array on_host(source.type(), source.shape());
    copy_to_host(from, source, on_host, &ordering == &from.device() ? stream : Stream{});
    copy_to_device(to, on_host, destination, &ordering == &to.device() ? stream : Stream{});
  }
}

/// The device whose stream the caller gives. Only the caller's queue knows when a buffer in its context is
/// ready.
const Device& ordering_device(const Device& from, const Device& to) {
  if (&from != &to && is_callers_context(from) && is_callers_context(to))
    reject("the buffers are in two OpenCL contexts; copy to the host and from there, with a queue of each");
  return from.memory == Memory::host || is_callers_context(to) ? to : from;
}

}  // namespace

void copy(const ConstView& source, const View& destination, Stream stream) {
  if (source.shape() != destination.shape() || source.type() != destination.type()) {
    reject("cannot copy {} {} into {} {}; shape and type must agree", to_string(source.shape()),
           name_of(source.type()), to_string(destination.shape()), name_of(destination.type()));
  }
  if (may_share_memory(source, destination) || may_overlap_itself(destination)) {
    reject("the destination of a copy overlaps its source or itself; give it memory of its own");
  }
  const Home from(source, "auto", stream);
  const Home to(destination, "auto", stream);
  const bool packs = &from.device() == &to.device() && !(is_dense(source) && is_dense(destination));
  require_buffer(from.device(), "source", source,
                 packs || !is_dense(source) ? Access::read : Access::transfer);
  require_buffer(to.device(), "destination", destination,
                 packs || !is_dense(destination) ? Access::write : Access::transfer);
  const Device& device = ordering_device(from.device(), to.device());
  if (source.size() > 0) require_queue_of(device, stream);
  std::shared_ptr<void> last_event;
  make_call(device, stream, last_event, [&](Stream ordered) {
    if (device.memory == Memory::opencl && stream.wait_count > 0) as_accelerator(device).synchronize(ordered);
    if (source.size() > 0) copy_between(from, to, source, destination, device, ordered);
  });
}

}  // namespace faltung
