#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace faltung::fourier::gpu {

/// How the threads of one line share a Stockham transform.
struct Radices {
  std::vector<std::int64_t> stages;
  std::int64_t threads = 1;
  std::int64_t values = 1;  ///< The most that a thread holds.
  double operations = 0;    ///< Arithmetic instructions for each point, with those of idle threads.
};

/// Whether no prime factor is above 13.
[[nodiscard]] bool is_smooth(std::int64_t length);

/// The cheapest stages with at most `most_values` in a thread, or as few more as the largest prime needs.
/// A row's threads are those that read side by side. None if the length is not smooth or needs too many
/// stages.
[[nodiscard]] std::optional<Radices> choose_radices(std::int64_t length, std::int64_t most_values,
                                                    bool is_row);

}  // namespace faltung::fourier::gpu
