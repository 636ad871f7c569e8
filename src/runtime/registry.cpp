#include "runtime/registry.hpp"

#include <atomic>
#include <charconv>
#include <cstdlib>

#include "runtime/call.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cuda/cuda_device.hpp"
#include "runtime/opencl/buffers.hpp"
#include "runtime/opencl/contexts.hpp"

namespace faltung {
namespace {

using Devices = std::vector<std::unique_ptr<Accelerator>>;

std::atomic<bool>& loaded_flag() {
  static std::atomic<bool> loaded = false;
  return loaded;
}

struct BackEnd {
  explicit BackEnd(Devices (*find)()) {
    try {
      devices = find();
    } catch (const Error& error) {
      missing_reason = error.what();
    }
    loaded_flag() = true;
  }

  Devices devices;
  std::string missing_reason;
};

// Never destroyed: drivers shut down in an unknown order at exit, and a caller's statics may hold plans.
const BackEnd& back_end(Memory kind) {
  if (kind == Memory::cuda) {
    static const auto* const cuda = new BackEnd(cuda::find_devices);
    return *cuda;
  }
  static const auto* const opencl = new BackEnd(opencl::find_devices);
  return *opencl;
}

std::string_view api_name(Memory kind) { return kind == Memory::cuda ? "cuda" : "opencl"; }

[[noreturn]] void reject_id(std::string_view id) {
  reject("unknown device '{}'; expected cpu, cuda[:N] or opencl[:N]", id);
}

std::size_t parse_ordinal(std::string_view id) {
  const std::size_t colon = id.find(':');
  if (colon == std::string_view::npos) return 0;
  std::size_t ordinal = 0;
  const auto [end, error] = std::from_chars(id.data() + colon + 1, id.data() + id.size(), ordinal);
  if (error != std::errc{} || end != id.data() + id.size()) reject_id(id);
  return ordinal;
}

/// Null if there is no preference.
cl_device_id preferred_opencl_device(std::string_view id, Stream stream) {
  if (id.starts_with("opencl")) return opencl::as_opencl(find_device(id)).root();
  if (stream.memory != Memory::opencl || stream.handle == nullptr) return nullptr;
  return opencl::root_of(static_cast<cl_command_queue>(stream.handle));
}

}  // namespace

const Device& find_device(std::string_view id) {
  if (id == "cpu") return cpu_device();
  for (const Memory kind : {Memory::cuda, Memory::opencl}) {
    if (id.substr(0, id.find(':')) != api_name(kind)) continue;
    const std::size_t ordinal = parse_ordinal(id);
    const BackEnd& found = back_end(kind);
    if (ordinal < found.devices.size()) return *found.devices[ordinal];
    fail(ErrorKind::unsupported, "device {} is absent: {}", id,
         found.devices.empty() ? found.missing_reason : "the last is " + found.devices.back()->info.id);
  }
  reject_id(id);
}

const Device* device_from_environment() {
  const char* variable = std::getenv("FALTUNG_DEVICE");
  const std::string_view id = variable == nullptr ? "" : variable;
  if (id.empty() || id == "auto") return nullptr;
  try {
    return &find_device(id);
  } catch (const Error& error) {
    fail(error.kind(), "FALTUNG_DEVICE: {}", error.what());
  }
}

const Device& find_device(std::string_view id, const Device& home) {
  const Device& found = find_device(id);
  return found.info.id == home.info.id ? home : found;
}

std::shared_ptr<const Device> hold_device_of(const ConstView& view, std::string_view id, Stream stream) {
  if (view.memory() == Memory::host) return unowned(cpu_device());
  const Address& address = view.address();
  if (view.memory() == Memory::opencl && address.base != nullptr)
    return opencl::device_of_buffer(opencl::buffer_of(address), preferred_opencl_device(id, stream));
  for (const auto& device : back_end(view.memory()).devices) {
    if (address.base == nullptr || device->owns(address)) return unowned(*device);
  }
  reject("a view is marked as {} memory, but no such device owns its address", api_name(view.memory()));
}

std::vector<const Accelerator*> accelerators(Memory kind) {
  std::vector<const Accelerator*> found;
  for (const auto& device : back_end(kind).devices) found.push_back(device.get());
  return found;
}

bool has_loaded_a_back_end() { return loaded_flag(); }

Buffer allocate_on(const Device& device, std::int64_t bytes) {
  if (device.memory != Memory::host) return as_accelerator(device).allocate(bytes);
  const std::shared_ptr<void> owner = allocate_host(bytes);
  return {owner, {Memory::host, owner.get()}, bytes};
}

Array array_in(std::shared_ptr<const Device> device, const Buffer& buffer, ElementType type,
               const Shape& shape) {
  // The buffer goes first.
  using Both = std::pair<std::shared_ptr<const Device>, std::shared_ptr<void>>;
  return {buffer.address, type, shape, std::make_shared<Both>(std::move(device), buffer.owner)};
}

void require_stream_of(const Device& device, Stream stream) {
  if (stream.memory != Memory::host && stream.memory != device.memory) {
    reject("a {} stream was given for work on {}", api_name(stream.memory), device.info.id);
  }
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> found{cpu_device().info};
  for (const Memory kind : {Memory::cuda, Memory::opencl}) {
    for (const auto& device : back_end(kind).devices) found.push_back(device->info);
  }
  return found;
}

std::vector<MissingBackEnd> missing_back_ends() {
  std::vector<MissingBackEnd> missing;
  for (const Memory kind : {Memory::cuda, Memory::opencl}) {
    if (back_end(kind).devices.empty())
      missing.push_back({std::string(api_name(kind)), back_end(kind).missing_reason});
  }
  return missing;
}

void synchronize(std::string_view device, Stream stream) {
  const Device& found = find_device(device);
  std::shared_ptr<void> last_event;
  make_call(found, stream, last_event, [&](Stream ordered) {
    if (found.memory == Memory::host) return;
    if (stream.wait_count > 0) as_accelerator(found).synchronize(ordered);
    as_accelerator(found).synchronize({stream.memory, stream.handle});
  });
}

}  // namespace faltung
