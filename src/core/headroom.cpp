#include "core/headroom.hpp"

#include <cstdlib>

#include "core/fail.hpp"

namespace faltung {

void require_headroom(std::int64_t bytes) {
  // No page is touched. Without `volatile` the compiler would leave the allocation out.
  void* volatile block = std::malloc(bytes);
  if (block == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of host memory", bytes);
  std::free(block);
}

}  // namespace faltung
