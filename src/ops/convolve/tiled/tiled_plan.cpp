#include "ops/convolve/tiled/tiled_plan.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/thread_start.hpp"
#include "memory/host_copy.hpp"
#include "ops/convolve/default_axes.hpp"
#include "ops/convolve/kernels/lines.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::convolution::tiled {
namespace {

/// Larger buffers gain no speed, take long to pin, and leave less to overlap. So tiles shrink to this even
/// where memory is plentiful, as long as their halos stay cheap.
constexpr std::int64_t ample_bytes = power_of_two(27);
constexpr double cheap_redundancy = 1.25;
/// Tiles out of order cost the caller a copy of the image and of the result, which they have to repay.
constexpr double worthwhile_gain = 1.5;

std::int64_t bytes_of(const Shape& shape, ElementType type) { return element_count(shape) * size_of(type); }

/// The rest is left to scratch memory and to other programs.
std::int64_t usable_bytes(const Device& device) { return device.info.memory_bytes / 2; }

bool fits_one_allocation(const Device& device, std::int64_t bytes) {
  return device.memory == Memory::host || bytes <= device.limits.allocation_bytes;
}

std::int64_t limit_of(const ConvolutionOptions& options, const Device& device) {
  const std::int64_t usable = std::min(usable_bytes(device), usable_bytes(cpu_device()));
  return options.memory_limit == 0 ? usable : std::min(options.memory_limit, usable_bytes(device));
}

/// Refines the grid until it is `enough` or as fine as can be. Says whether it changed.
bool refine(Grid& grid, const std::function<bool(const Grid& now, const Grid& next)>& enough) {
  for (bool changed = false;; changed = true) {
    const std::optional<Grid> next = grid.finer();
    if (!next || enough(grid, *next)) return changed;
    grid = *next;
  }
}

/// A plan for complex taps stays one when it is given real ones.
GivenKernel copy_of(const GivenKernel& kernel, const Reduction& reduction) {
  if (kernel.is_described() && !reduction.has_complex_taps) return kernel;
  Array taps(reduction.has_complex_taps ? ElementType::complex128 : ElementType::float64, kernel.shape());
  convert_on_host(kernel.lines() == nullptr ? kernel : GivenKernel(kernels::expanded(*kernel.lines())), taps);
  return taps;
}

}  // namespace

bool is_needed(const Reduction& reduction, const Device& home, const Device& device,
               const ConvolutionOptions& options) {
  if (options.memory_limit < 0)
    reject("memory_limit is {}; expected a number of bytes, or 0 for no limit", options.memory_limit);
  if (home.memory != Memory::host || element_count(reduction.output_shape) == 0) return false;
  if (options.memory_limit > 0 || options.on_progress) return true;
  const std::int64_t input = bytes_of(reduction.input_shape, reduction.input_type);
  const std::int64_t output = bytes_of(reduction.output_shape, reduction.output_type);
  return &device != &home &&
         (input + output > usable_bytes(device) || !fits_one_allocation(device, std::max(input, output)));
}

TiledPlan::TiledPlan(const ConstView& image, const GivenKernel& kernel, const ConvolutionOptions& options,
                     Order order, const Conventions& conventions)
    : reduction_(reduce(image, kernel, options, conventions)),
      options_(options),
      order_(order),
      image_{image.shape(), reduction_.problem.boundary, reduction_.problem.fill},
      window_type_(window_type(image.type(), image_.fill, reduction_.problem.sum_type)),
      placement_(
          place(reduction_, problem_with(reduction_, read_taps(reduction_, kernel)), cpu_device(), options)),
      limit_(limit_of(options, *placement_.device)),
      taps_(copy_of(kernel, reduction_)),
      grid_(whole_grid(order)) {
  settle();
}

void TiledPlan::set_kernel(const GivenKernel& kernel) {
  GivenKernel before = std::exchange(taps_, copy_of(kernel, reduction_));
  try {
    slice_.clear();
    scratch_bytes_ = 0;
    if (plan_) try_each_slice();
    if (!results_ || working_bytes() > limit_) settle();
  } catch (...) {
    taps_ = std::move(before);
    settle();
    throw;
  }
}

/// Makes the grid, the plan and the lanes for the taps.
void TiledPlan::settle() {
  windows_.reset();
  results_.reset();
  grid_ = whole_grid(order_);
  bool fits = fit();
  if (!fits && order_ == Order::sequential_if_cheap && grid_.keeps_an_axis_whole()) {
    grid_ = whole_grid(Order::any);
    fits = fit();
  }
  if (!fits) {
    fail(limit_ == options_.memory_limit ? ErrorKind::invalid_argument : ErrorKind::out_of_memory,
         "a memory limit of {} bytes is too small for a kernel of {}; the least that works is {} bytes ({}K)",
         limit_, to_string(taps_.shape()), working_bytes(), ceil_div(working_bytes(), 1024));
  }
  if (order_ == Order::sequential_if_cheap && grid_.is_sequential() && grid_.redundancy() > worthwhile_gain)
    try_grid(whole_grid(Order::any));
  if (options_.effort == Effort::measure) {
    build(Effort::measure);
    if (working_bytes() > limit_) build(Effort::estimate);
  }
  windows_ = std::make_unique<Lane>(*placement_.device, window_type_, grid_.window_shape());
  results_ = std::make_unique<Lane>(*placement_.device, output_type(), grid_.tile_shape());
}

std::int64_t TiledPlan::buffer_bytes(const Grid& grid) const {
  return Lane::copies_on(*placement_.device) *
         (bytes_of(grid.window_shape(), window_type_) + bytes_of(grid.tile_shape(), output_type()));
}

bool TiledPlan::can_allocate(const Grid& grid) const {
  return fits_one_allocation(*placement_.device, bytes_of(grid.window_shape(), window_type_)) &&
         fits_one_allocation(*placement_.device, bytes_of(grid.tile_shape(), output_type()));
}

const Plan& TiledPlan::plan() const {
  if (!plan_) fail(ErrorKind::out_of_memory, "memory ran out while the plan's old taps were put back");
  return *plan_;
}

std::int64_t TiledPlan::working_bytes() const { return buffer_bytes(grid_) + scratch_bytes_; }

std::unique_ptr<ReducedPlan> TiledPlan::plan_for(const Grid& grid, Effort effort) const {
  ConvolutionOptions options = options_;
  options.mode = Mode::valid;
  options.origin = {};
  // A window may have the shape of a colour image where the image has not.
  if (options.axes.empty()) options.axes = last_axes(image_.shape.size(), taps_.rank());
  if (options.nan == NanPolicy::preserve) options.nan = NanPolicy::interpolate;
  options.dtype = output_type();
  options.device = placement_.device->info.id;
  options.effort = effort;
  options.memory_limit = 0;
  options.on_progress = nullptr;
  const Array window(window_type_, grid.window_shape(), options.device);
  const GivenKernel kernel = taps_in(grid.tile(0).taps);
  Reduction reduction = reduce(ConstView(window.address(), window_type_, grid.extended_window_shape()),
                               kernel, options, reduction_.conventions);
  if (grid.keeps_an_axis_whole()) leave_boundary_to(reduction, grid);
  // No option of mode valid says which sample is an output's own.
  reduction.marks_gaps = reduction_.marks_gaps;
  reduction.own_sample = grid.lead();
  return std::make_unique<ReducedPlan>(std::move(reduction), window, kernel, options);
}

void TiledPlan::leave_boundary_to(Reduction& of_window, const Grid& grid) const {
  Problem& problem = of_window.problem;
  of_window.input_shape = grid.window_shape();
  problem.boundary = image_.boundary;
  problem.fill = image_.fill;
  for (const Axis slot : {z_axis, y_axis, x_axis}) {
    const int axis = of_window.image_axes[slot];
    if (axis < 0 || !grid.is_whole(axis)) continue;
    problem.input[slot] = image_.shape[axis];
    problem.lead[slot] =
        reduction_.problem
            .lead[std::ranges::find(reduction_.image_axes, axis) - reduction_.image_axes.begin()];
  }
}

GivenKernel TiledPlan::taps_in(const Box& slice) const {
  return slice.shape == taps_.shape() ? taps_
                                      : GivenKernel(part_of(static_cast<const ConstView&>(taps_), slice));
}

Grid TiledPlan::whole_grid(Order order) const { return {reduction_, order, taps_.lines() != nullptr}; }

void TiledPlan::build(Effort effort) {
  plan_.reset();
  plan_ = plan_for(grid_, effort);
  slice_ = grid_.tile(0).taps.start;
  scratch_bytes_ = plan_->scratch_bytes();
  // Only the finest grid needs to know by how much it passes the limit.
  if (working_bytes() <= limit_ || !grid_.finer()) try_each_slice();
}

void TiledPlan::take(const Box& slice) {
  if (slice.start == slice_) return;
  slice_.clear();
  plan_->set_kernel(taps_in(slice));
  slice_ = slice.start;
}

/// Some may need another method or wider sums. The plan keeps what it builds for them, so no run grows it.
void TiledPlan::try_each_slice() {
  for (const Box& slice : grid_.slices()) {
    take(slice);
    scratch_bytes_ = std::max(scratch_bytes_, plan_->scratch_bytes());
  }
}

/// Settles the grid and the plan. A method's scratch memory is known only once it is built, so each plan that
/// proves too large sends the search on to smaller tiles. False if even the smallest pass the limit.
bool TiledPlan::fit() {
  plan_.reset();
  refine(grid_, [&](const Grid& now, const Grid& next) {
    const bool fits = buffer_bytes(now) <= limit_ - limit_ / 8 && can_allocate(now);
    return fits && (buffer_bytes(now) <= ample_bytes || next.redundancy() > cheap_redundancy);
  });
  if (grid_.kernels_per_tile() > 1) {
    // Even to try a plan for all of a long stack could take many times the limit.
    const std::int64_t each = plan_for(grid_.with_one_kernel(), Effort::estimate)->scratch_bytes();
    grid_ = grid_.with_kernels(limit_ / std::max<std::int64_t>(each, 1));
  }
  for (;;) {
    build(Effort::estimate);
    if (working_bytes() <= limit_) return true;
    const std::int64_t target = std::max(limit_ - scratch_bytes_, buffer_bytes(grid_) / 2);
    if (!refine(grid_, [&](const Grid& now, const Grid&) { return buffer_bytes(now) <= target; }))
      return false;
  }
}

/// Takes the other grid if, once it fits, it reads much less.
void TiledPlan::try_grid(const Grid& other) {
  const Grid before = std::exchange(grid_, other);
  if (fit() && worthwhile_gain * grid_.redundancy() < before.redundancy()) return;
  grid_ = before;
  build(Effort::estimate);
}

void TiledPlan::report(std::int64_t tiles_done) const {
  const auto& progress = options_.on_progress;
  if (progress && !progress(static_cast<double>(tiles_done) / static_cast<double>(grid_.count()))) {
    fail(ErrorKind::cancelled, "the convolution was cancelled after {} of {} tiles", tiles_done,
         grid_.count());
  }
}

void TiledPlan::run(const BoxReader& read, const BoxWriter& write) {
  if (!results_) settle();  // Memory ran out while the old taps were put back.
  const std::int64_t sharing = grid_.tiles_per_window();
  const auto load = [&](std::int64_t index) {
    windows_->send(index / sharing, [&](const View& window) {
      read_window(image_, read, grid_.tile(index).window.start, window);
    });
  };
  const auto store = [&](std::int64_t index) {
    const Tile tile = grid_.tile(index);
    write(tile.outputs.start, part_of(results_->receive(index), tile.kept));
  };
  const std::int64_t count = grid_.count();
  report(0);
  load(0);
  for (std::int64_t index = 0; index < count; ++index) {
    // These futures wait for their threads as they go out of scope, so an error leaves nothing running.
    std::future<void> loading;
    std::future<void> storing;
    if (index + 1 < count && (index + 1) % sharing == 0) loading = on_new_thread([&] { load(index + 1); });
    if (index > 0) storing = on_new_thread([&] { store(index - 1); });
    take(grid_.tile(index).taps);
    plan_->run(windows_->on_device(index / sharing), results_->on_device(index));
    synchronize(placement_.device->info.id);
    if (loading.valid()) loading.get();
    if (storing.valid()) storing.get();
    if (index + 1 < count) report(index + 1);
  }
  store(count - 1);
  report(count);
}

void TiledPlan::run(const ConstView& image, const View& out) {
  run(
      [&](const Shape& start, const View& box) {
        convert_on_host(part_of(image, {start, box.shape()}), box);
      },
      [&](const Shape& start, const ConstView& box) {
        convert_on_host(box, part_of(out, {start, box.shape()}));
      });
}

std::string TiledPlan::explain() const {
  return fmt::format(
      "tiles: {} of {} for an output of {}, reading each sample {:.2f} times, in {} bytes\n{}{}",
      grid_.count(), to_string(grid_.tile_shape()), to_string(output_shape()), grid_.redundancy(),
      working_bytes(), placement_.reasoning.empty() ? "" : "devices:\n" + placement_.reasoning,
      plan().explain());
}

}  // namespace faltung::convolution::tiled
