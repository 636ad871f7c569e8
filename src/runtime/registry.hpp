#pragma once

#include <string_view>
#include <vector>

#include "faltung/array.hpp"
#include "runtime/accelerator.hpp"

namespace faltung {

/// "cpu", "cuda[:N]" and so on, for messages and help.
[[nodiscard]] std::string device_patterns(std::string_view separator, std::string_view last_separator);

/// "cuda" for "cuda:1", and "cpu" for "cpu".
[[nodiscard]] inline std::string_view back_end_name(std::string_view id) {
  return id.substr(0, id.find(':'));
}

/// `id` follows one of the patterns. Only the back end that is named is loaded.
[[nodiscard]] const Device& find_device(std::string_view id);

/// The device that `FALTUNG_DEVICE` names, or null if that is unset or "auto".
[[nodiscard]] const Device* device_from_environment();

/// As `find_device`, but `home` itself if `id` names it, in whichever context it is.
[[nodiscard]] const Device& find_device(std::string_view id, const Device& home);

/// The device whose memory a view is of. One in a caller's OpenCL context lasts only while it is held. If
/// that context has several, the device `id` is preferred, and for "auto" that of `stream`.
[[nodiscard]] std::shared_ptr<const Device> hold_device_of(const ConstView& view,
                                                           std::string_view id = "auto", Stream stream = {});

/// A numbered device, which lasts as long as the process.
[[nodiscard]] inline std::shared_ptr<const Device> unowned(const Device& device) {
  return {std::shared_ptr<void>(), &device};
}

/// The devices of one back end.
[[nodiscard]] std::vector<const Accelerator*> accelerators(Memory kind);

/// The GPUs of the best back end that has any, so that no card is there twice.
[[nodiscard]] std::vector<const Accelerator*> distinct_gpus();

/// Whether any back end has been loaded, which takes a noticeable time.
[[nodiscard]] bool has_loaded_a_back_end();

/// Uninitialised memory on any device, the CPU included.
[[nodiscard]] Buffer allocate_on(const Device& device, std::int64_t bytes);

/// An array that holds its buffer and the buffer's device.
[[nodiscard]] Array array_in(std::shared_ptr<const Device> device, const Buffer& buffer, ElementType type,
                             const Shape& shape);

/// Refuses a stream of another API than the device's.
void require_stream_of(const Device& device, Stream stream);

}  // namespace faltung
