// The time of tile-fft, in the instructions that a point could have issued meanwhile. A group loads, computes
// and stores in turn, so those times mostly add up. The numbers are fitted to an H100.

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/convolve/gpu/tile_fft.hpp"
#include "plan/cost_model.hpp"
#include "plan/float64_rate.hpp"

namespace faltung::convolution::gpu {
namespace {

double real(std::int64_t value) { return static_cast<double>(value); }

/// Tiles at an edge take other paths through a program that outgrows the instruction cache, which is the
/// worse the more groups share a unit.
double slots_at_edge(const Problem& problem, const TileCut& tiling, double resident) {
  const double length = real(power_of_two(tiling.fft.register_bits)) / 32;
  const double crowding = std::log2(resident) * length * length;
  return std::sqrt(share_at_edge(problem, tiling.step)) *
         (pads_with_zeros(problem) ? 65 + 65 * crowding : 120 + 80 * crowding);
}

/// For one direction. Rows narrower than a cache line waste the rest of it, and so do channels.
double slots_of_transform(const Problem& problem, const floating::GroupFft& fft, const Device& device) {
  const bool is_wide = fft.real_type == ElementType::float64;
  const double arithmetic =
      fft.operations() * (is_wide ? device.rates.float32_fmas / float64_rate(device) : 1);
  const double waste = real(problem.channels) * std::max(1.0, 32 / real(fft.columns())) - 1;
  const double for_each_thread = 500 / real(power_of_two(fft.register_bits));
  return arithmetic + (0.4 * fft.local_words() + 6 + 12 * waste) * (is_wide ? 2 : 1) + for_each_thread;
}

/// However few the groups, each waits for its loads and exchanges, in one transform after another.
double least_seconds_of_transform(const Problem& problem, const floating::GroupFft& fft) {
  return (fft.register_bits > 4 ? 4.4e-6 : 3e-6) + (pads_with_zeros(problem) ? 0 : 3e-6);
}

}  // namespace

double TileCut::estimate(const Problem& problem, const Device& device) const {
  // On a CPU, direct sums stay ahead on the smallest images.
  const double fixed_seconds = device.info.is_gpu ? 11e-6 : 150e-6;
  const std::int64_t pairs =
      problem.batch * (fft.is_twisted ? count_tiles(problem, step) : count_pairs(problem, step));
  const std::int64_t on_each_unit = ceil_div(pairs, device.info.compute_units);
  const double resident = real(std::min(on_each_unit, program(problem, device).resident_groups));
  const double points = real(on_each_unit * device.info.compute_units * fft.points());
  const double parts = real(volume(counts));
  const double bank = real(problem.bank);
  // Taps from the device mostly change with each run.
  const double of_taps = problem.taps_on_device ? real(problem.kernels) / real(pairs) : 0;
  const double transforms = 1 + parts * (of_taps + (shares_transforms(problem, *this) ? 1 / bank : 1));
  const double slots = transforms * slots_of_transform(problem, fft, device) +
                       (transforms / 2) * slots_at_edge(problem, *this, resident);
  const double computing = points * slots / device.rates.float32_fmas * (1 + 0.21 / resident);

  const double outputs =
      real((problem.parts == Parts::as_pair ? 2 : 1) * problem.batch * volume(problem.output));
  const double moving =
      (outputs * (real(size_of(problem.input_type)) / bank + real(size_of(problem.output_type))) +
       real((problem.kernels - 1) * spectra_bytes())) /
      device.rates.memory_bytes;
  // Parts keep a sum beside each tile, which halves the threads that a unit holds.
  const double busy = (computing + moving * (0.3 + 0.55 / resident)) * (is_whole() ? 1 : 1.6);
  const double waiting = is_whole() ? 0 : transforms * least_seconds_of_transform(problem, fft);
  constexpr int launches = 3;
  return std::max(fixed_seconds + std::max({busy, waiting, 1.2 * moving}), seconds_to_launch(launches));
}

}  // namespace faltung::convolution::gpu
