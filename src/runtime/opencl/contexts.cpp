#include "runtime/opencl/contexts.hpp"

#include <algorithm>
#include <map>

#include "runtime/opencl/buffers.hpp"
#include "runtime/registry.hpp"

namespace faltung::opencl {
namespace {

cl_context context_of_queue(cl_command_queue queue) {
  return query<cl_context>(api().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

cl_device_id device_under(cl_command_queue queue) {
  return query<cl_device_id>(api().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

/// Null if there is no preference.
cl_device_id preferred_device(std::string_view id, Stream stream) {
  if (id.starts_with("opencl")) return as_opencl(find_device(id)).root();
  if (stream.memory != Memory::opencl || stream.handle == nullptr) return nullptr;
  return root_of(device_under(static_cast<cl_command_queue>(stream.handle)));
}

std::vector<cl_device_id> devices_in(cl_context context) {
  std::size_t bytes = 0;
  check(api().clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, nullptr, &bytes), "describe a context");
  std::vector<cl_device_id> handles(bytes / sizeof(cl_device_id));
  check(api().clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, handles.data(), nullptr),
        "describe a context");
  return handles;
}

/// Finds the devices that are in use in callers' contexts, without holding them.
class Visitors {
 public:
  std::shared_ptr<const Device> get(cl_context context, const OpenclDevice& numbered,
                                    const std::vector<cl_device_id>& handles) {
    const Key key{context, numbered.root()};
    const std::lock_guard lock(mutex_);
    if (auto known = devices_[key].lock()) return known;
    std::erase_if(devices_, [](const auto& entry) { return entry.second.expired(); });
    check(api().clRetainContext(context), "retain a context");
    Owned<cl_context> retained(context, api().clReleaseContext);
    const auto device = std::make_shared<OpenclDevice>(handles, std::move(retained));
    device->info.id = numbered.info.id;
    devices_[key] = device;
    return device;
  }

 private:
  using Key = std::pair<cl_context, cl_device_id>;

  std::mutex mutex_;
  std::map<Key, std::weak_ptr<const Device>> devices_;
};

std::shared_ptr<const Device> device_in(cl_context context, cl_device_id preferred) {
  static auto* const visitors = new Visitors;  // Never destroyed, as a caller's statics may still call.
  std::vector<cl_device_id> handles = devices_in(context);
  const auto holds = [&](cl_device_id root) {
    return std::ranges::any_of(handles, [&](cl_device_id handle) { return root_of(handle) == root; });
  };
  const bool holds_preferred = holds(preferred);
  for (const Accelerator* accelerator : accelerators(Memory::opencl)) {
    const OpenclDevice& numbered = as_opencl(*accelerator);
    if (holds_preferred ? numbered.root() != preferred : !holds(numbered.root())) continue;
    if (numbered.is_open() && numbered.context() == context) return unowned(numbered);
    std::erase_if(handles, [&](cl_device_id handle) { return root_of(handle) != numbered.root(); });
    return visitors->get(context, numbered, handles);
  }
  fail(ErrorKind::unsupported, "an OpenCL context has none of the devices that faltung lists");
}

std::string id_of(cl_device_id root) {
  for (const Accelerator* accelerator : accelerators(Memory::opencl)) {
    if (as_opencl(*accelerator).root() == root) return accelerator->info.id;
  }
  return "an unknown device";
}

}  // namespace

std::shared_ptr<const Device> hold_device_at(const Address& address, std::string_view id, Stream stream) {
  cl_device_id preferred = preferred_device(id, stream);
  cl_context context = context_of(buffer_of(address));
  if (context == nullptr) reject("a view is marked as opencl memory, but no such device owns its address");
  return device_in(context, preferred);
}

std::shared_ptr<const Device> device_of_queue(cl_command_queue queue) {
  if (queue == nullptr) reject("the OpenCL queue is null");
  cl_context context = context_of_queue(queue);
  if (context == nullptr) reject("the OpenCL queue is not valid");
  return device_in(context, root_of(device_under(queue)));
}

void require_queue_of(const OpenclDevice& device, Stream stream) {
  if (stream.handle == nullptr) {
    if (device.is_callers())
      reject("the buffers are in a caller's OpenCL context; give a queue of that context");
    return;
  }
  cl_command_queue queue = device.queue(stream);
  if (context_of_queue(queue) != device.context())
    reject("the queue belongs to another OpenCL context than the data; keep buffers and queue in one");
  auto* const handle = device_under(queue);
  if (handle == device.root()) return;
  if (cl_device_id root = root_of(handle); root != device.root()) {
    reject("the queue is on {0}, but the work was planned for {1}; name {0} as the device", id_of(root),
           device.info.id);
  }
}

}  // namespace faltung::opencl
