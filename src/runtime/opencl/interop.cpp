#include "faltung/opencl.hpp"
#include "runtime/opencl/contexts.hpp"
#include "runtime/opencl/cuda_bridge.hpp"
#include "runtime/registry.hpp"

namespace faltung::opencl {
namespace {

CudaBridge bridge_of(const Device& device) {
  try {
    return CudaBridge(device);
  } catch (const Error& error) {
    fail(error.kind(), "{} cannot share memory with CUDA: {}", device.info.id, error.what());
  }
}

}  // namespace

View view(cl_mem buffer, std::int64_t byte_offset, ElementType type, Shape shape, Strides strides) {
  if (buffer == nullptr && element_count(shape) > 0)
    reject("a view of {} has a null cl_mem", to_string(shape));
  return {Address{Memory::opencl, buffer, byte_offset}, type, std::move(shape), std::move(strides)};
}

Stream stream(cl_command_queue queue, std::span<const cl_event> wait_list, cl_event* done) {
  if (queue == nullptr) reject("the OpenCL queue is null");
  Stream result(Memory::opencl, queue);
  result.wait_list = static_cast<const void*>(wait_list.data());
  result.wait_count = wait_list.size();
  result.done = static_cast<void*>(done);
  return result;
}

Array allocate(cl_command_queue queue, ElementType type, const Shape& shape, Sharing sharing) {
  const std::shared_ptr<const Device> device = device_of_queue(queue);
  const std::int64_t bytes = element_count(shape) * size_of(type);
  return array_in(device,
                  sharing == Sharing::cuda ? bridge_of(*device).allocate(bytes) : allocate_on(*device, bytes),
                  type, shape);
}

cl_mem buffer_of(const ConstView& view) {
  if (view.memory() != Memory::opencl) reject("the view is not of OpenCL memory, so it has no cl_mem");
  return static_cast<cl_mem>(view.address().base);
}

cl_command_queue default_queue(std::string_view device) {
  const Device& found = find_device(device);
  if (found.memory != Memory::opencl) reject("device {} has no OpenCL queue; expected opencl[:N]", device);
  return as_opencl(found).queue({});
}

std::shared_ptr<const void> keep_programs(cl_command_queue queue) { return device_of_queue(queue); }

}  // namespace faltung::opencl
