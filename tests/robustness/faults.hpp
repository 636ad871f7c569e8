#pragma once

/// This program stands between the library and its drivers and allocators. It counts what they hand out, and
/// can make any one call fail. The library itself has no switch for that.

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>

namespace faltung::test {

enum class Fault {
  none,
  heap,           ///< `operator new`, on the thread that asked for the fault.
  host_array,     ///< The aligned memory of arrays and of the CPU's scratch.
  device_memory,  ///< Buffers and pinned memory.
  handle,         ///< Kernels, streams and textures.
  compilation,
  loading,  ///< Of a program from the disk cache.
  launch,
  transfer,
};

/// Lets so many calls of a kind pass and fails the next one, until the end of the scope.
class ScopedFault {
 public:
  static constexpr std::int64_t never = INT64_MAX;

  ScopedFault(Fault kind, std::int64_t calls_that_pass);
  ScopedFault(const ScopedFault&) = delete;
  ScopedFault& operator=(const ScopedFault&) = delete;
  ~ScopedFault();

  /// Of the latest scope, also after its end.
  [[nodiscard]] static std::int64_t calls();
  [[nodiscard]] static bool has_struck();
};

/// Counts a call, and says whether it is the one to fail.
[[nodiscard]] bool strikes(Fault kind);

/// Marks a thread's time inside a driver, whose own allocations never fail.
class InsideDriver {
 public:
  InsideDriver();
  InsideDriver(const InsideDriver&) = delete;
  InsideDriver& operator=(const InsideDriver&) = delete;
  ~InsideDriver();

 private:
  bool was_inside_;
};

/// What has been made and not yet released.
struct LiveObjects {
  std::int64_t on_heap = 0;
  std::int64_t in_drivers = 0;  ///< Buffers, programs, kernels, streams, textures and events.

  bool operator==(const LiveObjects&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const LiveObjects& objects);

[[nodiscard]] LiveObjects live_objects();
void count_driver_objects(int change);

/// If set, it sees and may change the text of each program on its way to a compiler.
[[nodiscard]] std::function<void(std::string&)>& source_editor();

}  // namespace faltung::test
