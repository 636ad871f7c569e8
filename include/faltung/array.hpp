#pragma once

#include <memory>
#include <string_view>

#include "faltung/device.hpp"
#include "faltung/view.hpp"

namespace faltung {

/// A dense C-order array that owns its memory. Copies of an `Array` share the elements.
class Array : public View {
 public:
  /// Uninitialised elements on `device`: "cpu", "cuda[:N]" or "opencl[:N]".
  Array(ElementType type, const Shape& shape, std::string_view device = "cpu");

  /// Elements at `first`, in memory that lasts as long as `owner` does.
  Array(Address first, ElementType type, const Shape& shape, std::shared_ptr<void> owner);

 private:
  std::shared_ptr<void> owner_;
};

/// Copies between views of one shape and type, on the host or any devices, and waits for the copy.
/// The two must not overlap. `stream` is one of the source's device, or if that is the CPU, the
/// destination's. A buffer in your own OpenCL context, on either side, needs a queue of that context.
void copy(const ConstView& source, const View& destination, Stream stream = {});

/// A dense copy of `source` on `device`.
[[nodiscard]] Array copy_to(const ConstView& source, std::string_view device = "cpu", Stream stream = {});

}  // namespace faltung
