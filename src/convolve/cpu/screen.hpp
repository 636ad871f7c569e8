#pragma once

#include <cstdint>

namespace faltung::cpu {

/// Whether any sample is exceptional.
template <class T>
[[nodiscard]] bool any_exceptional(const T* samples, std::int64_t count);

}  // namespace faltung::cpu
