#include "mersenne/terminal_log.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <utility>

#include "faltung/error.hpp"
#include "mersenne/stop.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

using mersenne::Stage;
using mersenne::Test;

constexpr std::chrono::minutes log_period{1};

std::string duration_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(seconds > 0 ? std::min(seconds, 1e12) : 0);
  const std::int64_t hours = whole / 3600;
  if (hours >= 24) return fmt::format("{}d {:02}h", hours / 24, hours % 24);
  return fmt::format("{}:{:02}:{:02}", hours, whole / 60 % 60, whole % 60);
}

/// The log says which iteration the residue is of, so that two runs can be compared. A terminal has no room.
std::string progress_text(const mersenne::Progress& now, bool for_log) {
  const std::string left = duration_text(now.seconds_left);
  if (now.stage != Stage::testing) {
    return fmt::format("{} {}/{}, {} left", now.stage == Stage::proving ? "proving" : "verifying",
                       now.iteration, now.total, left);
  }
  const std::string failures = now.checks_failed > 0 ? fmt::format(", {} failed", now.checks_failed) : "";
  if (!for_log) {
    return fmt::format("{} {:016X} {:.1f} us/it, {} checks{}, {} left", now.iteration, now.res64,
                       now.microseconds_per_iteration, now.checks_passed, failures, left);
  }
  return fmt::format("iteration {}/{}, res64 {:016X} at {}, {:.1f} us/it, {} checks passed{}, {} left",
                     now.iteration, now.total, now.res64, now.res64_iteration, now.microseconds_per_iteration,
                     now.checks_passed, failures, left);
}

std::string sentence_for(const mersenne::Result& result) {
  const std::string title = title_of(result.test, result.exponent);
  if (!result.is_finished)
    return fmt::format("{}: iteration {}, res64 {:016X}", title, result.iteration, result.res64);
  if (result.test == Test::certification) return fmt::format("{}: hash {}", title, result.sha3_hash);
  std::string sentence =
      conclusion(result.test, result.exponent, !result.known_factors.empty(), result.is_prime);
  if (!result.is_prime) sentence += fmt::format(", res64 {:016X}", result.res64);
  if (result.proof_power > 0) sentence += fmt::format("; the proof is {}", result.proof_file.string());
  return sentence;
}

}  // namespace

std::string conclusion(Test test, std::int64_t exponent, bool has_known_factors, bool is_prime) {
  const char* const prime = test == Test::lucas_lehmer ? "prime" : "a probable prime";
  return fmt::format("{}M{} is {}", has_known_factors ? "The cofactor of " : "", exponent,
                     is_prime ? prime : "composite");
}

std::string title_of(Test test, std::int64_t exponent) {
  constexpr std::array names{"LL", "PRP", "Cert"};
  return fmt::format("M{} {}", exponent, names.at(static_cast<std::size_t>(test)));
}

void TerminalLog::watch(const std::string& title, mersenne::Options options,
                        const std::function<void(const mersenne::Options&)>& run) {
  options.on_notice = [this](std::string_view message) { notice(message); };
  std::optional<Stage> stage;
  const auto goes_on = std::move(options.on_progress);
  options.on_progress = [&](const mersenne::Progress& progress) {
    if (!stage && progress.stage == Stage::testing)
      log(fmt::format("{}: starting at iteration {}", title, progress.iteration));
    if (std::exchange(stage, progress.stage) != progress.stage) finish_progress();
    show(title, progress);
    return !is_asked_to_stop() && (!goes_on || goes_on(progress));
  };
  next_log_ = Clock::now();
  try {
    run(options);
  } catch (const Error& error) {
    finish_progress();
    if (error.kind() == ErrorKind::cancelled) {
      if (is_asked_to_stop() && !log_file_.empty())
        notice(title + ": saved and stopped; the same command resumes it");
    } else if (stage) {
      log(fmt::format("{}: {}", title, error.what()));
    }
    throw;
  }
  finish_progress();
}

void TerminalLog::notice(std::string_view message) {
  erase_line();
  std::fprintf(stderr, "faltung: %s\n", printable(message).c_str());
  log(message);
}

void TerminalLog::announce(const mersenne::Result& result, const std::string& line, bool only_json) {
  const std::string sentence = printable(sentence_for(result));
  log(fmt::format("{} ({} on {}, {} checks passed, {} failed)", sentence, result.method, result.device,
                  result.checks_passed, result.checks_failed));
  log(line);
  if (!only_json) std::puts(sentence.c_str());
  std::puts(line.c_str());
  std::fflush(stdout);
}

void TerminalLog::show(const std::string& title, const mersenne::Progress& progress) {
  if (progress.microseconds_per_iteration == 0) return;  // Nothing is timed yet.
  unlogged_ = fmt::format("{}: {}", title, progress_text(progress, true));
  if (Clock::now() >= next_log_) {
    log(*std::exchange(unlogged_, {}));
    next_log_ = Clock::now() + log_period;
  }
  if (isatty(STDERR_FILENO) == 0) return;
  // Wrapping is off meanwhile, since a wrapped line cannot be written over.
  std::fprintf(stderr, "\r\033[?7l%s: %s\033[K\033[?7h", printable(title).c_str(),
               progress_text(progress, false).c_str());
  is_line_visible_ = true;
}

void TerminalLog::finish_progress() {
  erase_line();
  if (unlogged_) log(*std::exchange(unlogged_, {}));
}

void TerminalLog::erase_line() {
  if (std::exchange(is_line_visible_, false)) std::fputs("\r\033[K", stderr);
}

void TerminalLog::log(std::string_view message) const {
  if (log_file_.empty()) return;
  std::ofstream(log_file_, std::ios::app)
      << fmt::format("{:%F %T}Z {}\n", fmt::gmtime(std::time(nullptr)), printable(message));
}

}  // namespace faltung::cli
