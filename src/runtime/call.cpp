#include "runtime/call.hpp"

#include "runtime/opencl/buffers.hpp"
#include "runtime/opencl/contexts.hpp"
#include "runtime/registry.hpp"

namespace faltung {

bool is_in_a_buffer(const ConstView& view) { return view.memory() == Memory::opencl && view.size() > 0; }

bool lies_on(const Device& device, const ConstView& view) {
  return view.memory() == device.memory &&
         (device.memory == Memory::host || as_accelerator(device).owns(view.address()));
}

void require_on(const Device& home, std::string_view role, const ConstView& view, std::string_view leader) {
  if (view.size() == 0 || lies_on(home, view)) return;
  const std::string actual = hold_device_of(view)->info.id;
  if (actual == home.info.id) {
    reject("the {} belongs to another OpenCL context; keep the plan, its buffers and the queue in one", role);
  }
  reject("the {} is on {}, but the {} is on {}; move it with copy_to", role, actual, leader, home.info.id);
}

void require_buffer(const Device& device, std::string_view role, const ConstView& view, Access access) {
  if (is_in_a_buffer(view)) opencl::require_usable(device, role, view, access);
}

bool is_readable(const View& out) {
  return !is_in_a_buffer(out) || opencl::is_readable(opencl::buffer_of(out.address()));
}

bool may_share_memory(const ConstView& first, const ConstView& second) {
  if (!is_in_a_buffer(first) || !is_in_a_buffer(second) || first.address().base == second.address().base)
    return may_overlap(first, second);
  const Address first_place = opencl::in_whole_buffer(first.address());
  const Address second_place = opencl::in_whole_buffer(second.address());
  return first_place.base == second_place.base &&
         may_overlap({first_place, first.type(), first.shape(), first.strides()},
                     {second_place, second.type(), second.shape(), second.strides()});
}

bool is_callers_context(const Device& device) {
  return device.memory == Memory::opencl && opencl::as_opencl(device).is_callers();
}

void require_queue_of(const Device& device, Stream stream) {
  require_stream_of(device, stream);
  if (device.memory == Memory::opencl) opencl::require_queue_of(opencl::as_opencl(device), stream);
}

void make_call(const Device& device, Stream stream, std::shared_ptr<void>& last_event, StreamWork work) {
  require_stream_of(device, stream);
  if (device.memory != Memory::opencl || SequencedStream::sequence_of(stream) != nullptr) return work(stream);
  opencl::Sequence sequence(opencl::as_opencl(device).queue(stream), stream, last_event);
  work(SequencedStream::make(stream.handle, sequence));
  sequence.finish();
}

void finish_one_run(std::string_view device, Stream stream) {
  // The commands of a caller's OpenCL queue hold their buffers.
  if (stream.memory != Memory::opencl || stream.handle == nullptr)
    synchronize(device, {stream.memory, stream.handle});
}

}  // namespace faltung
