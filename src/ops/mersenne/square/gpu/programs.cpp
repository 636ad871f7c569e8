#include "ops/mersenne/square/gpu/programs.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace faltung::mersenne::gpu {
namespace {

// The most threads in a group of each kernel, unless it has a unit to itself. They are empirical.
constexpr std::int64_t column_threads = 512;
constexpr std::int64_t row_threads = 256;
constexpr std::int64_t plain_threads = 128;

/// A stage needs about 64 registers a thread.
std::int64_t threads_per_unit(const Device& device) { return device.limits.unit_registers / 64; }

std::int64_t resident_groups(std::int64_t threads, std::int64_t shared_bytes, const Device& device) {
  constexpr std::int64_t reserved_bytes = 1024;  // The driver's, in each group.
  const std::int64_t unit_bytes =
      std::max(device.limits.unit_shared_bytes, device.limits.shared_bytes + reserved_bytes);
  return std::clamp<std::int64_t>(unit_bytes / (shared_bytes + reserved_bytes), 1,
                                  threads_per_unit(device) / threads);
}

/// A thread for each butterfly, or for every second one and so on, so that two groups can share a unit.
std::int64_t threads_for(std::int64_t butterflies, std::int64_t most, const Device& device) {
  while (butterflies > std::min(most, device.limits.group_size)) butterflies = ceil_div(butterflies, 2);
  return std::min(round_up(butterflies, device.limits.lanes), device.limits.group_size);
}

}  // namespace

bool carries_far(const Problem& problem, std::int64_t length) {
  // What reaches the second word is up to the length, or for random digits a few times its square root.
  constexpr int hundred_bits = 7;
  constexpr int deviation_bits = 3;
  const int length_bits = ceil_log2(length);
  const int carry_bits =
      problem.safety == Safety::guaranteed ? length_bits : length_bits / 2 + deviation_bits;
  return problem.exponent / length < carry_bits + hundred_bits;
}

Programs programs_of(const Problem& problem, Field field, const Parameters& parameters,
                     const Device& device) {
  const Split split = Split::of(parameters);
  const auto program = [&](const char* entry, std::int64_t points, std::int64_t butterflies,
                           std::int64_t most_threads, Parameters integers) {
    const std::int64_t bytes = points * point_bytes(field);
    const bool is_alone = resident_groups(1, bytes, device) == 1;
    const std::int64_t threads =
        threads_for(butterflies, is_alone ? threads_per_unit(device) : most_threads, device);
    integers.insert({{"HAS_NARROW", has_narrow(field) ? 1 : 0}, {"LOW_BITS", 0}});
    return ProgramSource{
        entry,
        threads,
        bytes,
        resident_groups(threads, bytes, device),
        std::move(integers),
        {},
        field == Field::float64_m31 ? "mersenne/parts/wide_float64.cl" : "mersenne/parts/wide_m61.cl"};
  };
  const auto column_program = [&](const char* entry) {
    return program(entry, split.tile_points(), split.tile_points() / (split.odd == 7 ? 7 : 8), column_threads,
                   {{"ODD", split.odd},
                    {"LEVELS", split.height_bits - split.edge_bits()},
                    {"LOW_BITS", split.column_bits + split.edge_bits()},
                    {"EDGE_LEVELS", split.edge_bits()},
                    {"SHORT_BITS", device.info.is_gpu ? problem.exponent / split.length() : 0}});
  };
  const std::int64_t piece = power_of_two(split.piece_bits);
  Programs programs{column_program("mersenne/spread"),
                    program("mersenne/rows", piece, piece / 8, row_threads,
                            {{"ODD", split.odd},
                             {"LEVELS", split.piece_bits},
                             {"PIECES", power_of_two(split.row_bits - split.piece_bits)},
                             {"COLUMNS", power_of_two(split.column_bits)}}),
                    column_program("mersenne/gather"),
                    {.entry = "mersenne/reorder", .threads = plain_threads, .integers = {{"SHORT_BITS", 0}}}};
  programs.spread.integers["CARRIES_FAR"] = carries_far(problem, split.length()) ? 1 : 0;
  programs.rows.may_start_early = true;
  if (parameters.at("relay") != 0) {
    programs.relay = column_program("mersenne/relay");
    programs.relay->may_start_early = true;
  }
  for (const int levels : split.cutting_stages()) {
    const auto cut = [&](int is_inverse) {
      return program("mersenne/pieces", 0, power_of_two(split.row_bits - levels), plain_threads,
                     {{"LEVELS", levels}, {"IS_INVERSE", is_inverse}});
    };
    programs.cuts.emplace_back(cut(0), cut(1));
  }
  return programs;
}

}  // namespace faltung::mersenne::gpu
