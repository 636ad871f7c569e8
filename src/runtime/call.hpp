#pragma once

// What a public call does with a caller's buffers and stream. Only OpenCL has much to check or to order.

#include <memory>
#include <string_view>

#include "runtime/device.hpp"

namespace faltung {

/// Whether the view has elements in a buffer that only its own context reaches, by a handle.
[[nodiscard]] bool is_in_a_buffer(const ConstView& view);

[[nodiscard]] bool lies_on(const Device& device, const ConstView& view);

/// Refuses a view that is not empty and lies elsewhere than on `home`. `leader` completes "the output is on
/// cpu, but the ... is on cuda:0".
void require_on(const Device& home, std::string_view role, const ConstView& view, std::string_view leader);

/// Kernels read and write; transfers mind no flags.
enum class Access { transfer, read, write };

/// Refuses a view that reaches outside its OpenCL buffer, or whose buffer may not be used so.
void require_buffer(const Device& device, std::string_view role, const ConstView& view, Access access);

/// Whether kernels may read what they have written to the view.
[[nodiscard]] bool is_readable(const View& out);

/// `may_overlap`, which also knows OpenCL's sub-buffers.
[[nodiscard]] bool may_share_memory(const ConstView& first, const ConstView& second);

[[nodiscard]] bool is_callers_context(const Device& device);

/// Refuses a queue of another OpenCL context or device, and the lack of one in a caller's context.
void require_queue_of(const Device& device, Stream stream);

/// Refers to a callable for the length of a call. `std::function` would take the heap for most lambdas.
class StreamWork {
 public:
  template <class Callable>
  StreamWork(const Callable& callable)
      : callable_(&callable),
        invoke_([](const void* erased, Stream stream) { (*static_cast<const Callable*>(erased))(stream); }) {}

  void operator()(Stream stream) const { invoke_(callable_, stream); }

 private:
  const void* callable_;
  void (*invoke_)(const void*, Stream);
};

/// Gives `work` a stream on which commands run in order, after the wait list of `stream` and after those of
/// the last call with this `last_event`. Then writes the event that `stream` asks for. Calls may nest.
void make_call(const Device& device, Stream stream, std::shared_ptr<void>& last_event, StreamWork work);

/// Waits for the work of a plan that is about to go, unless its commands keep what they use alive.
void finish_one_run(std::string_view device, Stream stream);

}  // namespace faltung
