#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ops/convolve/direction.hpp"
#include "ops/convolve/reduced_plan.hpp"
#include "ops/convolve/tiled/grid.hpp"
#include "ops/convolve/tiled/lane.hpp"
#include "ops/convolve/tiled/window.hpp"

namespace faltung::convolution::tiled {

/// Takes the box of the output that begins at `start`.
using BoxWriter = std::function<void(const Shape& start, const ConstView& box)>;

/// Whether a plan for views of `home` that computes on `device` has to work tile by tile.
[[nodiscard]] bool is_needed(const Reduction& reduction, const Device& home, const Device& device,
                             const ConvolutionOptions& options);

/// A convolution in bounded memory. Each tile's window is filled out by the boundary rule on the host, and
/// goes through one ordinary plan in mode `valid`, which is given all other options as they came. Where tiles
/// cut a stack of kernels, that plan takes each tile's part as new taps. Along an axis that the grid keeps
/// whole, the window has no halo, and that plan applies the boundary rule.
class TiledPlan {
 public:
  /// `image` is a pattern of host memory that is not empty.
  TiledPlan(const ConstView& image, const GivenKernel& kernel, const ConvolutionOptions& options, Order order,
            const Conventions& conventions = {});

  /// From host memory, and checked. Taps that need more memory get other tiles. If it fails, the old ones
  /// stay.
  void set_kernel(const GivenKernel& kernel);

  /// While one tile is computed, the next is read and the last is written, each on a thread of its own.
  void run(const BoxReader& read, const BoxWriter& write);
  void run(const ConstView& image, const View& out);

  /// The plan for one tile.
  [[nodiscard]] const Plan& plan() const;
  [[nodiscard]] const Shape& output_shape() const { return reduction_.output_shape; }
  [[nodiscard]] ElementType output_type() const { return reduction_.output_type; }

  [[nodiscard]] bool is_sequential() const { return grid_.is_sequential(); }

  /// On the host and the device together.
  [[nodiscard]] std::int64_t working_bytes() const;
  [[nodiscard]] std::string explain() const;

 private:
  [[nodiscard]] std::int64_t buffer_bytes(const Grid& grid) const;
  [[nodiscard]] bool can_allocate(const Grid& grid) const;
  [[nodiscard]] std::unique_ptr<ReducedPlan> plan_for(const Grid& grid, Effort effort) const;
  void leave_boundary_to(Reduction& of_window, const Grid& grid) const;
  [[nodiscard]] GivenKernel taps_in(const Box& slice) const;
  [[nodiscard]] Grid whole_grid(Order order) const;
  void build(Effort effort);
  void take(const Box& slice);
  void try_each_slice();
  void settle();
  [[nodiscard]] bool fit();
  void try_grid(const Grid& other);
  void report(std::int64_t tiles_done) const;

  Reduction reduction_;
  ConvolutionOptions options_;
  Order order_;
  ExtendedImage image_;
  ElementType window_type_;
  DeviceChoice placement_;
  std::int64_t limit_;
  GivenKernel taps_;
  Grid grid_;
  Shape slice_;  ///< Where the plan's taps begin among all, or empty if it has none of them.
  std::int64_t scratch_bytes_ = 0;  ///< The plan's most, over the slices.
  std::unique_ptr<ReducedPlan> plan_;
  std::unique_ptr<Lane> windows_;
  std::unique_ptr<Lane> results_;
};

}  // namespace faltung::convolution::tiled
