/// libFuzzer's entry points. scripts/fuzz sets the variables.

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "fuzz/target.hpp"
#include "support/environment.hpp"

namespace faltung::fuzz {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

const Target& chosen_target() {
  for (const Target* target : targets) {
    if (target->name == variable("FALTUNG_FUZZ_TARGET")) return *target;
  }
  fmt::print(stderr, "FALTUNG_FUZZ_TARGET must name a file of tests/fuzz/targets, without its extension\n");
  std::exit(2);
}

const Path& scratch_folder() {
  static const test::PrivateCache cache;
  return cache.folder;
}

void write_seeds(const Target& target, const Path& corpus) {
  int count = 0;
  for (const std::string& seed : target.seeds(scratch_folder()))
    saved(corpus / fmt::format("seed-{}", ++count), seed);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const Target& target = chosen_target();
  if (const Path corpus = variable("FALTUNG_FUZZ_CORPUS"); !corpus.empty()) write_seeds(target, corpus);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  static const Target& target = chosen_target();
  (void)refusal_of(target, {reinterpret_cast<const char*>(bytes), count}, scratch_folder());
  return 0;
}

}  // namespace faltung::fuzz
