// The direct sum as products of matrices on tensor cores, in the march of kernels/convolve/tensor.cl. It
// serves kernels that are too large for ordinary sums to keep up with memory, and too small for a transform
// to pay.

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/frame.hpp"
#include "ops/convolve/gpu/march.hpp"
#include "plan/cost_model.hpp"

namespace faltung::convolution::gpu {
namespace {

/// In rows or planes, each of which has an entry in shared memory.
constexpr std::int64_t longest_march = 1024;
constexpr std::int64_t team = 32;
constexpr std::int64_t threads = 4 * team;

/// Whether float16 holds every sample exactly.
bool samples_are_halves(const Problem& problem) {
  constexpr double most_exact = 2048;
  const bool fill_is_exact = problem.fill == std::trunc(problem.fill) && std::abs(problem.fill) <= most_exact;
  return size_of(problem.input_type) == 1 && (problem.boundary != Boundary::constant || fill_is_exact);
}

/// The least number from `least` on that is an odd multiple of `unit`.
std::int64_t odd_multiple(std::int64_t least, std::int64_t unit) {
  return round_up(least + unit, 2 * unit) - unit;
}

/// The kernel's own constants have the same names.
struct TensorMarch {
  TensorMarch(const Problem& problem, const Parameters& parameters, const Device& device)
      : is_volume(problem.kernel[z_axis] > 1),
        are_copied(problem.input_type == ElementType::float32),
        axis(is_volume ? z_axis : y_axis),
        block{is_volume ? 2 : 1, is_volume ? 2 : 4, 2},
        width(parameters.at("width")),
        blocks(parameters.at("blocks")),
        matrices(reach(problem, axis)),
        gathered(is_volume ? reach(problem, y_axis) : 1),
        slices(reach(problem, x_axis)),
        even_slices(round_up(slices, 2)),
        terms(samples_are_halves(problem) ? 2 : 3),
        phase(floor_mod(-problem.lead[x_axis], 4)),
        line_length(round_up(phase + 2 * slices + 2, 4)),
        slab_width(width + line_length - 4),
        slab_height(block[y_axis] * (blocks * threads / width + gathered - 1)),
        stride(is_volume ? block[z_axis] : block[y_axis] * blocks),
        lag(block[axis] * (matrices - 1)),
        registers(count_registers(problem)),
        shared_bytes(count_shared_bytes()),
        resident(count_resident(device.limits)),
        step{1, block[y_axis] * blocks * threads / width, width} {
    const std::int64_t slots = parameters.at("waves") * resident * device.info.compute_units;
    const std::int64_t length = march_length(problem, step, axis, slots, 1, longest_march);
    // A step costs the same however little of it is used.
    step[axis] = std::min(round_up(length + lag, stride) - lag, longest_march);
  }

  /// How many blocks along an axis hold the samples of one block of outputs.
  [[nodiscard]] std::int64_t reach(const Problem& problem, Axis along) const {
    return ceil_div(problem.kernel[along] + block[along] - 1, block[along]);
  }

  /// Of the sums and the left matrices, none of which may spill.
  [[nodiscard]] std::int64_t operand_registers() const {
    const std::int64_t open_blocks = is_volume ? blocks * matrices : blocks + matrices - 1;
    return 4 * (open_blocks + matrices) + 2 * (terms - 1) * gathered * even_slices;
  }

  /// One group fewer on a unit costs less than a few spills.
  [[nodiscard]] std::int64_t count_registers(const Problem& problem) const {
    const std::int64_t fetched =
        are_copied ? 0 : block[z_axis] * (ceil_div(slab_height * slab_width, threads) + 4);
    const std::int64_t addresses =
        (is_volume ? 44 : 48) - (terms == 2 ? 16 : 0) + 8 * std::ssize(problem.combination.other_types);
    return round_up(operand_registers() + line_length + fetched + addresses, 8);
  }

  [[nodiscard]] std::int64_t count_shared_bytes() const {
    constexpr std::int64_t for_interior = 3;
    const std::int64_t toeplitz = 2 * gathered * even_slices * matrices * team;
    const std::int64_t plane_pitch = odd_multiple(slab_height * odd_multiple(slab_width, 8), 16);
    const std::int64_t entries = slab_width + slab_height + longest_march + lag + stride + for_interior;
    return 4 * (toeplitz + 2 * block[z_axis] * plane_pitch) + entries * size_of(ElementType::int64);
  }

  [[nodiscard]] std::int64_t count_resident(const Limits& limits) const {
    constexpr std::int64_t reserved_bytes = 1024;
    const std::int64_t by_memory =
        std::max(limits.shared_bytes, limits.unit_shared_bytes) / (shared_bytes + reserved_bytes);
    return std::max<std::int64_t>(
        std::min(limits.unit_registers / std::min(registers, limits.thread_registers) / threads, by_memory),
        1);
  }

  [[nodiscard]] bool fits(const Problem& problem, const Limits& limits) const {
    constexpr std::int64_t most_matrices = 7;
    // The masks for NaN take a bit for each column of a line, and for each row of a team's two planes.
    const bool masks_fit = problem.kernel[x_axis] + 3 <= 32 && blocks + gathered - 1 <= 8;
    return matrices <= most_matrices && masks_fit && 4 * operand_registers() <= 3 * limits.thread_registers &&
           shared_bytes <= limits.shared_bytes;
  }

  bool is_volume, are_copied;
  Axis axis;
  Triple block;
  std::int64_t width, blocks, matrices, gathered, slices, even_slices, terms, phase, line_length;
  std::int64_t slab_width, slab_height, stride, lag;
  std::int64_t registers, shared_bytes, resident;
  Triple step;
};

ProgramSource program_of(const Problem& problem, const TensorMarch& march) {
  return with_store({.entry = "convolve/tensor",
                     .threads = threads,
                     .shared_bytes = march.shared_bytes,
                     .resident_groups = march.resident,
                     .integers = {{"KERNEL_DEPTH", problem.kernel[z_axis]},
                                  {"KERNEL_HEIGHT", problem.kernel[y_axis]},
                                  {"KERNEL_WIDTH", problem.kernel[x_axis]},
                                  {"THREADS_ACROSS", march.width / 4},
                                  {"BLOCKS", march.blocks},
                                  {"MATRICES", march.matrices},
                                  {"ARE_COPIED", march.are_copied},
                                  {"CHANNELS", 1},
                                  {"PHASE", march.phase},
                                  {"LONGEST_MARCH", longest_march},
                                  {"SAMPLES_ARE_HALVES", samples_are_halves(problem)},
                                  {"READING", static_cast<int>(Reading::samples)}},
                     .types = {{"INPUT", problem.input_type}, {"REAL", problem.sum_type}}},
                    problem);
}

class TensorExecutor final : public Executor {
 public:
  TensorExecutor(const Problem& problem, const ProgramSource& program, const Triple& step,
                 const Accelerator& device)
      : pads_(problem.boundary == Boundary::constant ? 1 : 0),
        geometry_(problem, step, device),
        kernel_(device.make_kernel(program)) {}

  void set_taps(const TapStack& taps, Stream stream) override { taps_ = taps.on_device(stream); }

  void run(const Operands& operands, Stream stream) override {
    kernel_->launch(operands.batch * geometry_.tiles_per_item(),
                    {operands.input.address, operands.output.address, operands.others[0].address,
                     operands.others[1].address, geometry_.margins(), taps_, geometry_.frame(operands),
                     static_cast<std::uint32_t>(operands.batch), pads_, geometry_.fill()},
                    stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return geometry_.margins().bytes + taps_.bytes;
  }

 private:
  std::uint32_t pads_;
  Geometry geometry_;
  std::unique_ptr<Kernel> kernel_;
  Buffer taps_;
};

double real(std::int64_t count) { return static_cast<double>(count); }

bool has_quads(const Problem& problem, const Triple& extents) {
  return problem.channels == 1 && extents[x_axis] % 4 == 0;
}

/// The cycles of one team, which has a quarter of a unit. Its products and its other work hardly overlap. The
/// constants are fitted to an H100. A tile that `is_whole` reads quads, and any other reads single samples.
double cycles_of_march(const Problem& problem, const TensorMarch& march, const Rates& rates, bool is_whole) {
  constexpr std::int64_t fmas_of_product = 2048;
  const std::int64_t products = march.blocks * march.gathered * march.matrices *
                                (march.even_slices + (march.terms - 2) * (march.slices / 2));
  const double multiplying =
      real(products * fmas_of_product) / real(team) * rates.float32_fmas / rates.matrix_fmas;
  const double splitting =
      real((march.blocks + march.gathered - 1) * (2 * march.slices + 2)) * (march.terms == 2 ? 3.5 : 12.5);

  const double used = real(problem.output[x_axis]) / real(round_up(problem.output[x_axis], march.width));
  const double single =
      (march.are_copied ? 41 + 81 * (1 - used) : 9) * (0.14 + 0.86 * real(problem.channels));
  const double loading = real(march.block[z_axis] * march.slab_height * march.slab_width) / real(threads) *
                         ((march.are_copied ? 0 : 4) + (is_whole ? 0 : single));
  const double storing = has_quads(problem, problem.output)
                             ? 0
                             : used * real(march.blocks * size_of(problem.output_type) * problem.channels) *
                                   (problem.channels > 1 ? 49 : 14);

  const std::int64_t length = std::min(march.step[march.axis], problem.output[march.axis]);
  return 640 + 8 * real(march.gathered * march.even_slices * march.matrices) +
         real(ceil_div(length + march.lag, march.stride)) *
             (multiplying + splitting + loading + storing + (march.is_volume ? 830 : 330));
}

double estimate(const Problem& problem, const TensorMarch& march, const Device& device) {
  const double units = device.info.compute_units;
  const double hertz = device.rates.float32_fmas / units / real(threads);
  const double quick = cycles_of_march(problem, march, device.rates, true) / hertz;
  const double slow = cycles_of_march(problem, march, device.rates, false) / hertz;
  const std::int64_t across = ceil_div(problem.output[x_axis], march.width);
  const std::int64_t whole =
      has_quads(problem, problem.input) ? std::min(problem.input[x_axis] / march.width, across) : 0;

  const double turns = std::ceil(real(items_at_once(problem) * count_tiles(problem, march.step)) / units);
  const double busy = turns * std::lerp(slow, quick, real(whole) / real(across));
  // A group that has a unit to itself still waits for half of its time, and a slow one holds up its wave.
  const double resident = real(march.resident);
  const double waiting = std::max(2 * std::ceil(turns / resident) * quick,
                                  whole < across ? std::max(std::min(resident, turns), 2.0) * slow : 0);
  const std::int64_t length = std::min(march.step[march.axis], problem.output[march.axis]);
  const double bytes = real(items_at_once(problem) * volume(problem.output) * problem.channels) *
                       (real(size_of(problem.input_type) * (length + march.lag)) / real(length) +
                        real(size_of(problem.output_type)));
  const double moving = 1.2 * bytes / device.rates.memory_bytes;

  // The longest of the three counts, and the others only where they come close to it.
  constexpr double power = 8;
  const double seconds =
      std::pow(std::pow(busy, power) + std::pow(waiting, power) + std::pow(moving, power), 1 / power);
  // Where the host sets the pace, plain sums do as well. The least share keeps the recipes in order.
  return real(problem.batch) / real(items_at_once(problem)) *
         std::max(4e-6 + seconds, seconds_to_launch(1) + seconds / 100);
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr std::int64_t most_waves = 3;
  const bool is_volume = problem.kernel[z_axis] > 1;
  std::vector<Recipe> found;
  for (const std::int64_t blocks : is_volume ? std::vector{2, 4} : std::vector{4}) {
    for (const std::int64_t width : is_volume ? std::vector{32, 64, 128} : std::vector{128}) {
      for (std::int64_t waves = 1; waves <= most_waves; ++waves) {
        const Parameters parameters{{"width", width}, {"blocks", blocks}, {"waves", waves}};
        const TensorMarch march(problem, parameters, device);
        // Marches that had to be cut short would leave the last wave half empty.
        if (waves < most_waves && march.step[march.axis] == longest_march) continue;
        // The times of other methods say nothing about the estimate.
        if (march.fits(problem, device.limits))
          found.push_back({parameters, estimate(problem, march, device), Basis::tuning});
      }
    }
  }
  return found;
}

Objection objection(const Problem& problem, const Device& device) {
  if (device.rates.matrix_fmas == 0)
    return "it needs tensor cores, which the device lacks or its API does not offer";
  if (problem.sum_type != ElementType::float32) return "it sums only in float32";
  if (problem.interpolate) return "it does not interpolate";
  if (recipes(problem, device).empty())
    return "the kernel is too large; it takes up to 25 x 29 or 9 x 9 x 9 taps";
  return std::nullopt;
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  const TensorMarch march(problem, parameters, device);
  return std::make_unique<TensorExecutor>(problem, program_of(problem, march), march.step,
                                          as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"tensor">() {
  return {objection, recipes, build};
}

}  // namespace faltung::convolution::gpu
