#include "runtime/opencl/cuda_bridge.hpp"

#include <unistd.h>

#include <array>

#include "runtime/cuda/exported_memory.hpp"
#include "runtime/opencl/buffers.hpp"
#include "runtime/opencl/opencl_device.hpp"
#include "runtime/registry.hpp"

namespace faltung::opencl {

/// These are of OpenCL 3.0, which the rest of the library does without.
struct ExternalMemoryApi {
  using Handover = cl_int (*)(cl_command_queue, cl_uint, const cl_mem*, cl_uint, const cl_event*, cl_event*);

  cl_mem (*create_buffer)(cl_context, const cl_ulong* properties, cl_mem_flags, std::size_t, void*,
                          cl_int*) = nullptr;
  Handover acquire = nullptr;
  Handover release = nullptr;
};

namespace {

/// CL_MEM_DEVICE_HANDLE_LIST_KHR, which older headers know by another name.
constexpr cl_ulong device_list = 0x2051;

std::shared_ptr<const ExternalMemoryApi> load_functions(const OpenclDevice& device) {
  const std::string extensions = api().device_text(device.root(), CL_DEVICE_EXTENSIONS);
  if (!device.architecture.starts_with("sm_")) fail(ErrorKind::unsupported, "it is no NVIDIA GPU");
  for (const char* name : {"cl_khr_external_memory_opaque_fd", "cl_khr_device_uuid"}) {
    if (extensions.find(name) == std::string::npos)
      fail(ErrorKind::unsupported, "its OpenCL driver lacks {}, which sharing memory with CUDA needs", name);
  }
  auto* const platform = api().device_value<cl_platform_id>(device.root(), CL_DEVICE_PLATFORM);
  const auto handover = [&](const char* name) {
    void* address = api().clGetExtensionFunctionAddressForPlatform(platform, name);
    if (address == nullptr) fail(ErrorKind::unsupported, "its OpenCL driver has no {}", name);
    return reinterpret_cast<ExternalMemoryApi::Handover>(address);
  };
  ExternalMemoryApi functions{.acquire = handover("clEnqueueAcquireExternalMemObjectsKHR"),
                              .release = handover("clEnqueueReleaseExternalMemObjectsKHR")};
  load_loader().bind(functions.create_buffer, "clCreateBufferWithProperties");
  return std::make_shared<ExternalMemoryApi>(functions);
}

/// The two APIs may number the cards differently.
const cuda::Gpu& find_twin(const OpenclDevice& device) {
  const auto uuid = api().device_value<cuda::Uuid>(device.root(), CL_DEVICE_UUID_KHR);
  static_cast<void>(find_device("cuda"));  // Throws with the reason if there is no CUDA.
  for (const Accelerator* accelerator : accelerators(Memory::cuda)) {
    if (cuda::as_gpu(*accelerator).uuid() == uuid) return cuda::as_gpu(*accelerator);
  }
  fail(ErrorKind::unsupported, "CUDA has no device with its UUID; check CUDA_VISIBLE_DEVICES");
}

void hand_over(const OpenclDevice& device, ExternalMemoryApi::Handover function,
               const std::vector<cl_mem>& buffers, Stream stream) {
  device.enqueue(stream, "hand memory to or from CUDA", [&](cl_command_queue queue, auto... events) {
    return function(queue, static_cast<cl_uint>(buffers.size()), buffers.data(), events...);
  });
}

}  // namespace

CudaBridge::CudaBridge(const Device& device)
    : device_(device), functions_(load_functions(as_opencl(device))), gpu_(find_twin(as_opencl(device))) {}

Buffer CudaBridge::allocate(std::int64_t bytes) const {
  const OpenclDevice& device = as_opencl(device_);
  cl_context context = device.context();
  const cuda::ExportedMemory exported = cuda::allocate_exported(gpu_, bytes);
  const std::array<cl_ulong, 6> properties{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                           static_cast<cl_ulong>(exported.descriptor),
                                           device_list,
                                           reinterpret_cast<cl_ulong>(device.root()),
                                           0,
                                           0};
  cl_int status = CL_SUCCESS;
  cl_mem imported = functions_->create_buffer(context, properties.data(), CL_MEM_READ_WRITE,
                                              exported.buffer.bytes, nullptr, &status);
  // An import that succeeds takes the descriptor over.
  if (status != CL_SUCCESS) close(exported.descriptor);
  check(status, "import CUDA's memory");
  const auto give_back = [&device, release = functions_->release,
                          mapping = exported.buffer.owner](cl_mem buffer) {
    device.twins().remove(buffer);
    // NVIDIA's driver never frees memory that is still acquired, and then hangs as the context goes.
    release(device.queue({}), 1, &buffer, 0, nullptr, nullptr);
    api().clFinish(device.queue({}));
    api().clReleaseMemObject(buffer);
  };
  const Owned<cl_mem> owner(imported, give_back);
  device.twins().add(imported, exported.buffer.address.base);
  hand_over(device, functions_->acquire, {imported}, {});
  device.synchronize({});
  return {owner, {Memory::opencl, imported}, exported.buffer.bytes};
}

std::optional<Address> CudaBridge::twin_of(const Address& address) const {
  const Address whole = in_whole_buffer(address);
  void* pointer = as_opencl(device_).twins().find(buffer_of(whole));
  if (pointer == nullptr) return std::nullopt;
  return Address{Memory::cuda, pointer, whole.offset};
}

void CudaBridge::lend(const Address& first, const Address& second, Stream stream,
                      const CudaWork& work) const {
  const OpenclDevice& device = as_opencl(device_);
  const std::optional<Address> from = twin_of(first);
  const std::optional<Address> to = twin_of(second);
  if (!from || !to) reject("a buffer is no longer shared with CUDA; keep its array until the call returns");
  std::vector buffers{buffer_of(in_whole_buffer(first)), buffer_of(in_whole_buffer(second))};
  if (buffers[0] == buffers[1]) buffers.pop_back();
  hand_over(device, functions_->release, buffers, stream);
  // This waits too, or it could be overtaken by the release of a buffer that is freed next.
  const auto take_back = [&] {
    hand_over(device, functions_->acquire, buffers, stream);
    device.synchronize(stream);
  };
  try {
    device.synchronize(stream);
    work(*from, *to);
  } catch (...) {
    take_back();
    throw;
  }
  take_back();
}

}  // namespace faltung::opencl
