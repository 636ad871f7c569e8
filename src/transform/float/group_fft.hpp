#pragma once

#include "runtime/accelerator.hpp"

namespace faltung::floating {

/// The low `count` bits of `value`, in reverse.
constexpr std::int64_t reverse_bits(std::int64_t value, std::int64_t count) {
  std::int64_t reversed = 0;
  for (std::int64_t bit = 0; bit < count; ++bit) reversed |= (value >> bit & 1) << (count - 1 - bit);
  return reversed;
}

/// The groups that a unit holds if each of their threads asks for so many registers.
[[nodiscard]] std::int64_t resident_groups(std::int64_t threads, std::int64_t registers,
                                           const Limits& limits);

/// The shape of one use of kernels/group/fft.cl: a tile of complex elements in the registers of one group.
struct GroupFft {
  ElementType real_type = ElementType::float32;
  std::int64_t y_bits = 0;
  std::int64_t x_bits = 0;
  bool along_y = false;
  bool along_x = false;
  /// 3 to 5. With 64 values a thread, the code outgrows the instruction cache.
  std::int64_t register_bits = 4;
  /// 1, 3, 5, 7 or 9 times as many rows if y is transformed, and else columns. See kernels/group/segments.cl.
  std::int64_t segments = 1;
  bool is_twisted = false;  ///< Along the same axis. See there too.

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t columns() const;
  [[nodiscard]] std::int64_t points() const;
  [[nodiscard]] std::int64_t threads() const;
  [[nodiscard]] std::int64_t levels() const;
  [[nodiscard]] std::int64_t stages() const;
  [[nodiscard]] bool fits(const Limits& limits) const;

  /// For one direction and one point: arithmetic instructions, and words through shared memory and L1.
  [[nodiscard]] double operations() const;
  [[nodiscard]] double local_words() const;

  /// A program with this transform's constants, for a kernel that holds `copies` tiles in registers.
  [[nodiscard]] ProgramSource program(std::string entry, const Limits& limits, int copies = 1) const;

  /// The table that the kernel takes as `roots`.
  [[nodiscard]] Buffer make_roots(const Accelerator& device) const;
};

}  // namespace faltung::floating
