#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "ops/fft/gpu/radices.hpp"
#include "transform/float/group_fft.hpp"

namespace faltung::fourier::gpu {

/// How points are kept in memory; see kernels/fft/parts/layout.cl.
enum class Form { complex, real, paired, halved, folded };

/// The caller's views, the spectrum on the way to a real inverse, and two arrays that long axes pass through.
enum class Place { input, output, spectrum, first, second };

/// What the points are multiplied by.
enum class Weights { none, chirp, chirp_spectrum };

/// One side of a pass.
struct Port {
  Place place = Place::input;
  Form form = Form::complex;
  Weights weights = Weights::none;
  bool conjugates = false;
  bool is_across = false;  ///< Whether neighbouring lines lie closer than neighbouring points.
  bool streams = false;    ///< Whether the caches should drop these points first.
};

/// How a pass shares its launch with the next; see kernels/fft/fused.cl. Lines are those of one slab.
struct Fusion {
  ProgramSource program;
  std::int64_t slabs = 1;
  std::int64_t lag = 1;
  std::int64_t first_lines = 1;
  std::int64_t second_lines = 1;
};

/// Transforms of `length` points along one axis.
struct AxisPass {
  int axis = 0;
  std::int64_t length = 1;
  std::int64_t total = 1;  ///< The product of the lengths of this axis's passes, with a chirp's padding.
  std::int64_t done = 1;   ///< The product of those before it.
  std::int64_t count = 1;  ///< The axis's points without padding. Weights and forms refer to it.
  Port input;
  Port output;
  double scale = 1;

  std::variant<Radices, floating::GroupFft> transform;
  std::int64_t lines = 1;  ///< In a group.
  ProgramSource program;
  std::optional<Fusion> fusion = {};

  /// Whether the pass is the whole of Bluestein's algorithm.
  [[nodiscard]] bool is_chirped() const {
    return input.weights == Weights::chirp && output.weights == Weights::chirp;
  }
  [[nodiscard]] bool is_in_place() const { return input.place == output.place; }
  [[nodiscard]] bool is_folded() const { return input.form == Form::folded || output.form == Form::folded; }
};

/// The kernel for the rest of the pass, unless the device's groups cannot hold it.
[[nodiscard]] std::optional<ProgramSource> program_of(const AxisPass& pass, ElementType real_type,
                                                      const Limits& limits);

}  // namespace faltung::fourier::gpu
