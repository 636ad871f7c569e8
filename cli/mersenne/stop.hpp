#pragma once

#include <functional>

namespace faltung::cli {

/// Runs `work`, during which Ctrl-C, `kill` and a closed terminal only ask it to stop. Once it has returned,
/// or thrown an error of kind `cancelled`, the process dies of that signal.
void run_until_stopped(const std::function<void()>& work);

[[nodiscard]] bool is_asked_to_stop();

/// Tries until `attempt` succeeds, and calls `explain` once if that takes seconds. A request to stop ends it
/// with an error of kind `cancelled`.
void wait_until(const std::function<bool()>& attempt, const std::function<void()>& explain);

}  // namespace faltung::cli
