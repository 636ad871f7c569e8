#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faltung/device.hpp"
#include "faltung/view.hpp"

namespace faltung::python {

/// A view of a Python array. The package decides which ones may be written.
struct HeldView {
  View view;
  std::shared_ptr<void> owner;  ///< Released only with the GIL held.
};

/// A CUDA stream, or an OpenCL queue with its wait list, as the integers that Python libraries expose.
struct Queue {
  std::uintptr_t handle = 0;
  std::vector<std::uintptr_t> wait_list;
  std::uintptr_t done = 0;  ///< The OpenCL event of the last call, which the package takes over.

  [[nodiscard]] Stream stream_for(const ConstView& out);
};

}  // namespace faltung::python
