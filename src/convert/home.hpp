#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "faltung/array.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// Whether work reads its output too, as most do that take several passes.
enum class OutputUse { write, read_and_write };

/// Where a caller's views lie, and the gate through which every public call queues work on them.
/// A plan holds one, before all else that refers to the device: for a caller's OpenCL context, it is what
/// keeps the device alive.
class Home {
 public:
  /// If the pattern's context has several devices, option `device` chooses, or else `stream`.
  explicit Home(const ConstView& pattern, std::string_view device = "auto", Stream stream = {});

  [[nodiscard]] const Device& device() const { return *device_; }

  /// A result beside the caller's views.
  [[nodiscard]] Array make_array(ElementType type, const Shape& shape) const;

  using Work = std::function<void(const View& out, Stream stream)>;

  /// Checks the stream and the buffers of two views that lie here, and lets `work` queue its commands on
  /// `worker`, which for views of host memory may be any device. On OpenCL they run in order, after the wait
  /// list and after the last run's, and the caller gets the event.
  void run(const Device& worker, const ConstView& input, const View& out, Stream stream, const Work& work,
           OutputUse use = OutputUse::read_and_write);

 private:
  std::shared_ptr<const Device> device_;
  std::shared_ptr<void> last_event_;
};

/// The options of a one-shot call as its plan takes them. `home` is made with the call's stream.
template <class Options>
[[nodiscard]] Options for_one_run(Options options, const Home& home) {
  options.expected_runs = 1;
  if (options.device == "auto" && home.device().memory != Memory::host)
    options.device = home.device().info.id;
  return options;
}

/// Waits for the work of a plan that is about to go, except on a caller's OpenCL queue, whose commands keep
/// what they use alive by themselves.
void finish_one_run(std::string_view device, Stream stream);

}  // namespace faltung
