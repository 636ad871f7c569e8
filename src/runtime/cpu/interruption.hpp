#pragma once

#include <functional>

namespace faltung {

/// While it lives, `parallel_for` on this thread calls `check` before each index that this thread takes, and
/// while it waits for the others. What `check` throws ends the work, on other threads at their next `poll`.
class Interruption {
 public:
  explicit Interruption(std::function<void()> check);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  /// Calls the check of this thread, if it has one.
  static void poll();
  [[nodiscard]] static bool is_armed();

 private:
  std::function<void()> check_;
  const Interruption* outer_;
};

}  // namespace faltung
