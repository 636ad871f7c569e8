#include "runtime/verdicts.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "core/embedded_files.hpp"
#include "core/thread_start.hpp"
#include "faltung/faltung.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/cpu/interruption.hpp"

namespace faltung {
namespace {

constexpr std::string_view passed_text = "passed\n";
constexpr std::string_view wrong_prefix = "wrong: ";

/// A test plans as any caller does, and must neither start another test nor wait for itself. So planning may
/// hand compiles to other threads, but not calls of a planner.
bool& is_testing() {
  thread_local bool testing = false;
  return testing;
}

bool is_exempt(const KernelFamily& family, const Device& device) {
  return !device.has_untried_driver || family.test == nullptr || is_testing();
}

std::optional<std::filesystem::path> file_of(const KernelFamily& family, const Device& device) {
  const auto folder = driver_folder(device);
  return folder ? std::optional(*folder / family_name(family)) : std::nullopt;
}

std::optional<DriverVerdict> stored(const KernelFamily& family, const Device& device) {
  const auto file = file_of(family, device);
  const std::string text = file ? read_file_or_nothing(*file) : "";
  if (text == passed_text) return DriverVerdict{};
  if (!text.starts_with(wrong_prefix)) return std::nullopt;
  return DriverVerdict{DriverVerdict::wrong, text.substr(0, text.find('\n')).substr(wrong_prefix.size())};
}

void store(const KernelFamily& family, const Device& device, const DriverVerdict& verdict) {
  const auto file = file_of(family, device);
  if (!file) return;
  if (verdict.outcome == DriverVerdict::passed) return store_if_possible(*file, passed_text);
  if (verdict.outcome == DriverVerdict::wrong)
    return store_if_possible(*file, fmt::format("{}{}\n", wrong_prefix, verdict.reason));
  std::error_code ignored;
  std::filesystem::remove(*file, ignored);
}

/// A lack of memory is thrown, since it says nothing about the driver.
DriverVerdict run_test(const KernelFamily& family, const Device& device) {
  is_testing() = true;
  try {
    family.test(device.info.id, std::string(family.method));
    return {};
  } catch (const WrongAnswer& error) {
    return {DriverVerdict::wrong, fmt::format("the test {}", error.what())};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::unsupported) return {DriverVerdict::skipped, error.what()};
    if (error.kind() == ErrorKind::out_of_memory) throw;
    return {DriverVerdict::failed, error.what()};
  } catch (const std::logic_error& error) {  // From sizes or indices that a kernel got wrong.
    return {DriverVerdict::failed, error.what()};
  }
}

/// The verdicts of this process. No lock is held while a test runs or is waited for.
class Verdicts {
 public:
  std::optional<DriverVerdict> known(const KernelFamily& family, const Device& device) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entry_for(family, device);
    if (!entry.verdict) entry.verdict = stored(family, device);
    return entry.verdict;
  }

  /// Threads that want the same test share one run of it.
  DriverVerdict test(const KernelFamily& family, const Device& device,
                     const std::function<void()>& meanwhile) {
    std::unique_lock lock(mutex_);
    Entry& entry = entry_for(family, device);
    const bool starts = !entry.running.valid();
    if (starts) entry.running = on_new_thread([family, &device] { return run_test(family, device); });
    const std::shared_future<DriverVerdict> running = entry.running;
    lock.unlock();

    call_quietly(meanwhile);
    running.wait();
    lock.lock();
    if (starts) entry.running = {};
    entry.verdict = running.get();
    if (starts) store(family, device, running.get());
    return running.get();
  }

  void clear() { entries_.clear(); }

 private:
  struct Entry {
    std::optional<DriverVerdict> verdict;
    std::shared_future<DriverVerdict> running;
  };

  Entry& entry_for(const KernelFamily& family, const Device& device) {
    return entries_[{device.info.id, family.operation, std::string(family.method)}];
  }

  static void call_quietly(const std::function<void()>& work) {
    const Interruption none([] {});  // The caller's would be dropped with the errors.
    try {
      if (work) work();
    } catch (const std::exception&) {
      // The caller does the same work again, and meets the error then.
    }
  }

  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string_view, std::string>, Entry> entries_;
};

Verdicts& verdicts() {
  static auto* const all = new Verdicts;  // Never destroyed, as a caller's statics may still call.
  return *all;
}

std::optional<std::string> fault_in(const DriverVerdict& verdict, const KernelFamily& family,
                                    const Device& device) {
  if (verdict.outcome == DriverVerdict::passed) return std::nullopt;
  return fmt::format(
      "the driver of {0} ({1}) has not passed the known-answer test of {2}: {3}; use another device, or "
      "update the driver and run 'faltung devices --check'",
      device.info.id, device.info.name, family_name(family), verdict.reason);
}

}  // namespace

std::string family_name(const KernelFamily& family) {
  return fmt::format("{}{}{}", family.operation, family.method.empty() ? "" : " by ", family.method);
}

std::optional<std::string> known_fault(const KernelFamily& family, const Device& device) {
  if (is_exempt(family, device)) return std::nullopt;
  return fault_in(verdicts().known(family, device).value_or(DriverVerdict()), family, device);
}

std::optional<std::string> find_fault(const KernelFamily& family, const Device& device,
                                      const std::function<void()>& meanwhile) {
  if (is_exempt(family, device)) return std::nullopt;
  const std::optional<DriverVerdict> known = verdicts().known(family, device);
  return fault_in(known ? *known : verdicts().test(family, device, meanwhile), family, device);
}

void require_no_fault(const KernelFamily& family, const Device& device) {
  if (const auto fault = find_fault(family, device)) fail(ErrorKind::unsupported, "{}", *fault);
}

DriverVerdict test_afresh(const KernelFamily& family, const Device& device) {
  return verdicts().test(family, device, {});
}

void forget_verdicts() { verdicts().clear(); }

std::optional<std::filesystem::path> driver_folder(const Device& device) {
  // Builds between two releases have one version, but may differ in their kernels.
  static const auto* const release = new std::string([] {
    std::string text(version());
    for (const auto& [name, contents] : embedded_files()) text += digest(contents);
    return digest(text);
  }());
  const auto folder = cache_folder();
  if (!folder) return std::nullopt;
  return *folder / "drivers" /
         digest(fmt::format("{}\n{}\n{}", *release, device.info.name, device.info.driver));
}

}  // namespace faltung
