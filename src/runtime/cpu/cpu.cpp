#include "runtime/cpu/cpu.hpp"

#include <cstdlib>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace faltung {

std::shared_ptr<void> allocate_host(std::int64_t bytes) {
  constexpr std::int64_t alignment = 64;
  void* memory = std::aligned_alloc(alignment, round_up(bytes + 1, alignment));
  if (memory == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of host memory", bytes);
  return {memory, std::free};
}

}  // namespace faltung
