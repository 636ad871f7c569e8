#pragma once

#include <optional>

#include "runtime/accelerator.hpp"

namespace faltung {

/// Copy between a strided host view and dense C-order device memory, and wait. Large arrays pass through
/// pinned blocks, so that threads pack one block while the device's copy engine moves the other.
void upload(const Accelerator& device, const ConstView& source, const Address& destination, Stream stream,
            std::optional<ElementType> converted_to = {});
void download(const Accelerator& device, const Address& source, const View& destination, Stream stream);

}  // namespace faltung
