// Lists the splits of the shortest lengths that hold an exponent, and keeps those with the best estimates.

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/gpu/programs.hpp"
#include "ops/mersenne/square/gpu/transform_engine.hpp"
#include "plan/float64_rate.hpp"

namespace faltung::mersenne::gpu {
namespace {

/// For each complex point, counted in the machine code of sm_90.
struct Instructions {
  double level;  ///< In one direction.
  double float64_level;
  double digits;  ///< The real-FFT split, weights and carries, in both directions.
};

constexpr Instructions instructions_of(Field field) {
  if (field == Field::m61) return {19, 0, 280};
  return field == Field::m31_m61 ? Instructions{28, 0, 400} : Instructions{9.5, 4, 270};
}

struct PassWork {
  const ProgramSource& program;
  std::int64_t groups;
  std::int64_t points;  ///< Of a group.
  double levels;
  double other_instructions;  ///< For each point.
  double bytes;               ///< For each point.
};

double seconds_of(const PassWork& pass, Field field, const Device& device) {
  // These are empirical.
  constexpr double launch_seconds = 4e-6;
  constexpr double integer_rate = 0.6;
  constexpr double full_rate_threads = 512;
  constexpr double lone_group_rate = 0.85;
  constexpr double unhidden_share = 0.4;  // Of the lesser of arithmetic and memory.
  const Instructions each = instructions_of(field);
  const auto units = static_cast<double>(device.info.compute_units);
  const std::int64_t turns = ceil_div(pass.groups, device.info.compute_units);
  const std::int64_t together = std::min(turns, pass.program.resident_groups);
  // Integers issue at under two thirds of the rate of float32, and only with enough threads and groups.
  const auto threads = static_cast<double>(together * pass.program.threads);
  const double occupancy = std::min(1.0, 1.5 * threads / (threads + full_rate_threads / 2));
  const double busy = integer_rate * occupancy * (together == 1 ? lone_group_rate : 1);
  double point_seconds = (pass.levels * (each.level + each.float64_level) + pass.other_instructions) /
                         (busy * device.rates.float32_fmas);
  if (each.float64_level > 0) point_seconds += pass.levels * each.float64_level / float64_rate(device) / 2;
  // The last groups on a unit run faster for having it to themselves.
  const double even_share = std::max(1.0, static_cast<double>(pass.groups) / units);
  const double arithmetic = point_seconds * units * (static_cast<double>(turns) + even_share) / 2 *
                            static_cast<double>(pass.points);
  const double memory =
      pass.bytes * static_cast<double>(pass.groups * pass.points) / device.rates.memory_bytes;
  return launch_seconds + std::max(arithmetic, memory) + unhidden_share * std::min(arithmetic, memory);
}

double estimate(const Split& split, const Programs& programs, Field field, const Device& device) {
  constexpr double stage_instructions = 16;
  const auto bytes = static_cast<double>(point_bytes(field));
  const auto stages = [](const std::vector<int>& levels) {
    return stage_instructions * static_cast<double>(levels.size());
  };
  // Narrow tiles waste sectors and shared memory's banks.
  const double scatter = split.column_bits == 0 ? 3.2 : split.column_bits == 1 ? 1.5 : 1;
  // Winograd's DFT costs as much as so many levels. The first stage saves some, since it has no twiddles.
  const double odd_levels = split.odd == 1 ? 0 : split.odd == 3 ? 2 : 3.8;
  constexpr double saved_levels = 1.5;
  const PassWork one_way{programs.gather,
                         split.tiles(),
                         split.tile_points(),
                         split.height_bits - saved_levels + odd_levels,
                         instructions_of(field).digits / 2 + stages(split.column_stages()),
                         scatter * bytes + (programs.relay ? 0 : stored_point_bytes)};
  const double columns =
      programs.relay ? seconds_of({*programs.relay, one_way.groups + 1, one_way.points, 2 * one_way.levels,
                                   2 * one_way.other_instructions, 2 * one_way.bytes},
                                  field, device)
                     : 2 * seconds_of(one_way, field, device);
  const double root_bytes = bytes / static_cast<double>(split.odd);
  double seconds = columns + seconds_of({programs.rows, split.spectrum_points() >> split.piece_bits,
                                         power_of_two(split.piece_bits), 2.0 * split.piece_bits + 1,
                                         2 * stages(split.piece_stages()), 2 * bytes + root_bytes},
                                        field, device);
  for (const auto& [cut, join] : programs.cuts) {
    const std::int64_t levels = cut.integers.at("LEVELS");
    const std::int64_t points = cut.threads << levels;
    seconds += 2 * seconds_of({cut, split.spectrum_points() / points, points, static_cast<double>(levels),
                               stage_instructions, 2 * bytes},
                              field, device);
  }
  return seconds;
}

/// Those that fit the device.
std::vector<Split> splits_of(std::int64_t length, Field field, const Device& device) {
  constexpr int least_height_bits = 3;
  constexpr int least_piece_bits = 6;  // A first stage and a middle one.
  constexpr int most_column_bits = 2;
  constexpr int swizzle_bits = 4;  // The kernels permute each 16 points of a plane among the banks.
  constexpr std::int64_t largest_tile = std::int64_t{8} * 1024;  // A butterfly for each of 1024 threads.
  const int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  const std::int64_t most_points = std::min(largest_tile, device.limits.shared_bytes / point_bytes(field));
  std::vector<Split> splits;
  for (int row_bits = least_piece_bits; row_bits <= twos - least_height_bits; ++row_bits) {
    for (int piece_bits = least_piece_bits; piece_bits <= row_bits && power_of_two(piece_bits) <= most_points;
         ++piece_bits) {
      for (int column_bits = std::max(0, swizzle_bits - (twos - row_bits)); column_bits <= most_column_bits;
           ++column_bits) {
        const Split split{length >> twos, twos - row_bits, row_bits, piece_bits, column_bits};
        if (split.tile_points() <= most_points &&
            wide_point_bytes * split.spectrum_points() <= device.limits.allocation_bytes)
          splits.push_back(split);
      }
    }
  }
  return splits;
}

template <Field F>
std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr int lengths_tried = 2;
  constexpr std::size_t recipes_per_length = 4;
  if (F == Field::float64_m31 && !device.info.has_float64) return {};
  std::vector<Recipe> all;
  int tried = 0;
  for (const std::int64_t length : transform_lengths(problem.least_length, problem.most_length)) {
    // In shorter words a carry would reach past the next two points.
    if (tried == lengths_tried || problem.exponent / length < ceil_log2(length) / 2 + 6) break;
    if (static_cast<double>(problem.exponent) >
        most_bits_per_word(F, problem.safety, length) * static_cast<double>(length))
      continue;
    const bool relays = device.capabilities.starts_groups_in_order && !gpu::carries_far(problem, length);
    std::vector<Recipe> own;
    for (const Split& split : splits_of(length, F, device)) {
      const Parameters parameters{{"length", length},
                                  {"row", power_of_two(split.row_bits)},
                                  {"piece", power_of_two(split.piece_bits)},
                                  {"columns", power_of_two(split.column_bits)},
                                  {"relay", relays ? 1 : 0}};
      own.push_back({parameters, estimate(split, programs_of(problem, F, parameters, device), F, device)});
    }
    std::ranges::stable_sort(own, {}, &Recipe::estimated_seconds);
    own.resize(std::min(own.size(), tried == 0 ? recipes_per_length : recipes_per_length / 2));
    all.insert(all.end(), own.begin(), own.end());
    tried += own.empty() ? 0 : 1;
  }
  return all;
}

template <Field F>
std::unique_ptr<Engine> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  return make_transform_engine(problem, F, parameters, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"m31-m61">() {
  return {nullptr, recipes<Field::m31_m61>, build<Field::m31_m61>};
}

template <>
Solver solver<"m61">() {
  return {nullptr, recipes<Field::m61>, build<Field::m61>};
}

template <>
Solver solver<"float64-m31">() {
  return {nullptr, recipes<Field::float64_m31>, build<Field::float64_m31>};
}

}  // namespace faltung::mersenne::gpu
