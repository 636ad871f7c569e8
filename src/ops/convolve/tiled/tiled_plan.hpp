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
/// goes through one ordinary plan in mode `valid`, which is given all other options as they came.
class TiledPlan {
 public:
  /// `image` is a pattern of host memory that is not empty.
  TiledPlan(const ConstView& image, const ConstView& kernel, const ConvolutionOptions& options, Order order);

  void set_kernel(const ConstView& kernel) { plan_->set_kernel(kernel); }

  /// While one tile is computed, the next is read and the last is written, each on a thread of its own.
  void run(const BoxReader& read, const BoxWriter& write);
  void run(const ConstView& image, const View& out);

  /// The plan for one tile.
  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] const Shape& output_shape() const { return output_shape_; }
  [[nodiscard]] ElementType output_type() const { return output_type_; }

  [[nodiscard]] bool is_sequential() const { return grid_.is_sequential(); }

  /// On the host and the device together.
  [[nodiscard]] std::int64_t working_bytes() const;
  [[nodiscard]] std::string explain() const;

 private:
  TiledPlan(const Reduction& reduction, const ConstView& kernel, const ConvolutionOptions& options,
            Order order);

  [[nodiscard]] std::int64_t buffer_bytes(const Grid& grid) const;
  [[nodiscard]] bool can_allocate(const Grid& grid) const;
  [[nodiscard]] ReducedPlan plan_for(const ConstView& kernel, ConvolutionOptions options,
                                     Effort effort) const;
  [[nodiscard]] bool fit(const ConstView& kernel, const ConvolutionOptions& options, std::int64_t limit);
  void try_grid(const Grid& other, const ConstView& kernel, const ConvolutionOptions& options,
                std::int64_t limit);
  void measure(const ConstView& kernel, const ConvolutionOptions& options, std::int64_t limit);
  void report(std::int64_t tiles_done) const;

  ExtendedImage image_;
  Shape output_shape_;
  ElementType window_type_;
  ElementType output_type_;
  bool marks_gaps_;
  DeviceChoice placement_;
  std::function<bool(double)> progress_;
  Grid grid_;
  std::unique_ptr<ReducedPlan> plan_;
  std::unique_ptr<Lane> windows_;
  std::unique_ptr<Lane> results_;
};

}  // namespace faltung::convolution::tiled
