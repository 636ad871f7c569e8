// The public `copy`, between views of any strides on any two devices.

#include "memory/device_copy.hpp"
#include "memory/stage.hpp"
#include "memory/transfer.hpp"

namespace faltung {
namespace {

/// Between two views on one device, or of which one is on the host.
void copy_on(const Device& device, const ConstView& source, const View& destination, Stream stream) {
  if (device.memory == Memory::host) return enqueue_copy(source, destination);
  const Accelerator& accelerator = as_accelerator(device);
  WorkingCopy dense;
  if (destination.memory() == Memory::host) {
    download(accelerator, dense.fill_if_needed(device, source, {true}, stream).address(), destination,
             stream);
  } else if (source.memory() == Memory::host && is_dense(destination)) {
    upload(accelerator, source, destination.address(), stream);
  } else {
    enqueue_copy(source.memory() == Memory::host ? dense.fill(device, source, {true}, stream) : source,
                 destination, stream);
    accelerator.synchronize(stream);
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
  Stage stage(source, "auto", stream);
  const Device& from = stage.home();
  const Stage of_destination(destination, "auto", stream);
  const Device& to = of_destination.home();
  const bool packs = &from == &to && !(is_dense(source) && is_dense(destination));
  require_buffer(from, "source", source, packs || !is_dense(source) ? Access::read : Access::transfer);
  require_buffer(to, "destination", destination,
                 packs || !is_dense(destination) ? Access::write : Access::transfer);
  const Device& device = ordering_device(from, to);
  if (source.size() > 0) require_queue_of(device, stream);
  stage.run(device, {}, stream, [&](Stage::Call& call) {
    call.await_host_data();
    if (source.size() == 0) return;
    if (&from == &to || from.memory == Memory::host || to.memory == Memory::host)
      return copy_on(device, source, destination, call.stream);
    // The device that does not order the work uses a stream of its own.
    const Array on_host(source.type(), source.shape());
    copy_on(from, source, on_host, &device == &from ? call.stream : Stream{});
    copy_on(to, on_host, destination, &device == &to ? call.stream : Stream{});
  });
}

}  // namespace faltung
