#pragma once

#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convolve/problem.hpp"
#include "plan/candidate.hpp"
#include "runtime/device.hpp"

namespace faltung {

/// A problem's taps in C order: finite, and finite in its sum type.
using Taps = std::span<const double>;

[[nodiscard]] inline double sum_of(Taps taps) {
  return static_cast<double>(std::accumulate(taps.begin(), taps.end(), 0.0L));
}

/// A built solver. It owns its taps and scratch memory, and serves one run at a time.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Reads only the input's elements and writes only the output's. The two do not overlap.
  virtual void run(const Operands& operands, Stream stream) = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
};

/// One method on one kind of device.
struct Solver {
  std::string_view method;
  /// Why the solver cannot serve, as a clause such as "the device has no texture unit". May be null.
  std::optional<std::string> (*objection)(const Problem&, const Device&);
  /// At least one, if there is no objection.
  std::vector<Recipe> (*recipes)(const Problem&, const Device&);
  std::unique_ptr<Executor> (*build)(const Problem&, Taps, const Parameters&, const Device&);
};

extern const Solver cpu_direct_solver;
extern const Solver cpu_fft_solver;
extern const Solver direct_solver;
extern const Solver texture_solver;
extern const Solver tile_fft_solver;
extern const Solver fft_solver;
extern const Solver separable_solver;

}  // namespace faltung
