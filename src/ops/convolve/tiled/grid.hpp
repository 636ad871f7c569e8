#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/slabs.hpp"
#include "ops/convolve/reduction.hpp"

namespace faltung::convolution::tiled {

/// `sequential` tiles follow each other in C order, as a file is written; so only one axis is partly cut.
/// A plan for `sequential_if_cheap` gives that up where it would read each sample several times.
enum class Order { any, sequential, sequential_if_cheap };

struct Tile {
  /// The samples that the tile's sums read. It may reach outside the image.
  Box window;
  /// The outputs that no earlier tile gave.
  Box outputs;
  /// The same among the outputs that the window yields.
  Box kept;
};

/// An output cut into tiles of one shape, so that one plan serves them all. The last tile along an axis moves
/// back to end with the output, and the part that it repeats is dropped.
class Grid {
 public:
  /// A single tile. The output is not empty.
  Grid(const Reduction& reduction, Order order);

  /// A grid of somewhat smaller tiles, unless those would be too small to be of use.
  [[nodiscard]] std::optional<Grid> finer() const;

  [[nodiscard]] bool is_sequential() const { return order_ != Order::any; }
  [[nodiscard]] const Shape& tile_shape() const { return tile_; }
  [[nodiscard]] Shape window_shape() const;
  /// In mode `same`, the index in a window of the sample that lies where its first output does.
  [[nodiscard]] const Shape& lead() const { return lead_; }
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] Tile tile(std::int64_t index) const;

  /// The samples in all windows, over those in the window of a single tile.
  [[nodiscard]] double redundancy() const;

 private:
  [[nodiscard]] std::size_t axis_to_cut() const;

  Order order_;
  Shape output_;
  Shape tile_;
  Shape halo_;  ///< One less than the taps.
  Shape lead_;
};

}  // namespace faltung::convolution::tiled
