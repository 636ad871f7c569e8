#pragma once

// The vector loops between complex numbers and their parts. Counts are whole vectors.

#include <cstdint>

namespace faltung::convolution::cpu {

template <class T>
struct ComplexCode {
  void (*split)(const T* numbers, T* real, T* imaginary, std::int64_t count);
  void (*join)(const T* real, const T* imaginary, T* numbers, std::int64_t count);
};

template <class T>
[[nodiscard]] ComplexCode<T> complex_code();

}  // namespace faltung::convolution::cpu
