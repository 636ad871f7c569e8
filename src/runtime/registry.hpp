#pragma once

#include <string_view>
#include <vector>

#include "runtime/accelerator.hpp"

namespace faltung {

/// "cpu", "cuda[:N]" or "opencl[:N]". Only the back end that is named is loaded.
[[nodiscard]] const Device& find_device(std::string_view id);

/// The device that `FALTUNG_DEVICE` names, or null if that is unset or "auto".
[[nodiscard]] const Device* device_from_environment();

/// The device whose memory a view is of.
[[nodiscard]] const Device& device_of(const ConstView& view);

/// The devices of `Memory::cuda` or `Memory::opencl`.
[[nodiscard]] std::vector<const Accelerator*> accelerators(Memory kind);

/// Whether either back end has been loaded, which takes a noticeable time.
[[nodiscard]] bool has_loaded_a_back_end();

/// Uninitialised memory on any device, the CPU included.
[[nodiscard]] Buffer allocate_on(const Device& device, std::int64_t bytes);

/// Refuses a stream of another API than the device's.
void require_stream_of(const Device& device, Stream stream);

}  // namespace faltung
