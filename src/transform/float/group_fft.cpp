#include "transform/float/group_fft.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "core/arithmetic.hpp"
#include "runtime/real_values.hpp"

namespace faltung::floating {
namespace {

constexpr std::int64_t most_stages = 4;
constexpr std::int64_t fewest_offered_bits = 4;  // Some solvers have no recipe with under 16 values a thread.
// These are empirical.
constexpr std::int64_t spare_registers = 40;
constexpr std::int64_t most_unit_exchange_bytes = 160 << 10;
constexpr double level_operations = 3;
constexpr double exchange_words = 5;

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

std::int64_t resident_groups(std::int64_t threads, std::int64_t registers, const Limits& limits) {
  constexpr std::int64_t most_groups = 16;  // Some of NVIDIA's units hold no more.
  const std::int64_t group_registers = threads * std::min(registers, limits.thread_registers);
  return std::clamp<std::int64_t>(limits.unit_registers / group_registers, 1, most_groups);
}

std::int64_t GroupFft::rows() const { return (along_y ? segments : 1) << y_bits; }
std::int64_t GroupFft::columns() const { return (along_y ? 1 : segments) << x_bits; }
std::int64_t GroupFft::points() const { return rows() * columns(); }
std::int64_t GroupFft::threads() const { return points() >> register_bits; }
std::int64_t GroupFft::levels() const { return (along_y ? y_bits : 0) + (along_x ? x_bits : 0); }
std::int64_t GroupFft::stages() const { return std::max<std::int64_t>(ceil_div(levels(), register_bits), 1); }

bool GroupFft::fits(const Limits& limits) const {
  // Whole warps must hold each segment, and its points meet the others' whole in shared memory.
  constexpr std::int64_t kept_for_others = 256;
  if (segments > 1 && (threads() / segments < limits.lanes ||
                       exchange_bytes(*this, false) + kept_for_others > limits.shared_bytes))
    return false;
  return threads() >= 1 && threads() <= limits.group_size && stages() <= most_stages &&
         (register_bits <= fewest_offered_bits || 2 * data_registers(*this) <= limits.thread_registers + 1) &&
         2 * data_registers(*this) * threads() <= limits.unit_registers &&
         exchange_bytes(*this, true) <= limits.shared_bytes;
}

// The first levels have trivial twiddles, which saves about one of them.
double GroupFft::operations() const {
  return level_operations * static_cast<double>(levels() - 1) + (is_twisted ? 5 : 0) +
         (segments > 1 ? static_cast<double>(segments) + 5 : 0);
}

double GroupFft::local_words() const {
  return exchange_words * static_cast<double>(stages() - 1 + (segments > 1 ? 2 : 0));
}

ProgramSource GroupFft::program(std::string entry, const Limits& limits, int copies) const {
  const std::int64_t data = copies * data_registers(*this);
  // Twice the data in one of two sizes, where a thread can have that.
  const std::int64_t wanted = data <= 32 ? 64 : data <= 64 ? 128 : data + spare_registers;
  // Groups of odd sizes would leave many registers unused, so their threads make do with fewer if that lets
  // one more in.
  std::int64_t resident =
      resident_groups(std::max(threads(), limits.lanes), segments > 1 ? wanted * 7 / 8 : wanted, limits);
  if (segments > 1)
    resident = std::clamp<std::int64_t>(limits.shared_bytes / exchange_bytes(*this, false), 1, resident);
  // The exchange is split where whole elements would not fit, or would leave too little L1 cache.
  const bool split = segments == 1 && (exchange_bytes(*this, false) > limits.shared_bytes ||
                                       exchange_bytes(*this, false) * resident > most_unit_exchange_bytes);
  return {.entry = std::move(entry),
          .threads = threads(),
          .shared_bytes = exchange_bytes(*this, split),
          .resident_groups = resident,
          .integers = {{"X_BITS", x_bits},
                       {"Y_BITS", y_bits},
                       {"TRANSFORM_X", along_x},
                       {"TRANSFORM_Y", along_y},
                       {"REGISTER_BITS", register_bits},
                       {"SEGMENTS", segments},
                       {"TEAMS", 1},
                       {"TWISTED", is_twisted},
                       {"SPLIT_EXCHANGE", split},
                       {"ROOTS_PITCH", power_of_two(longest_axis_bits(*this))}},
          .types = {{"REAL", real_type}}};
}

// With `held` bits done in a thread's registers and `elsewhere` bits done across threads, a level reads entry
// (2^held + j) 2^elsewhere + t of a section, where j and t are the values of those bits. So neighbouring
// threads read neighbouring entries. Section 0 serves the inverse, and section 1 + elsewhere the forward
// levels, whose done bits stand in reverse order. The twiddles of the segments after the first follow, and
// then the twist. A transform that folds the twist in has its forward sections once more after that.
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
  const std::int64_t length = along_y ? rows() : columns();
  for (std::int64_t segment = 1; segment < segments; ++segment) {
    for (std::int64_t index = 0; index < length / segments; ++index)
      roots.push_back(std::polar(
          1.0, -2 * std::numbers::pi * static_cast<double>(segment * index) / static_cast<double>(length)));
  }
  for (std::int64_t index = 0; is_twisted && index < length; ++index)
    roots.push_back(
        std::polar(1.0, std::numbers::pi / 2 * static_cast<double>(index) / static_cast<double>(length)));
  if (is_twisted && segments == 1) {
    const std::int64_t first = (bits + 1) * pitch;
    roots.resize(2 * first);
    for (std::int64_t done = 0; done < bits; ++done) {
      const std::int64_t count = power_of_two(done);
      const std::complex<double> turn = std::polar(1.0, std::numbers::pi / 4 / static_cast<double>(count));
      for (std::int64_t start = pitch + count; start < first; start += pitch) {
        for (std::int64_t index = start; index < start + count; ++index)
          roots[first + index] = roots[index] * turn;
      }
    }
  }
  return device.make_buffer(
      real_bytes({reinterpret_cast<const double*>(roots.data()), 2 * roots.size()}, real_type));
}

}  // namespace faltung::floating
