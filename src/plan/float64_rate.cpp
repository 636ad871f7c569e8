#include "plan/float64_rate.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>

#include "plan/timing.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/registry.hpp"
#include "runtime/verdicts.hpp"

namespace faltung {
namespace {

constexpr double least_share = 1.0 / 256;

/// Of the same number of fused multiply-adds in either type: some tenths of a millisecond in float32.
double seconds_in(ElementType type, const Accelerator& device) {
  constexpr int rounds = 128;
  constexpr std::uint32_t one = 1;
  const std::int64_t threads = std::min<std::int64_t>(256, device.limits.group_size);
  const std::int64_t groups = std::int64_t{16} * device.info.compute_units;
  const auto kernel = device.make_kernel({.entry = "bench/rate",
                                          .threads = threads,
                                          .integers = {{"OPERATION", 3}, {"CHAINS", 12}, {"REPEATS", 8}},
                                          .types = {{"VALUE", type}, {"REAL", type}}});
  const Buffer sums = device.allocate(groups * threads * std::int64_t{sizeof one});
  return time_on_device(device, [&] { kernel->launch(groups, {sums, rounds, one, one}, {}); });
}

double share_of(const Device& device) {
  const auto folder = driver_folder(device);
  const auto file = folder ? *folder / "float64 share" : std::filesystem::path();
  const std::string text = read_file_or_nothing(file);
  double share = 0;
  std::from_chars(text.data(), text.data() + text.size(), share);
  if (share >= least_share && share <= 1) return share;
  try {
    // The numbered device, since this one may be in a caller's context.
    const Accelerator& card = as_accelerator(find_device(device.info.id));
    share = seconds_in(ElementType::float32, card) / seconds_in(ElementType::float64, card);
  } catch (const Error&) {
    return device.rates.float64_fmas / device.rates.float32_fmas;
  }
  share = std::clamp(share, least_share, 1.0);
  if (folder) store_if_possible(file, fmt::format("{}\n", share));
  return share;
}

}  // namespace

double float64_rate(const Device& device) {
  if (!device.rates.is_float64_guessed) return device.rates.float64_fmas;
  static std::mutex mutex;
  static auto* const shares = new std::map<std::string, double>;  // A caller's statics may still call.
  const std::lock_guard lock(mutex);
  auto found = shares->find(device.info.id);
  if (found == shares->end()) found = shares->emplace(device.info.id, share_of(device)).first;
  return found->second * device.rates.float32_fmas;
}

}  // namespace faltung
