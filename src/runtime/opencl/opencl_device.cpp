#include "runtime/opencl/opencl_device.hpp"

#include <algorithm>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "runtime/opencl/describe.hpp"

namespace faltung::opencl {
namespace {

cl_mem buffer_of(const Address& address) { return static_cast<cl_mem>(address.base); }

struct Connection {
  Owned<cl_context> context;
  Owned<cl_command_queue> own_queue;

  [[nodiscard]] cl_command_queue queue(Stream stream) const {
    return stream.handle != nullptr ? static_cast<cl_command_queue>(stream.handle) : own_queue.get();
  }
};

class OpenclKernel final : public Kernel {
 public:
  OpenclKernel(const Api& api, const Connection& connection, cl_program program, const ProgramSource& source)
      : api_(api),
        connection_(connection),
        kernel_(create("find a kernel", api.clCreateKernel, api.clReleaseKernel, program,
                       kernel_name(source).c_str())),
        threads_(source.threads) {}

  void launch(std::int64_t groups, std::initializer_list<Argument> arguments, Stream stream) override {
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      check(api_.clSetKernelArg(kernel_.get(), index++, argument.size, argument.data), "pass an argument");
    }
    const std::size_t items = checked_group_count(groups) * threads_;
    check(api_.clEnqueueNDRangeKernel(connection_.queue(stream), kernel_.get(), 1, nullptr, &items, &threads_,
                                      0, nullptr, nullptr),
          "launch a kernel");
  }

 private:
  const Api& api_;
  const Connection& connection_;
  Owned<cl_kernel> kernel_;
  std::size_t threads_;
};

class OpenclProgram final : public Program {
 public:
  OpenclProgram(const Api& api, const Connection& connection, Owned<cl_program> program, ProgramSource source)
      : api_(api), connection_(connection), program_(std::move(program)), source_(std::move(source)) {}

  [[nodiscard]] std::unique_ptr<Kernel> make_kernel() const override {
    return std::make_unique<OpenclKernel>(api_, connection_, program_.get(), source_);
  }

 private:
  const Api& api_;
  const Connection& connection_;
  Owned<cl_program> program_;
  ProgramSource source_;
};

class OpenclDevice final : public Accelerator {
 public:
  OpenclDevice(std::shared_ptr<const Api> api, cl_device_id handle) : api_(std::move(api)), handle_(handle) {
    static_cast<Device&>(*this) = describe(*api_, handle);
  }

  [[nodiscard]] bool is_open() const override {
    const std::lock_guard lock(opening_);
    return connection_.own_queue != nullptr;
  }

  [[nodiscard]] bool owns(const Address& address) const override {
    cl_context context = nullptr;
    api_->clGetMemObjectInfo(buffer_of(address), CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr);
    return is_open() && context == open().context.get();
  }

  [[nodiscard]] Buffer allocate(std::int64_t bytes) const override {
    if (bytes > limits.allocation_bytes) {
      fail(ErrorKind::out_of_memory,
           "OpenCL failed to allocate {} bytes on {}, whose largest buffer is {} bytes", bytes, info.id,
           limits.allocation_bytes);
    }
    const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE, bytes);
    return {buffer, {Memory::opencl, buffer.get()}, bytes};
  }

  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::int64_t bytes) const override {
    const Owned<cl_mem> buffer = create_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
    cl_int status = CL_SUCCESS;
    void* mapped = api_->clEnqueueMapBuffer(queue({}), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                            bytes, 0, nullptr, nullptr, &status);
    check(status, "map pinned host memory");
    return {mapped, [this, buffer](void* pointer) {
              api_->clEnqueueUnmapMemObject(queue({}), buffer.get(), pointer, 0, nullptr, nullptr);
            }};
  }

  [[nodiscard]] bool can_make_texture(const Address& first, ByteRange range, Texel texel) const override {
    std::size_t bytes = 0;
    check(api_->clGetMemObjectInfo(buffer_of(first), CL_MEM_SIZE, sizeof bytes, &bytes, nullptr),
          "describe a buffer");
    return ceil_div(first.offset + range.end, texel.bytes()) <=
           std::min(limits.texture_elements, static_cast<std::int64_t>(bytes) / texel.bytes());
  }

  [[nodiscard]] Texture make_texture(const Address& first, ByteRange range, Texel texel) const override {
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
    const Owned<cl_mem> image = create("create an image", api_->clCreateImage, api_->clReleaseMemObject,
                                       open().context.get(), CL_MEM_READ_ONLY, &format, &shape, nullptr);
    // PoCL 3.1 frees an image that queued launches still use.
    const auto release = [this, image](void*) {
      if (!info.is_gpu) api_->clFinish(queue({}));
    };
    return {{nullptr, release}, reinterpret_cast<std::uint64_t>(image.get()), first.offset / size};
  }

  [[nodiscard]] OwnedStream make_stream() const override {
    const Owned<cl_command_queue> queue =
        create("create a queue", api_->clCreateCommandQueue, api_->clReleaseCommandQueue,
               open().context.get(), handle_, 0);
    return {queue, {Memory::opencl, queue.get()}};
  }

  void upload(const void* source, const Address& destination, std::int64_t bytes,
              Stream stream) const override {
    check(api_->clEnqueueWriteBuffer(queue(stream), buffer_of(destination), CL_FALSE, destination.offset,
                                     bytes, source, 0, nullptr, nullptr),
          "copy to the device");
    api_->clFlush(queue(stream));
  }

  void download(const Address& source, void* destination, std::int64_t bytes, Stream stream) const override {
    check(api_->clEnqueueReadBuffer(queue(stream), buffer_of(source), CL_FALSE, source.offset, bytes,
                                    destination, 0, nullptr, nullptr),
          "copy from the device");
    api_->clFlush(queue(stream));
  }

  void copy(const Address& source, const Address& destination, std::int64_t bytes,
            Stream stream) const override {
    check(api_->clEnqueueCopyBuffer(queue(stream), buffer_of(source), buffer_of(destination), source.offset,
                                    destination.offset, bytes, 0, nullptr, nullptr),
          "copy on the device");
  }

  void synchronize(Stream stream) const override {
    check(api_->clFinish(queue(stream)), "finish queued work");
  }

  [[nodiscard]] std::string compiler_identity(const ProgramSource& source) const override {
    return info.name + info.driver + build_options(source);
  }

  [[nodiscard]] Compiled compile(const ProgramSource& source) const override {
    const auto turn = wait_for_compiler();
    const std::string text = expand(source);
    const char* start = text.c_str();
    const Owned<cl_program> program =
        create("take a program's source", api_->clCreateProgramWithSource, api_->clReleaseProgram,
               open().context.get(), 1, &start, nullptr);
    build(program.get(), source);
    std::size_t bytes = 0;
    check(api_->clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr),
          "return a binary");
    std::string binary(bytes, '\0');
    char* destination = binary.data();
    check(
        api_->clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr),
        "return a binary");
    return {std::make_shared<OpenclProgram>(*api_, open(), program, source), binary};
  }

  [[nodiscard]] std::shared_ptr<Program> load(const ProgramSource& source,
                                              const std::string& binary) const override {
    const auto turn = wait_for_compiler();
    const std::size_t bytes = binary.size();
    const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
    Owned<cl_program> program =
        create("load a program", api_->clCreateProgramWithBinary, api_->clReleaseProgram,
               open().context.get(), 1, &handle_, &bytes, &start, nullptr);
    build(program.get(), source);
    return std::make_shared<OpenclProgram>(*api_, open(), std::move(program), source);
  }

 private:
  const Connection& open() const {
    const std::lock_guard lock(opening_);
    if (!connection_.own_queue) {
      const std::string action = "open " + info.id;
      connection_.context = create(action, api_->clCreateContext, api_->clReleaseContext, nullptr, 1,
                                   &handle_, nullptr, nullptr);
      connection_.own_queue = create(action, api_->clCreateCommandQueue, api_->clReleaseCommandQueue,
                                     connection_.context.get(), handle_, 0);
    }
    return connection_;
  }

  [[nodiscard]] cl_command_queue queue(Stream stream) const { return open().queue(stream); }

  [[nodiscard]] Owned<cl_mem> create_buffer(cl_mem_flags flags, std::int64_t bytes) const {
    return create(fmt::format("allocate {} bytes on {}", bytes, info.id), api_->clCreateBuffer,
                  api_->clReleaseMemObject, open().context.get(), flags, std::max<std::int64_t>(bytes, 1),
                  nullptr);
  }

  /// Oclgrind crashes on two builds at once, and PoCL takes them in turn anyway.
  [[nodiscard]] std::unique_lock<std::mutex> wait_for_compiler() const {
    return info.is_gpu ? std::unique_lock<std::mutex>() : std::unique_lock(compiling_);
  }

  [[nodiscard]] std::string build_options(const ProgramSource& source) const {
    std::string options = info.is_gpu ? "-cl-std=CL1.2 -w" : "-cl-std=CL1.2 -w -DON_A_CPU";
    if (architecture.starts_with("sm_")) {
      const std::int64_t registers = 65536 / (source.threads * source.resident_groups) / 8 * 8;
      options += fmt::format(" -cl-nv-maxrregcount={}", std::min<std::int64_t>(registers, 255));
    }
    return options;
  }

  void build(cl_program program, const ProgramSource& source) const {
    const cl_int status =
        api_->clBuildProgram(program, 1, &handle_, build_options(source).c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return;
    std::size_t bytes = 0;
    api_->clGetProgramBuildInfo(program, handle_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &bytes);
    std::string log(bytes, '\0');
    api_->clGetProgramBuildInfo(program, handle_, CL_PROGRAM_BUILD_LOG, bytes, log.data(), nullptr);
    check(status, fmt::format("compile {}: {}", source.entry, log.substr(0, log.find('\n'))));
  }

  std::shared_ptr<const Api> api_;
  cl_device_id handle_;
  mutable std::mutex opening_;
  mutable std::mutex compiling_;
  mutable Connection connection_;
};

std::vector<cl_device_id> list_devices(const Api& api) {
  cl_uint count = 0;
  api.clGetPlatformIDs(0, nullptr, &count);
  if (count == 0) fail(ErrorKind::unsupported, "the OpenCL loader finds no driver (see /etc/OpenCL/vendors)");
  std::vector<cl_platform_id> platforms(count);
  check(api.clGetPlatformIDs(count, platforms.data(), nullptr), "list platforms");
  std::vector<cl_device_id> handles;
  for (cl_platform_id platform : platforms) {
    if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    handles.resize(handles.size() + count);
    check(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &handles[handles.size() - count], nullptr),
          "list devices");
  }
  return handles;
}

}  // namespace

std::vector<std::unique_ptr<Accelerator>> find_devices() {
  const auto api = std::make_shared<const Api>();
  std::vector<std::unique_ptr<Accelerator>> found;
  for (cl_device_id handle : list_devices(*api)) found.push_back(std::make_unique<OpenclDevice>(api, handle));
  if (found.empty()) fail(ErrorKind::unsupported, "the installed OpenCL drivers find no device");
  std::stable_partition(found.begin(), found.end(), [](const auto& device) { return device->info.is_gpu; });
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index]->info.id = fmt::format("opencl:{}", index);
  return found;
}

}  // namespace faltung::opencl
