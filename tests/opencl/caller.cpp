#include "opencl/caller.hpp"

#include <chrono>
#include <thread>

#include "support/devices.hpp"

namespace faltung::test {
namespace {

template <class Create, class Handle, class... Arguments>
Held<Handle> create(Create function, cl_int (*release)(Handle), Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Handle handle = function(arguments..., &status);
  require_success(status);
  return {handle, release};
}

template <class T, class Function, class Handle>
T query(Function function, Handle handle, cl_uint what) {
  T value{};
  require_success(function(handle, what, sizeof(T), &value, nullptr));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

}  // namespace

void require_success(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

std::vector<std::string> opencl_devices() {
  std::vector<std::string> devices = devices_under_test();
  std::erase_if(devices, [](const std::string& id) { return !id.starts_with("opencl"); });
  return devices;
}

cl_device_id handle_of(const std::string& device) {
  return query<cl_device_id>(clGetCommandQueueInfo, opencl::default_queue(device), CL_QUEUE_DEVICE);
}

std::size_t bytes_of(const ConstView& view) { return view.size() * size_of(view.type()); }

View view_like(const ConstView& pattern, const Held<cl_mem>& buffer, std::int64_t offset) {
  return opencl::view(buffer.get(), offset, pattern.type(), pattern.shape());
}

Held<cl_mem> sub_buffer(cl_mem whole, std::size_t origin, std::size_t bytes) {
  const cl_buffer_region region{origin, bytes};
  return create(clCreateSubBuffer, clReleaseMemObject, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

cl_int status_of(cl_event event) {
  return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void wait_and_release(cl_event event) {
  require_success(clWaitForEvents(1, &event));
  require_success(clReleaseEvent(event));
}

cl_uint references_to(cl_context context) {
  return query<cl_uint>(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT);
}

cl_uint references_to(cl_command_queue queue) {
  return query<cl_uint>(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
}

cl_uint references_to(cl_mem buffer) {
  return query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
}

cl_uint references_to(cl_event event) {
  return query<cl_uint>(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 1000 && !condition(); ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return condition();
}

Caller::Caller(const std::vector<cl_device_id>& devices, cl_command_queue_properties properties)
    : context_(create(clCreateContext, clReleaseContext, nullptr, static_cast<cl_uint>(devices.size()),
                      devices.data(), nullptr, nullptr)),
      queue_(make_queue(devices.front(), properties)),
      transfers_(make_queue(devices.front())) {}

Held<cl_command_queue> Caller::make_queue(cl_device_id device, cl_command_queue_properties properties) const {
  return create(clCreateCommandQueue, clReleaseCommandQueue, context(), device, properties);
}

Held<cl_event> Caller::make_user_event() const {
  return create(clCreateUserEvent, clReleaseEvent, context());
}

Held<cl_mem> Caller::make_buffer(std::size_t bytes, cl_mem_flags flags, void* host) const {
  return create(clCreateBuffer, clReleaseMemObject, context(), flags, bytes, host);
}

Held<cl_mem> Caller::buffer_with(const ConstView& values, cl_mem_flags flags) const {
  return make_buffer(bytes_of(values), flags | CL_MEM_COPY_HOST_PTR, const_cast<std::byte*>(values.data()));
}

void Caller::write(const ConstView& values, const View& destination) const {
  require_success(clEnqueueWriteBuffer(transfers_.get(), opencl::buffer_of(destination), CL_TRUE,
                                       destination.address().offset, bytes_of(values), values.data(), 0,
                                       nullptr, nullptr));
  require_success(clFinish(transfers_.get()));
}

Array Caller::read(const ConstView& source) const {
  Array values(source.type(), source.shape());
  require_success(clEnqueueReadBuffer(transfers_.get(), opencl::buffer_of(source), CL_TRUE,
                                      source.address().offset, bytes_of(values), values.data(), 0, nullptr,
                                      nullptr));
  return values;
}

}  // namespace faltung::test
