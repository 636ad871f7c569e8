#pragma once

#include "ops/exact/solver.hpp"
#include "transform/field/cpu/rows.hpp"

namespace faltung::exact::cpu {

/// How a problem's places are shared among lines of one length. If one line cannot take them all, the shorter
/// operand is transformed once and the longer one goes through in overlapping chunks.
struct Chunks {
  Chunks(const Problem& problem, std::int64_t length);

  /// The shorter operand's span.
  [[nodiscard]] static std::int64_t overlap(const Problem& problem);

  std::int64_t count = 1;
  std::int64_t first = 0;  ///< The first output's place.
  std::int64_t step = 0;   ///< Places a chunk: even, if there are several.
  std::int64_t lead = 0;   ///< How far before those its line starts.
  bool is_b_chunked = false;
};

/// The primes are as `Joiner` and `LineConvolver` need them. `seconds` is what one thread would take.
[[nodiscard]] std::unique_ptr<Executor> make_transform_executor(const Problem& problem,
                                                                const field::LineShape& shape,
                                                                const std::vector<std::uint64_t>& primes,
                                                                double seconds);

/// How many threads are worth waking.
[[nodiscard]] int transform_workers(double seconds, std::int64_t chunks);

}  // namespace faltung::exact::cpu
