#include "transform/float/group_fft.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "core/arithmetic.hpp"
#include "runtime/real_values.hpp"

namespace faltung::floating {
namespace {

constexpr std::int64_t most_stages = 4;

std::int64_t exchange_bytes(const GroupFft& fft, bool split) {
  return (fft.points() + fft.threads()) * size_of(fft.real_type) * (split ? 1 : 2);
}

std::int64_t data_registers(const GroupFft& fft) {
  return power_of_two(fft.register_bits) * size_of(fft.real_type) / 2;
}

std::int64_t longest_axis_bits(const GroupFft& fft) {
  return std::max(fft.along_y ? fft.y_bits : 0, fft.along_x ? fft.x_bits : 0);
}

}  // namespace

std::int64_t GroupFft::points() const { return power_of_two(y_bits + x_bits); }
std::int64_t GroupFft::threads() const { return points() >> register_bits; }
std::int64_t GroupFft::levels() const { return (along_y ? y_bits : 0) + (along_x ? x_bits : 0); }
std::int64_t GroupFft::stages() const { return std::max<std::int64_t>(ceil_div(levels(), register_bits), 1); }

bool GroupFft::fits(const Limits& limits) const {
  return threads() >= 1 && threads() <= limits.group_size && stages() <= most_stages &&
         data_registers(*this) <= 128 && 2 * data_registers(*this) * threads() <= limits.unit_registers &&
         exchange_bytes(*this, true) <= limits.shared_bytes;
}

double GroupFft::operations() const { return 3.0 * static_cast<double>(levels()) - 3; }

double GroupFft::local_words() const { return 5.0 * static_cast<double>(stages() - 1); }

ProgramSource GroupFft::program(std::string entry, const Limits& limits, int copies) const {
  const std::int64_t data = copies * data_registers(*this);
  const std::int64_t registers = std::min<std::int64_t>(data <= 32   ? 64
                                                        : data <= 64 ? 128
                                                                     : data + 40,
                                                        limits.thread_registers);
  const std::int64_t resident = std::clamp<std::int64_t>(
      limits.unit_registers / (registers * std::max(threads(), limits.lanes)), 1, 16);
  // The exchange is split where whole elements would not fit, or would leave too little L1 cache.
  const bool split = exchange_bytes(*this, false) > limits.shared_bytes ||
                     exchange_bytes(*this, false) * resident > 160 << 10;
  return {.entry = std::move(entry),
          .threads = threads(),
          .shared_bytes = exchange_bytes(*this, split),
          .resident_groups = resident,
          .integers = {{"X_BITS", x_bits},
                       {"Y_BITS", y_bits},
                       {"TRANSFORM_X", along_x},
                       {"TRANSFORM_Y", along_y},
                       {"REGISTER_BITS", register_bits},
                       {"SPLIT_EXCHANGE", split},
                       {"ROOTS_PITCH", power_of_two(longest_axis_bits(*this))}},
          .types = {{"REAL", real_type}}};
}

// With `held` bits done in a thread's registers and `elsewhere` bits done across threads, a level reads entry
// (2^held + j) 2^elsewhere + t of a section, where j and t are the values of those bits. So neighbouring
// threads read neighbouring entries. Section 0 serves the inverse, and section 1 + elsewhere the forward
// levels, whose done bits stand in reverse order.
Buffer GroupFft::make_roots(const Accelerator& device) const {
  const std::int64_t bits = longest_axis_bits(*this);
  const std::int64_t pitch = power_of_two(bits);
  std::vector<std::complex<double>> roots((bits + 1) * pitch);
  for (std::int64_t done = 0; done < bits; ++done) {
    const std::int64_t count = power_of_two(done);
    for (std::int64_t index = 0; index < count; ++index) {
      roots[count + index] =
          std::polar(1.0, -std::numbers::pi * static_cast<double>(index) / static_cast<double>(count));
    }
    for (std::int64_t held = 0; held <= std::min(done, register_bits - 1); ++held) {
      const std::int64_t elsewhere = done - held;
      for (std::int64_t index = 0; index < count; ++index) {
        const std::int64_t power =
            reverse_bits(index >> elsewhere, held) << elsewhere | reverse_bits(index, elsewhere);
        roots[(1 + elsewhere) * pitch + count + index] = roots[count + power];
      }
    }
  }
  return device.make_buffer(
      real_bytes({reinterpret_cast<const double*>(roots.data()), 2 * roots.size()}, real_type));
}

}  // namespace faltung::floating
