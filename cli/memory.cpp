#include "memory.hpp"

#include <malloc.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/text.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::cli {

std::int64_t parse_size(const std::string& text) {
  const std::string lower = io::lower_case(io::trimmed(text));
  std::string_view digits = lower;
  if (digits.ends_with('b')) digits.remove_suffix(digits.ends_with("ib") ? 2 : 1);
  const std::size_t unit =
      digits.empty() ? std::string_view::npos : std::string_view("kmgt").find(digits.back());
  const int exponent = unit == std::string_view::npos ? 0 : 10 * static_cast<int>(unit + 1);
  if (exponent != 0) digits.remove_suffix(1);
  const double bytes = std::ldexp(io::parse_number<double>(io::trimmed(digits)).value_or(0), exponent);
  if (!(bytes >= 1 && bytes < 0x1p62))
    reject("expected a positive size such as 256M or 1.5G, not '{}'", io::excerpt(text));
  return static_cast<std::int64_t>(bytes);
}

void hold_no_spare_memory(std::int64_t limit) {
  // Left to itself, malloc keeps freed blocks of up to 32 MiB, such as those of each plan that was tried.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  // Huge pages add up to 2 MiB to each array, which is much only beside a small limit.
  if (limit < power_of_two(28)) prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
}

ConstView pattern_of(ElementType type, const Shape& shape) {
  static constexpr std::byte never_read{};
  return {&never_read, type, shape};
}

bool is_large(const Shape& image, int count) {
  // An element and its result take up to 32 bytes, so what is not large fits half of the host's memory.
  constexpr std::int64_t most_elements = power_of_two(27);
  return element_count(image) > std::min(most_elements, cpu_device().info.memory_bytes / 64 / count);
}

}  // namespace faltung::cli
