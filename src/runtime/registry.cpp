#include "runtime/registry.hpp"

#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>

#include "runtime/call.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cuda/cuda_device.hpp"
#include "runtime/opencl/contexts.hpp"

namespace faltung {
namespace {

using Devices = std::vector<std::unique_ptr<Accelerator>>;

std::atomic<bool>& loaded_flag() {
  static std::atomic<bool> loaded = false;
  return loaded;
}

struct Found {
  Devices devices;
  std::string missing_reason;
};

/// Loads a back end on first use. What it finds is never destroyed: drivers shut down in an unknown order at
/// exit, and a caller's statics may hold plans.
template <Devices (*FindDevices)()>
const Found& found_by() {
  static const Found* const found = [] {
    auto result = std::make_unique<Found>();
    try {
      result->devices = FindDevices();
    } catch (const Error& error) {
      result->missing_reason = error.what();
    }
    loaded_flag() = true;
    return result.release();
  }();
  return *found;
}

struct BackEnd {
  std::string_view name;
  Memory memory;
  const Found& (*load)();
  /// For memory that may lie in a caller's context. Null if the numbered devices own all there is.
  std::shared_ptr<const Device> (*hold_device_at)(const Address&, std::string_view id, Stream);
  /// Whether a device is a GPU that work may be sent to unasked.
  bool (*is_usable_gpu)(const Device&);
};

bool has_cuda_compiler(const Device& device) { return cuda::as_gpu(device).has_compiler(); }
bool is_gpu(const Device& device) { return device.info.is_gpu; }

/// The best comes first, since a card may appear under several.
constexpr std::array back_ends{
    BackEnd{"cuda", Memory::cuda, found_by<cuda::find_devices>, nullptr, has_cuda_compiler},
    BackEnd{"opencl", Memory::opencl, found_by<opencl::find_devices>, opencl::hold_device_at, is_gpu}};

const BackEnd& back_end_of(Memory kind) {
  for (const BackEnd& back_end : back_ends) {
    if (back_end.memory == kind) return back_end;
  }
  reject("no back end has memory of kind {}", static_cast<int>(kind));
}

[[noreturn]] void reject_id(std::string_view id) {
  reject("unknown device '{}'; expected {}", id, device_patterns(", ", " or "));
}

std::size_t parse_ordinal(std::string_view id) {
  const std::size_t colon = id.find(':');
  if (colon == std::string_view::npos) return 0;
  std::size_t ordinal = 0;
  const auto [end, error] = std::from_chars(id.data() + colon + 1, id.data() + id.size(), ordinal);
  if (error != std::errc{} || end != id.data() + id.size()) reject_id(id);
  return ordinal;
}

}  // namespace

std::string device_patterns(std::string_view separator, std::string_view last_separator) {
  std::string text = "cpu";
  for (const BackEnd& each : back_ends)
    text += fmt::format("{}{}[:N]", &each == &back_ends.back() ? last_separator : separator, each.name);
  return text;
}

const Device& find_device(std::string_view id) {
  if (id == "cpu") return cpu_device();
  for (const BackEnd& back_end : back_ends) {
    if (back_end_name(id) != back_end.name) continue;
    const std::size_t ordinal = parse_ordinal(id);
    const Found& found = back_end.load();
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
  const BackEnd& back_end = back_end_of(view.memory());
  if (back_end.hold_device_at != nullptr && address.base != nullptr)
    return back_end.hold_device_at(address, id, stream);
  const Found& found = back_end.load();
  if (found.devices.empty()) {
    fail(ErrorKind::unsupported, "an array is in {} memory, which faltung cannot use here: {}", back_end.name,
         found.missing_reason);
  }
  for (const auto& device : found.devices) {
    if (address.base == nullptr || device->owns(address)) return unowned(*device);
  }
  reject("a view is marked as {} memory, but no such device owns its address", back_end.name);
}

std::vector<const Accelerator*> accelerators(Memory kind) {
  std::vector<const Accelerator*> found;
  for (const auto& device : back_end_of(kind).load().devices) found.push_back(device.get());
  return found;
}

std::vector<const Accelerator*> distinct_gpus() {
  for (const BackEnd& back_end : back_ends) {
    std::vector<const Accelerator*> gpus = accelerators(back_end.memory);
    std::erase_if(gpus, [&](const Accelerator* device) { return !back_end.is_usable_gpu(*device); });
    if (!gpus.empty()) return gpus;
  }
  return {};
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
    reject("a {} stream was given for work on {}", back_end_of(stream.memory).name, device.info.id);
  }
}

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> found{cpu_device().info};
  for (const BackEnd& back_end : back_ends) {
    for (const auto& device : back_end.load().devices) found.push_back(device->info);
  }
  return found;
}

std::vector<MissingBackEnd> missing_back_ends() {
  std::vector<MissingBackEnd> missing;
  for (const BackEnd& back_end : back_ends) {
    if (const Found& found = back_end.load(); found.devices.empty())
      missing.push_back({std::string(back_end.name), found.missing_reason});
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
