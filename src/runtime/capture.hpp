#pragma once

// A CUDA stream may be captured into a graph. Work on it then does not run, and may later run many times.

#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/device.hpp"

namespace faltung {

/// No two captures of a process have the same. Empty where work runs as it is queued.
using CaptureId = std::optional<std::uint64_t>;

[[nodiscard]] CaptureId capture_id(const Device& device, Stream stream);

/// Knows whether any of some graphs, or an executable made from one, can still run.
class GraphWatch {
 public:
  /// Watches the graph that `stream` is being captured into, if there is one.
  void add(const Device& device, Stream stream);

  [[nodiscard]] bool is_any_alive() const { return token_.use_count() > 1; }

 private:
  std::shared_ptr<const void> token_ = std::make_shared<char>();
  CaptureId latest_;
};

}  // namespace faltung
