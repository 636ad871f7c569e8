#include "runtime/program_cache.hpp"

#include "faltung/error.hpp"
#include "runtime/accelerator.hpp"
#include "runtime/cache_folder.hpp"

namespace faltung {
namespace {

// A cache file is the digest of a binary, then the binary. Drivers crash on damaged binaries.
constexpr std::size_t digest_length = 32;

std::shared_ptr<Program> load_cached(const Accelerator& device, const ProgramSource& source,
                                     const std::filesystem::path& file) {
  const std::string contents = read_file_or_nothing(file);
  if (contents.size() <= digest_length) return nullptr;
  const std::string binary = contents.substr(digest_length);
  if (!contents.starts_with(digest(binary))) return nullptr;
  try {
    return device.load(source, binary);
  } catch (const Error&) {
    return nullptr;
  }
}

std::shared_ptr<Program> load_or_compile(const Accelerator& device, const ProgramSource& source) {
  const auto folder = cache_folder();
  if (!folder) return device.compile(source).program;
  const auto file = *folder / "programs" / digest(device.compiler_identity(source) + expand(source));
  if (auto program = load_cached(device, source, file)) return program;
  const Compiled compiled = device.compile(source);
  store_if_possible(file, digest(compiled.binary) + compiled.binary);
  return compiled.program;
}

}  // namespace

std::shared_ptr<Program> ProgramCache::get(const Accelerator& device, const ProgramSource& source) {
  std::unique_lock table_lock(mutex_);
  Slot& slot = slots_[source];
  table_lock.unlock();

  const std::lock_guard slot_lock(slot.mutex);
  if (!slot.program) slot.program = load_or_compile(device, source);
  return slot.program;
}

}  // namespace faltung
