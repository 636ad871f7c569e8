// Sums as they are written, in one launch. The smaller operand gives the taps.

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/exact/solver.hpp"
#include "runtime/accelerator.hpp"
#include "transform/field/modular.hpp"

namespace faltung::exact::gpu {
namespace {

constexpr std::int64_t threads = 128;
constexpr std::int64_t items = 4;
constexpr std::int64_t tile = threads * items;

// These three are the kernel's.
using Layout = std::array<std::int32_t, 5>;

struct Geometry {
  Layout source;
  Layout taps;
  std::array<std::int32_t, 7> output;
};

struct Divisor {
  std::uint64_t modulus = 0;
  std::uint64_t multiple = 0;
  std::uint64_t reciprocal = 0;
};

bool is_wide(const Problem& problem) { return bound_bits(problem) > 63; }

ElementType term_type(const Problem& problem) {
  const bool is_short = std::max(problem.a.largest, problem.b.largest) >> 31 == 0;
  return is_wide(problem) ? ElementType::uint64 : is_short ? ElementType::int32 : ElementType::int64;
}

std::int64_t groups_of(const Problem& problem) {
  return problem.output[0] * problem.output[1] * ceil_div(problem.output[2], tile);
}

template <class... Values>
auto as_words(Values... values) {
  return std::array{static_cast<std::int32_t>(values)...};
}

Geometry geometry_of(const Problem& problem) {
  const auto layout_of = [](const Operand& operand) {
    const auto [z, y, x] = operand.extents;
    return as_words(z, y, x, size_of(operand.type), is_signed_integer(operand.type));
  };
  const auto [z, y, x] = problem.start;
  return {layout_of(has_smaller_a(problem) ? problem.b : problem.a),
          layout_of(has_smaller_a(problem) ? problem.a : problem.b),
          as_words(z, y, x, problem.output[1], problem.output[2], problem.wrap != Wrap::none,
                   problem.wrap == Wrap::negacyclic)};
}

Divisor divisor_of(std::uint64_t modulus) {
  if (modulus == 0) return {};
  const std::uint64_t multiple = modulus << std::countl_zero(modulus);
  return {modulus, multiple, static_cast<std::uint64_t>(~field::Uint128{0} / multiple)};
}

ProgramSource program_of(const Problem& problem) {
  const ElementType term = term_type(problem);
  return {.entry = "exact/direct",
          .threads = threads,
          .shared_bytes = (tile + 2 * threads) * size_of(term) * (is_wide(problem) ? 2 : 1),
          .integers = {{"ITEMS", items}, {"WIDE", is_wide(problem) ? 1 : 0}},
          .types = {{"TERM", term}}};
}

class DirectExecutor final : public Executor {
 public:
  DirectExecutor(const Problem& problem, const Accelerator& device)
      : device_(device),
        kernel_(device.make_kernel(program_of(problem))),
        groups_(groups_of(problem)),
        geometry_(geometry_of(problem)),
        divisor_(divisor_of(problem.modulus)),
        is_swapped_(has_smaller_a(problem)),
        may_overflow_(problem.result == Result::integers && is_wide(problem)),
        b_bytes_(volume(problem.b.extents) * size_of(problem.b.type)),
        b_(device.allocate(b_bytes_)),
        alarm_(device.allocate(sizeof(std::uint32_t))) {}

  void hold(const Address& b, Stream stream) override { device_.copy(b, b_.address, b_bytes_, stream); }

  bool run(const Address& a, const Address& out, Stream stream) override {
    static constexpr std::uint32_t quiet = 0;
    if (may_overflow_) device_.upload(&quiet, alarm_.address, sizeof quiet, stream);
    const Address& source = is_swapped_ ? b_.address : a;
    const Address& taps = is_swapped_ ? a : b_.address;
    const std::int64_t first_sum = out.offset / 8;
    kernel_->launch(groups_,
                    {source, source.offset, taps, taps.offset, out, first_sum, geometry_, divisor_, alarm_},
                    stream);
    if (!may_overflow_) return true;
    std::uint32_t alarm = quiet;
    device_.download(alarm_.address, &alarm, sizeof alarm, stream);
    device_.synchronize(stream);
    return alarm == quiet;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return b_.bytes + alarm_.bytes; }

 private:
  const Accelerator& device_;
  std::unique_ptr<Kernel> kernel_;
  std::int64_t groups_;
  Geometry geometry_;
  Divisor divisor_;
  bool is_swapped_;
  bool may_overflow_;
  std::int64_t b_bytes_;
  Buffer b_;
  Buffer alarm_;
};

std::optional<std::string> objection(const Problem& problem, const Device& /*device*/) {
  if (problem.result != Result::limbs) return std::nullopt;
  return "it propagates no carries; use the method ntt, or the CPU";
}

/// Instructions, unless there are too few groups to hide the latency of each one's steps.
std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr double launch_seconds = 6e-6;
  constexpr double step_seconds = 1e-6;
  constexpr double instruction_seconds = 2e-9;
  const Triple& taps = (has_smaller_a(problem) ? problem.a : problem.b).extents;
  const Triple& source = (has_smaller_a(problem) ? problem.b : problem.a).extents;
  const std::int64_t row_taps = std::min(taps[2], source[2] + tile);
  const auto rows = static_cast<double>(std::min(taps[0], source[0]) * std::min(taps[1], source[1]));
  const double steps = rows * static_cast<double>(ceil_div(row_taps, threads));
  const double per_product = is_wide(problem) ? 40 : term_type(problem) == ElementType::int32 ? 5 : 12;
  const double per_sum =
      rows * static_cast<double>(row_taps) * per_product + 50 * steps + (problem.modulus == 0 ? 20 : 200);
  const double busy = per_sum * static_cast<double>(groups_of(problem) * tile) / device.rates.float32_fmas;
  const double latency = steps * step_seconds + per_sum * items * instruction_seconds;
  const double memory = 12 * static_cast<double>(volume(problem.output)) / device.rates.memory_bytes;
  return {{{{"bits", is_wide(problem) ? 192 : 64}}, launch_seconds + memory + std::max(busy, latency)}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& device) {
  return std::make_unique<DirectExecutor>(problem, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"direct">() {
  return {objection, recipes, build};
}

}  // namespace faltung::exact::gpu
