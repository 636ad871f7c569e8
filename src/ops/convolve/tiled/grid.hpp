#pragma once

#include <algorithm>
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
  /// The part of the caller's kernel that the tile takes, which is all of it unless a stack is cut.
  Box taps;
};

/// An output cut into tiles of one shape, so that one plan serves them all. The last tile along an axis moves
/// back to end with the output, and the part that it repeats is dropped. Tiles in any order that differ only
/// in their part of a bank follow each other, and otherwise those that have the same kernels do.
class Grid {
 public:
  /// A single tile. The output is not empty. If `spares_halos`, an axis whose halo is long beside it is kept
  /// whole: it is never cut, and windows have no halo along it. That is not for stacks.
  Grid(const Reduction& reduction, Order order, bool spares_halos = false);

  /// A grid of somewhat smaller tiles, unless those would be too small to be of use.
  [[nodiscard]] std::optional<Grid> finer() const;

  /// One whose tiles have at most so many kernels, as far as the order allows.
  [[nodiscard]] Grid with_kernels(std::int64_t most) const;
  /// Tiles of the same extents in space that have one kernel. They may not be in order.
  [[nodiscard]] Grid with_one_kernel() const;

  [[nodiscard]] bool is_sequential() const { return order_ != Order::any; }
  [[nodiscard]] const Shape& tile_shape() const { return tile_; }
  [[nodiscard]] Shape window_shape() const;
  /// With a halo along every axis.
  [[nodiscard]] Shape extended_window_shape() const;
  [[nodiscard]] bool is_whole(std::size_t axis) const { return whole_[axis] != 0; }
  [[nodiscard]] bool keeps_an_axis_whole() const { return std::ranges::max(whole_) > 0; }
  /// In mode `same`, the index in a window of the sample that lies where its first output does.
  [[nodiscard]] Shape lead() const { return along_image(lead_); }
  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] Tile tile(std::int64_t index) const;

  [[nodiscard]] std::int64_t kernels_per_tile() const;
  /// So many tiles in a row have the same window.
  [[nodiscard]] std::int64_t tiles_per_window() const;
  /// The different `Tile::taps`.
  [[nodiscard]] std::vector<Box> slices() const;

  /// The samples that are read, over those in the window of a single tile.
  [[nodiscard]] double redundancy() const;

 private:
  /// What changes along an axis of the output.
  enum class Change { kernel_and_image, image, kernel };

  [[nodiscard]] std::size_t axis_to_cut() const;
  [[nodiscard]] Grid cut_along(std::size_t axis) const;
  [[nodiscard]] std::int64_t pieces(std::size_t axis) const;
  [[nodiscard]] Shape along_image(const Shape& along_output) const;
  [[nodiscard]] Box taps_at(const Shape& first_output) const;

  Order order_;
  Shape output_;
  Shape tile_;
  Shape halo_;  ///< One less than the taps.
  Shape lead_;
  Shape whole_;  ///< The image's extent along an axis that is kept whole, and else 0.
  Shape kernel_shape_;
  std::size_t image_rank_;
  std::vector<Change> changes_;
  std::vector<std::size_t> stack_axes_;  ///< Of the output, for each of the kernel's leading axes.
  std::vector<std::size_t> walk_;        ///< The axes as tiles follow each other, the fastest first.
};

}  // namespace faltung::convolution::tiled
