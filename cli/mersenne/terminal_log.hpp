#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "faltung/mersenne.hpp"

namespace faltung::cli {

/// Tells the user how a test goes: on standard error, where progress needs a terminal, and in a log.
class TerminalLog {
 public:
  /// With an empty path there is no log. The file is made by its first line, and failing to write it stops
  /// nothing.
  explicit TerminalLog(std::filesystem::path log_file) : log_file_(std::move(log_file)) {}

  /// Calls `run` with the options, whose callbacks then report here under `title`, and obey a request to
  /// stop. Their own `on_progress`, if any, may stop the test too.
  void watch(const std::string& title, mersenne::Options options,
             const std::function<void(const mersenne::Options&)>& run);

  void notice(std::string_view message);

  /// Prints and logs a sentence, unless only JSON is wanted, and the result line.
  void announce(const mersenne::Result& result, const std::string& line, bool only_json);

 private:
  using Clock = std::chrono::steady_clock;

  void show(const std::string& title, const mersenne::Progress& progress);
  void finish_progress();
  void erase_line();
  void log(std::string_view message) const;

  std::filesystem::path log_file_;
  /// The latest progress, if the log lacks it.
  std::optional<std::string> unlogged_;
  Clock::time_point next_log_;
  bool is_line_visible_ = false;
};

/// Such as "M9941 is a probable prime".
[[nodiscard]] std::string conclusion(mersenne::Test test, std::int64_t exponent, bool has_known_factors,
                                     bool is_prime);

/// Such as "M9941 PRP".
[[nodiscard]] std::string title_of(mersenne::Test test, std::int64_t exponent);

}  // namespace faltung::cli
