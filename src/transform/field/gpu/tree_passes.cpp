#include "transform/field/gpu/tree_passes.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "plan/cost_model.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::field {
namespace {

constexpr std::int64_t least_column_bits = 2;

constexpr std::int64_t held = 3;  ///< The levels in a stage.

/// Integer instructions for one level of one element. They issue at about two thirds of the rate of float32.
double instructions_per_level(const TreeShape& shape) { return shape.part == ElementType::uint64 ? 45 : 16; }

/// The last pass takes as many levels as it can, and the others share the rest evenly.
std::optional<std::vector<TreePass>> passes_with(const TreeShape& shape, std::int64_t tile_bits) {
  const std::int64_t levels = shape.row_bits;
  std::int64_t last = std::min(levels, tile_bits);
  // The table would be up to four times as long for a last stage that is not whole.
  while (last >= held && (last % held != 0 || (last < levels && levels - last < held))) --last;
  if (last < held) return std::nullopt;
  const auto pass = [&](std::int64_t low_bit, std::int64_t bits) {
    return TreePass{low_bit, {shape.part, bits, std::min(low_bit, tile_bits - bits), true, false, held}};
  };
  std::vector<TreePass> passes;
  std::int64_t rest = levels - last;
  for (std::int64_t count = ceil_div(rest, tile_bits - least_column_bits); count > 0; --count) {
    const std::int64_t bits = ceil_div(rest, count);
    if (bits < held) return std::nullopt;
    rest -= bits;
    passes.push_back(pass(last + rest, bits));
  }
  passes.push_back(pass(0, last));
  return passes;
}

ProgramSource program_of(const TreePass& pass, const TreeShape& shape, bool is_inverse,
                         const Limits& limits) {
  // Products of 61 bits need twice the registers that their values suggest.
  ProgramSource program =
      pass.tile.program("field/galois_pass", limits, shape.part == ElementType::uint64 ? 2 : 1);
  program.integers.erase("ROOTS_PITCH");
  program.integers["IS_INVERSE"] = is_inverse ? 1 : 0;
  return program;
}

}  // namespace

std::optional<std::vector<TreePass>> tree_passes(const TreeShape& shape, const Limits& limits) {
  for (std::int64_t bits = shape.tile_bits; bits > held + least_column_bits; --bits) {
    auto passes = passes_with(shape, bits);
    if (passes && std::ranges::all_of(*passes, [&](const TreePass& pass) { return pass.tile.fits(limits); }))
      return passes;
  }
  return std::nullopt;
}

double convolution_seconds(const TreeShape& shape, std::int64_t rows, const Device& device) {
  const auto elements = static_cast<double>(rows << shape.row_bits);
  const double bytes = 2 * elements * static_cast<double>(size_of(shape.part));
  double seconds = 0;
  for (const TreePass& pass : tree_passes(shape, device.limits).value_or(std::vector<TreePass>{})) {
    const double run_bytes = static_cast<double>(
        2 * size_of(shape.part) << (pass.low_bit == pass.tile.x_bits ? 5 : pass.tile.x_bits));
    const double instructions =
        elements * (instructions_per_level(shape) * static_cast<double>(pass.tile.y_bits) + 20);
    seconds += 3 * estimate_seconds({.groups = elements / static_cast<double>(pass.tile.points()),
                                     .memory_bytes = 2 * bytes,
                                     .cache_bytes = 2 * bytes * std::max(1.0, 70 / run_bytes),
                                     .local_words = elements * pass.tile.local_words(),
                                     .other_instructions = instructions},
                                    program_of(pass, shape, false, device.limits), device);
  }
  const double products = 8 * instructions_per_level(shape);
  return seconds + 3e-6 +
         std::max(3 * bytes / device.rates.memory_bytes, elements * products / device.rates.float32_fmas);
}

TreeTransform::TreeTransform(const TreeShape& shape, std::int64_t rows, const Accelerator& device)
    : row_bits_(shape.row_bits) {
  const std::vector<TreePass> passes = tree_passes(shape, device.limits).value();
  const std::int64_t count = std::ssize(passes);
  forward_.resize(count);
  inverse_.resize(count);
  // The kernels compile side by side.
  parallel_for(2 * count, num_threads(), [&](std::int64_t index, int) {
    const bool is_inverse = index >= count;
    const TreePass& pass = passes[index % count];
    Launch& launch = is_inverse ? inverse_[2 * count - 1 - index] : forward_[index];
    launch = {device.make_kernel(program_of(pass, shape, is_inverse, device.limits)),
              (rows << shape.row_bits) / pass.tile.points(), static_cast<std::uint32_t>(pass.low_bit)};
  });
}

void TreeTransform::run(bool is_inverse, const Address& rows, const Buffer& roots, Stream stream) const {
  for (const Launch& launch : is_inverse ? inverse_ : forward_)
    launch.kernel->launch(launch.groups, {rows, row_bits_, launch.low_bit, roots}, stream);
}

}  // namespace faltung::field
