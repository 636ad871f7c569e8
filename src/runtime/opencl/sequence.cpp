#include "runtime/opencl/sequence.hpp"

#include "core/fail.hpp"

namespace faltung::opencl {
namespace {

std::vector<cl_event> checked_wait_list(cl_command_queue queue, Stream stream) {
  if (stream.wait_count == 0) return {};
  if (stream.wait_list == nullptr) reject("a wait list of {} events is a null pointer", stream.wait_count);
  const auto* const events = static_cast<const cl_event*>(stream.wait_list);
  auto* const context = query<cl_context>(api().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  for (std::size_t index = 0; index < stream.wait_count; ++index) {
    if (events[index] == nullptr) reject("event {} of the wait list is null", index);
    if (query<cl_context>(api().clGetEventInfo, events[index], CL_EVENT_CONTEXT) != context)
      reject("event {} of the wait list belongs to another OpenCL context than the queue", index);
  }
  return {events, events + stream.wait_count};
}

bool is_in_order(cl_command_queue queue) {
  const auto properties =
      query<cl_command_queue_properties>(api().clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

}  // namespace

bool is_over(cl_event event) {
  return query<cl_int>(api().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

Owned<cl_event> marker_on(cl_command_queue queue, std::span<const cl_event> waits) {
  cl_event marker = nullptr;
  check(api().clEnqueueMarkerWithWaitList(queue, static_cast<cl_uint>(waits.size()),
                                          waits.empty() ? nullptr : waits.data(), &marker),
        "enqueue a marker");
  return {marker, api().clReleaseEvent};
}

Sequence::Sequence(cl_command_queue queue, Stream stream, std::shared_ptr<void>& last)
    : queue_(queue),
      is_in_order_(is_in_order(queue)),
      done_(static_cast<cl_event*>(stream.done)),
      waits_(checked_wait_list(queue, stream)),
      last_(last) {
  if (last_ && is_over(static_cast<cl_event>(last_.get()))) last_.reset();
  if (last_) waits_.push_back(static_cast<cl_event>(last_.get()));
}

void Sequence::follow(cl_event event) {
  waits_.clear();
  if (event == nullptr) return;
  last_ = Owned<cl_event>(event, api().clReleaseEvent);
  waits_.push_back(event);
  has_chain_ = true;
}

Owned<cl_event> Sequence::event() {
  if (has_chain_) return std::static_pointer_cast<std::remove_pointer_t<cl_event>>(last_);
  return marker_on(queue_, waits_);
}

void Sequence::wait(bool is_untried_driver) {
  if (is_in_order_ && waits_.empty())
    return check(wait_for_queue(queue_, is_untried_driver), "finish queued work");
  const Owned<cl_event> owner = event();
  cl_event last = owner.get();
  check(api().clWaitForEvents(1, &last), "finish queued work");
}

void Sequence::finish() {
  // The plan's next run may wait for the chain from another queue, which does not start this one.
  if (has_chain_) api().clFlush(queue_);
  if (done_ == nullptr) return;
  const Owned<cl_event> last = event();
  api().clRetainEvent(last.get());
  *done_ = last.get();
}

}  // namespace faltung::opencl
