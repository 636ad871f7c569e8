#include "runtime/cuda/cuda_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/fence.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "runtime/nvidia.hpp"

namespace faltung::cuda {
namespace {

struct Libraries {
  Driver driver;
  Nvrtc nvrtc{driver.toolkits};
};

CUstream_st* handle_of(Stream stream) { return static_cast<CUstream_st*>(stream.handle); }

class CudaKernel final : public Kernel, public Program {
 public:
  CudaKernel(const Driver& driver, CUctx_st* context, std::shared_ptr<void> module, CUfunc_st* function,
             const ProgramSource& source, bool starts_early)
      : driver_(driver),
        context_(context),
        module_(std::move(module)),
        function_(function),
        threads_(source.threads),
        shared_bytes_(source.shared_bytes),
        starts_early_(starts_early) {}

  [[nodiscard]] std::unique_ptr<Kernel> make_kernel() const override {
    return std::make_unique<CudaKernel>(*this);
  }

  void launch(std::int64_t groups, std::initializer_list<Argument> arguments, Stream stream) override {
    pointers_.clear();
    for (const Argument& argument : arguments) pointers_.push_back(const_cast<void*>(argument.data));
    const ContextScope scope(driver_, context_);
    if (starts_early_) {
      const LaunchAttribute early;
      const LaunchConfiguration launch{
          {checked_group_count(groups), 1, 1}, {threads_, 1, 1}, shared_bytes_, handle_of(stream), &early, 1};
      return driver_.check(driver_.cuLaunchKernelEx(&launch, function_, pointers_.data(), nullptr),
                           "launch a kernel");
    }
    driver_.check(driver_.cuLaunchKernel(function_, checked_group_count(groups), 1, 1, threads_, 1, 1,
                                         shared_bytes_, handle_of(stream), pointers_.data(), nullptr),
                  "launch a kernel");
  }

 private:
  const Driver& driver_;
  CUctx_st* context_;
  std::shared_ptr<void> module_;
  CUfunc_st* function_;
  unsigned threads_;
  unsigned shared_bytes_;
  bool starts_early_;
  std::vector<void*> pointers_;
};

class CudaDevice final : public Gpu {
 public:
  CudaDevice(std::shared_ptr<const Libraries> libraries, int ordinal)
      : libraries_(std::move(libraries)),
        driver_(libraries_->driver),
        ordinal_(ordinal),
        handle_(driver_.devices.at(ordinal)),
        capability_(driver_.capability(handle_)) {
    texture_alignment_ = attribute(Attribute::texture_alignment);
    memory = Memory::cuda;
    architecture = fmt::format("sm_{}", capability_);
    info = query_info();
    limits = query_limits();
    rates = query_rates();
    capabilities.starts_groups_in_order = nvidia_starts_groups_in_order;
  }

  [[nodiscard]] int capability() const { return capability_; }
  [[nodiscard]] bool has_compiler() const override { return libraries_->nvrtc.supports(capability_); }
  [[nodiscard]] const Driver& driver() const override { return driver_; }
  [[nodiscard]] int ordinal() const override { return ordinal_; }

  [[nodiscard]] Uuid uuid() const override {
    Uuid uuid{};
    driver_.check(driver_.cuDeviceGetUuid(&uuid, handle_), "describe a device");
    return uuid;
  }

  [[nodiscard]] ContextScope enter() const override {
    if (const std::lock_guard lock(opening_); context_ == nullptr) {
      driver_.check(driver_.cuDevicePrimaryCtxRetain(&context_, handle_), "open " + info.id);
    }
    return {driver_, context_};
  }

  [[nodiscard]] bool is_open() const override {
    unsigned flags = 0;
    int active = 0;
    driver_.cuDevicePrimaryCtxGetState(handle_, &flags, &active);
    return active != 0;
  }

  [[nodiscard]] bool owns(const Address& address) const override {
    int ordinal = -1;
    driver_.cuPointerGetAttribute(&ordinal, pointer_device_ordinal, pointer_to(address));
    return ordinal == ordinal_;
  }

  [[nodiscard]] Buffer allocate(std::int64_t bytes) const override {
    const ContextScope scope = enter();
    Pointer pointer = 0;
    driver_.check(driver_.cuMemAlloc(&pointer, std::max<std::int64_t>(bytes, 1)),
                  fmt::format("allocate {} bytes on {}", bytes, info.id));
    void* base = reinterpret_cast<void*>(pointer);  // NOLINT(performance-no-int-to-ptr)
    return {on_release([this, pointer] { driver_.cuMemFree(pointer); }), {Memory::cuda, base}, bytes};
  }

  [[nodiscard]] std::shared_ptr<void> allocate_pinned(std::int64_t bytes) const override {
    const ContextScope scope = enter();
    void* pointer = nullptr;
    driver_.check(driver_.cuMemHostAlloc(&pointer, bytes, 0), "allocate pinned host memory");
    return {on_release([this, pointer] { driver_.cuMemFreeHost(pointer); }), pointer};
  }

  [[nodiscard]] bool can_make_texture(const Address& first, ByteRange range, Texel texel) const override {
    return texture_length(first, range, texel) <= limits.texture_elements;
  }

  [[nodiscard]] Texture make_texture(const Address& first, ByteRange range, Texel texel) const override {
    const std::int64_t size = size_of(texel.type);
    const LinearResource resource{
        .pointer = texture_start(first, range),
        .format = size == 1   ? TexelFormat::uint8
                  : size == 2 ? TexelFormat::uint16
                              : TexelFormat::uint32,
        .channels = size == 8 ? 2U : static_cast<unsigned>(texel.elements),
        .bytes = static_cast<std::size_t>(texture_length(first, range, texel) * texel.bytes())};
    TextureSettings settings;
    if (texel.is_normalized) settings.flags = 0;
    const ContextScope scope = enter();
    TextureObject texture = 0;
    driver_.check(driver_.cuTexObjectCreate(&texture, &resource, &settings, nullptr), "create a texture");
    return {on_release([this, texture] {
              driver_.cuCtxSynchronize();
              driver_.cuTexObjectDestroy(texture);
            }),
            texture, static_cast<std::int64_t>(pointer_to(first) - resource.pointer) / size};
  }

  [[nodiscard]] OwnedStream make_stream() const override {
    const ContextScope scope = enter();
    CUstream_st* stream = nullptr;
    driver_.check(driver_.cuStreamCreate(&stream, non_blocking_stream), "create a stream");
    return {on_release([this, stream] { driver_.cuStreamDestroy(stream); }), {Memory::cuda, stream}};
  }

  [[nodiscard]] std::unique_ptr<Fence> make_fence() const override {
    return std::make_unique<EventFence>(*this);
  }

  void upload(const void* source, const Address& destination, std::int64_t bytes,
              Stream stream) const override {
    const ContextScope scope = enter();
    require_uncaptured(stream, "copy from the host's memory");
    driver_.check(driver_.cuMemcpyHtoDAsync(pointer_to(destination), source, bytes, handle_of(stream)),
                  "copy to the device");
  }

  void download(const Address& source, void* destination, std::int64_t bytes, Stream stream) const override {
    const ContextScope scope = enter();
    require_uncaptured(stream, "read values back from the device");
    driver_.check(driver_.cuMemcpyDtoHAsync(destination, pointer_to(source), bytes, handle_of(stream)),
                  "copy from the device");
  }

  void copy(const Address& source, const Address& destination, std::int64_t bytes,
            Stream stream) const override {
    const ContextScope scope = enter();
    driver_.check(
        driver_.cuMemcpyDtoDAsync(pointer_to(destination), pointer_to(source), bytes, handle_of(stream)),
        "copy on the device");
  }

  void synchronize(Stream stream) const override {
    const ContextScope scope = enter();
    require_uncaptured(stream, "wait for the device");
    driver_.check(driver_.cuStreamSynchronize(handle_of(stream)), "finish queued work");
  }

  [[nodiscard]] std::string compiler_identity(const ProgramSource&) const override {
    return fmt::format("NVRTC {} {} {}", libraries_->nvrtc.version(), architecture,
                       fmt::join(Nvrtc::options, " "));
  }

  [[nodiscard]] Compiled compile(const ProgramSource& source) const override {
    const std::string binary = libraries_->nvrtc.compile(source, capability_).binary;
    return {load(source, binary), binary};
  }

  [[nodiscard]] std::shared_ptr<Program> load(const ProgramSource& source,
                                              const std::string& binary) const override {
    const ContextScope scope = enter();
    CUmod_st* module = nullptr;
    CUfunc_st* function = nullptr;
    driver_.check(driver_.cuModuleLoadData(&module, binary.data()), "load a program");
    auto loaded = on_release([this, module] { driver_.cuModuleUnload(module); });
    driver_.check(driver_.cuModuleGetFunction(&function, module, kernel_name(source).c_str()),
                  "find a kernel");
    driver_.check(driver_.cuFuncSetAttribute(function, function_max_dynamic_shared_bytes,
                                             static_cast<int>(source.shared_bytes)),
                  "reserve shared memory");
    // Graphs can capture such a launch from CUDA 12.3.
    const bool starts_early = source.may_start_early && capability_ >= 90 && driver_.version >= 12030;
    return std::make_shared<CudaKernel>(driver_, context_, std::move(loaded), function, source, starts_early);
  }

 private:
  [[nodiscard]] Pointer texture_start(const Address& first, ByteRange range) const {
    return (pointer_to(first) + range.begin) / texture_alignment_ * texture_alignment_;
  }

  /// In texels. They are aligned, so one that holds a byte of the range lies wholly in mapped memory.
  [[nodiscard]] std::int64_t texture_length(const Address& first, ByteRange range, Texel texel) const {
    return ceil_div(static_cast<std::int64_t>(pointer_to(first) + range.end - texture_start(first, range)),
                    texel.bytes());
  }

  [[nodiscard]] int attribute(Attribute which) const { return driver_.attribute(handle_, which); }

  [[nodiscard]] DeviceInfo query_info() const {
    std::array<char, 256> name{};
    std::size_t bytes = 0;
    driver_.check(driver_.cuDeviceGetName(name.data(), name.size(), handle_), "name a device");
    driver_.check(driver_.cuDeviceTotalMem(&bytes, handle_), "describe a device");
    return {.id = fmt::format("cuda:{}", ordinal_),
            .name = name.data(),
            .driver = fmt::format("CUDA {}.{}, NVRTC {}{}", driver_.version / 1000,
                                  driver_.version % 1000 / 10, libraries_->nvrtc.version(),
                                  has_compiler() ? "" : ", which cannot compile for " + architecture),
            .is_gpu = true,
            .has_float64 = true,
            .has_textures = true,
            .compute_units = attribute(Attribute::multiprocessor_count),
            .memory_bytes = static_cast<std::int64_t>(bytes)};
  }

  [[nodiscard]] Limits query_limits() const {
    std::size_t texels = 0;
    driver_.check(driver_.cuDeviceGetTexture1DLinearMaxWidth(&texels, TexelFormat::uint32, 2, handle_),
                  "describe a device");
    return {.shared_bytes = attribute(Attribute::max_shared_bytes_per_block),
            .group_size = attribute(Attribute::max_threads_per_block),
            .argument_bytes = 4096,
            .allocation_bytes = info.memory_bytes,
            .texture_elements = static_cast<std::int64_t>(texels),
            .unit_registers = attribute(Attribute::max_registers_per_multiprocessor),
            .lanes = attribute(Attribute::warp_size)};
  }

  [[nodiscard]] Rates query_rates() const {
    constexpr double achieved_share = 0.88;
    const double transfers = 2e3 * attribute(Attribute::memory_clock_kilohertz);
    const double cycles = 1e3 * attribute(Attribute::clock_kilohertz) * info.compute_units;
    const double fmas = cycles * nvidia_lanes_per_unit(capability_);
    const double bytes = achieved_share * transfers * attribute(Attribute::memory_bus_bits) / 8;
    // Integrated GPUs may report no memory clock.
    return {.memory_bytes = bytes > 0 ? bytes : fmas / 20,
            .float32_fmas = fmas,
            .float64_fmas = fmas / attribute(Attribute::float32_to_float64_ratio),
            .matrix_fmas = cycles * nvidia_matrix_fmas_per_unit(capability_)};
  }

  std::shared_ptr<const Libraries> libraries_;
  const Driver& driver_;
  int ordinal_;
  int handle_;
  int capability_;
  Pointer texture_alignment_ = 1;
  mutable std::mutex opening_;
  mutable CUctx_st* context_ = nullptr;
};

}  // namespace

void Gpu::require_uncaptured(Stream stream, std::string_view action) const {
  int status = not_capturing;
  driver().check(driver().cuStreamIsCapturing(handle_of(stream), &status), action);
  if (status != not_capturing)
    reject("a CUDA graph cannot capture a call that must {}; make it outside the capture", action);
}

std::vector<std::unique_ptr<Accelerator>> find_devices() {
  const auto libraries = std::make_shared<const Libraries>();
  const auto count = static_cast<int>(libraries->driver.devices.size());
  std::vector<std::unique_ptr<Accelerator>> found(count);
  int newest = 0;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    auto device = std::make_unique<CudaDevice>(libraries, ordinal);
    newest = std::max(newest, device->capability());
    found[ordinal] = std::move(device);
  }
  // Failing here leaves such cards to OpenCL.
  libraries->nvrtc.require_support(newest);
  return found;
}

}  // namespace faltung::cuda
