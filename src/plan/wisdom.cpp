#include "plan/wisdom.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/embedded_files.hpp"
#include "core/fail.hpp"
#include "runtime/cache_folder.hpp"
#include "runtime/registry.hpp"

namespace faltung {
namespace {

using nlohmann::json;

constexpr int wisdom_format = 1;

/// The library would cast a fraction, or 1e300, without a look at it.
const json& only_integers(const json& values) {
  if (!std::all_of(values.begin(), values.end(), std::mem_fn(&json::is_number_integer)))
    reject("wisdom holds a size or parameter that is no integer");
  return values;
}

Timings parse_timings(const json& entry) {
  constexpr double most_seconds = 1e9;
  Timings timings{{entry.at("kind"), only_integers(entry.at("sizes"))}, {}};
  for (const json& time : entry.at("times")) {
    const Candidate candidate{time.at("method"), only_integers(time.at("parameters")), time.at("seconds"),
                              Basis::wisdom};
    if (candidate.seconds > 0 && candidate.seconds < most_seconds) timings.candidates.push_back(candidate);
  }
  return timings;
}

std::string dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

/// One line for each time, so that people can read and compare the files.
std::string format_wisdom(const Device& device, const Wisdom& wisdom) {
  std::vector<std::string> entries;
  for (const Timings& timings : wisdom) {
    std::vector<std::string> times;
    times.reserve(timings.candidates.size());
    for (const Candidate& candidate : timings.candidates) {
      times.push_back(fmt::format(R"(  {{"method":{},"parameters":{},"seconds":{:.4g}}})",
                                  dump(candidate.method), dump(candidate.parameters), candidate.seconds));
    }
    entries.push_back(fmt::format("{{\"kind\":{},\"sizes\":{},\"times\":[\n{}]}}", dump(timings.problem.kind),
                                  dump(timings.problem.sizes), fmt::join(times, ",\n")));
  }
  return fmt::format("{{\"format\":{},\"api\":{},\"architecture\":{},\"device\":{},\"problems\":[\n{}\n]}}\n",
                     wisdom_format, dump(back_end_name(device.info.id)), dump(device.architecture),
                     dump(device.info.name), fmt::join(entries, ",\n"));
}

bool is_from_a_later_version(std::string_view text) {
  const json document = json::parse(text, nullptr, false);
  return document.contains("format") && document["format"].is_number() && document["format"] > wisdom_format;
}

void merge(Wisdom& wisdom, const Timings& timings) {
  auto entry = std::ranges::find(wisdom, timings.problem, &Timings::problem);
  if (entry == wisdom.end()) entry = wisdom.insert(entry, {timings.problem, {}});
  for (const Candidate& fresh : timings.candidates) {
    std::erase_if(entry->candidates, [&](const Candidate& old) { return old.method == fresh.method; });
  }
  entry->candidates.insert(entry->candidates.end(), timings.candidates.begin(), timings.candidates.end());
}

class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

Wisdom parse_wisdom(std::string_view text) {
  if (text.empty()) return {};
  try {
    const json document = json::parse(text);
    if (document.at("format") != wisdom_format) return {};
    Wisdom wisdom;
    for (const json& entry : document.at("problems")) wisdom.push_back(parse_timings(entry));
    return wisdom;
  } catch (const json::exception&) {
    return {};
  } catch (const Error&) {
    return {};
  }
}

std::optional<std::filesystem::path> wisdom_file(const Device& device) {
  const auto folder = cache_folder();
  if (!folder) return std::nullopt;
  const std::string model = digest(device.info.name + device.architecture).substr(0, 12);
  return *folder / "wisdom" / fmt::format("{}-{}.json", back_end_name(device.info.id), model);
}

Wisdom stored_wisdom(const Device& device) {
  const auto file = wisdom_file(device);
  return file ? parse_wisdom(read_file_or_nothing(*file)) : Wisdom{};
}

const Wisdom& shipped_tuning(const Device& device) {
  static std::mutex mutex;
  static std::map<std::string, Wisdom> parsed;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = parsed.try_emplace(fmt::format("tuning/{}.json", device.architecture));
  if (const auto file = embedded_files().find(entry->first); is_new && file != embedded_files().end()) {
    entry->second = parse_wisdom(file->second);
  }
  return entry->second;
}

bool store_wisdom(const Device& device, const Timings& timings) {
  const auto file = wisdom_file(device);
  if (!file) return false;
  std::error_code ignored;
  std::filesystem::create_directories(file->parent_path(), ignored);
  const FolderLock lock(file->parent_path());
  const std::string text = read_file_or_nothing(*file);
  if (is_from_a_later_version(text)) return false;
  Wisdom wisdom = parse_wisdom(text);
  if (!timings.candidates.empty()) merge(wisdom, timings);
  try {
    write_file_atomically(*file, format_wisdom(device, wisdom));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace faltung
