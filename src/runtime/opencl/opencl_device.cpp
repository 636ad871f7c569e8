#include "runtime/opencl/opencl_device.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "runtime/opencl/buffers.hpp"
#include "runtime/opencl/describe.hpp"
#include "runtime/opencl/fence.hpp"
#include "runtime/opencl/program.hpp"

namespace faltung::opencl {
namespace {

std::vector<cl_device_id> list_devices(const Api& api) {
  cl_uint count = 0;
  api.clGetPlatformIDs(0, nullptr, &count);
  if (count == 0) fail(ErrorKind::unsupported, "the OpenCL loader finds no driver (see /etc/OpenCL/vendors)");
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "list platforms");
  std::vector<cl_device_id> handles;
  for (cl_platform_id platform : platforms) {
    if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS || count == 0)
      continue;
    handles.resize(handles.size() + count);
    check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &handles[handles.size() - count], nullptr),
          "list devices");
  }
  return handles;
}

}  // namespace

OpenclDevice::OpenclDevice(std::vector<cl_device_id> handles, Owned<cl_context> context)
    : handles_(std::move(handles)), root_(root_of(handles_.front())), context_(std::move(context)) {
  static_cast<Device&>(*this) = describe(api(), handles_.front());
  is_callers_ = context_ != nullptr;
  if (is_callers_) own_queue_ = create_queue();
  is_open_ = is_callers_;
  // PoCL 3.1 leaks a reference to the context with each image, and a CPU gains nothing from images.
  if (is_callers_ && !info.is_gpu) info.has_textures = false;
}

void OpenclDevice::open() const {
  if (is_open_) return;
  const std::lock_guard lock(opening_);
  if (is_open_) return;
  context_ = create("open " + info.id, api().clCreateContext, api().clReleaseContext, nullptr, 1, &root_,
                    nullptr, nullptr);
  own_queue_ = create_queue();
  is_open_ = true;
}

cl_context OpenclDevice::context() const {
  open();
  return context_.get();
}

cl_command_queue OpenclDevice::queue(Stream stream) const {
  if (stream.handle != nullptr) return static_cast<cl_command_queue>(stream.handle);
  open();
  return own_queue_.get();
}

Owned<cl_command_queue> OpenclDevice::create_queue() const {
  return create("create a queue", api().clCreateCommandQueue, api().clReleaseCommandQueue, context_.get(),
                handles_.front(), 0);
}

std::unique_ptr<Fence> OpenclDevice::make_fence() const { return std::make_unique<EventFence>(*this); }

OwnedStream OpenclDevice::make_stream() const {
  open();
  const Owned<cl_command_queue> queue = create_queue();
  return {queue, {Memory::opencl, queue.get()}};
}

bool OpenclDevice::owns(const Address& address) const {
  return is_open_ && context_of(buffer_of(address)) == context_.get();
}

Owned<cl_mem> OpenclDevice::create_buffer(cl_mem_flags flags, std::int64_t bytes) const {
  return create(fmt::format("allocate {} bytes on {}", bytes, info.id), api().clCreateBuffer,
                api().clReleaseMemObject, context(), flags, std::max<std::int64_t>(bytes, 1), nullptr);
}

Buffer OpenclDevice::allocate(std::int64_t bytes) const {
  if (bytes > limits.allocation_bytes) {
    fail(ErrorKind::out_of_memory,
         "OpenCL failed to allocate {} bytes on {}, whose largest buffer is {} bytes", bytes, info.id,
         limits.allocation_bytes);
  }
  const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE, bytes);
  return {buffer, {Memory::opencl, buffer.get()}, bytes};
}

std::shared_ptr<void> OpenclDevice::allocate_pinned(std::int64_t bytes) const {
  const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  cl_int status = CL_SUCCESS;
  void* mapped = api().clEnqueueMapBuffer(queue({}), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          bytes, 0, nullptr, nullptr, &status);
  check(status, "map pinned host memory");
  return {mapped, [queue = own_queue_, buffer, is_untried = has_untried_driver](void* pointer) {
            api().clEnqueueUnmapMemObject(queue.get(), buffer.get(), pointer, 0, nullptr, nullptr);
            wait_for_queue(queue.get(), is_untried);
          }};
}

bool OpenclDevice::can_make_texture(const Address& first, ByteRange range, Texel texel) const {
  // PoCL 3.1 lays no image over a sub-buffer.
  if (!info.is_gpu && in_whole_buffer(first).base != first.base) return false;
  return ceil_div(first.offset + range.end, texel.bytes()) <=
         std::min(limits.texture_elements, bytes_in(buffer_of(first)) / texel.bytes());
}

Texture OpenclDevice::make_texture(const Address& first, ByteRange range, Texel texel) const {
  const std::int64_t size = size_of(texel.type);
  // OpenCL requires four channels of every driver, while PoCL has no format with two.
  const cl_channel_order order = size == 8 || texel.elements == 4 ? CL_RGBA : CL_R;
  const cl_channel_type bits = size == 1   ? CL_UNSIGNED_INT8
                               : size == 4 ? CL_UNSIGNED_INT32
                                           : CL_UNSIGNED_INT16;
  const cl_channel_type fraction = size == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16;
  const cl_image_format format{order, texel.is_normalized ? fraction : bits};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = ceil_div(first.offset + range.end, texel.bytes());
  shape.buffer = buffer_of(first);
  const Owned<cl_mem> image = create("create an image", api().clCreateImage, api().clReleaseMemObject,
                                     context(), CL_MEM_READ_ONLY, &format, &shape, nullptr);
  return {image, reinterpret_cast<std::uint64_t>(image.get()), first.offset / size};
}

void OpenclDevice::upload(const void* source, const Address& destination, std::int64_t bytes,
                          Stream stream) const {
  const bool is_direct = host_may_write(buffer_of(destination));
  const Buffer target = is_direct ? Buffer{nullptr, destination} : allocate(bytes);
  enqueue(stream, "copy to the device", [&](cl_command_queue queue, auto... events) {
    return api().clEnqueueWriteBuffer(queue, buffer_of(target.address), CL_FALSE, target.address.offset,
                                      bytes, source, events...);
  });
  if (!is_direct) copy(target.address, destination, bytes, stream);
  api().clFlush(queue(stream));
}

void OpenclDevice::download(const Address& source, void* destination, std::int64_t bytes,
                            Stream stream) const {
  const bool is_direct = host_may_read(buffer_of(source));
  const Buffer origin = is_direct ? Buffer{nullptr, source} : allocate(bytes);
  if (!is_direct) copy(source, origin.address, bytes, stream);
  enqueue(stream, "copy from the device", [&](cl_command_queue queue, auto... events) {
    return api().clEnqueueReadBuffer(queue, buffer_of(origin.address), CL_FALSE, origin.address.offset, bytes,
                                     destination, events...);
  });
  api().clFlush(queue(stream));
}

void OpenclDevice::copy(const Address& source, const Address& destination, std::int64_t bytes,
                        Stream stream) const {
  enqueue(stream, "copy on the device", [&](cl_command_queue queue, auto... events) {
    return api().clEnqueueCopyBuffer(queue, buffer_of(source), buffer_of(destination), source.offset,
                                     destination.offset, bytes, events...);
  });
}

void OpenclDevice::synchronize(Stream stream) const {
  if (Sequence* sequence = SequencedStream::sequence_of(stream)) return sequence->wait(has_untried_driver);
  check(wait_for_queue(queue(stream), has_untried_driver), "finish queued work");
}

std::string OpenclDevice::compiler_identity(const ProgramSource& source) const {
  return info.name + info.driver + build_options(*this, source);
}

Compiled OpenclDevice::compile(const ProgramSource& source) const { return compile_program(*this, source); }

std::shared_ptr<Program> OpenclDevice::load(const ProgramSource& source, const std::string& binary) const {
  return load_program(*this, source, binary);
}

cl_device_id root_of(cl_device_id device) {
  while (auto* const parent = api().device_value<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE))
    device = parent;
  return device;
}

std::vector<std::unique_ptr<Accelerator>> find_devices() {
  std::vector<std::unique_ptr<Accelerator>> found;
  std::string reason = "the installed OpenCL drivers find no device";
  for (cl_device_id handle : list_devices(api())) {
    if (const std::optional<std::string> objection = objection_to(api(), handle)) {
      reason = fmt::format("the OpenCL device {} {}", api().device_text(handle, CL_DEVICE_NAME), *objection);
    } else {
      found.push_back(std::make_unique<OpenclDevice>(std::vector{handle}, nullptr));
    }
  }
  if (found.empty()) fail(ErrorKind::unsupported, "{}", reason);
  std::stable_partition(found.begin(), found.end(), [](const auto& device) { return device->info.is_gpu; });
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index]->info.id = fmt::format("opencl:{}", index);
  return found;
}

}  // namespace faltung::opencl
