#include "ops/fft/gpu/executor.hpp"

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/fft/gpu/line_layout.hpp"
#include "ops/fft/gpu/schedule.hpp"
#include "ops/fft/gpu/tables.hpp"
#include "runtime/capture.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/real_values.hpp"

namespace faltung::fourier::gpu {
namespace {

/// A view of the run's, or an array of the executor's.
struct End {
  Place place = Place::input;
  std::optional<View> scratch;

  [[nodiscard]] const ConstView& view(const ConstView& input, const ConstView& out) const {
    return scratch ? *scratch : place == Place::input ? input : out;
  }
};

/// The arguments of one pass.
class BoundPass {
 public:
  BoundPass(const AxisPass& pass, End source, End target, const Problem& problem, const Accelerator& device)
      : pass(pass),
        tables(make_tables(pass, problem, pass.is_chirped() ? pass.count : problem.shape[pass.axis], device)),
        sign(real_bytes(pass.input.conjugates ? -1 : 1, problem.real_type)),
        scale(real_bytes(std::array{pass.scale, pass.output.conjugates ? -pass.scale : pass.scale},
                         problem.real_type)),
        real_type_(problem.real_type),
        shape_(problem.spectrum_shape()),
        source_(std::move(source)),
        target_(std::move(target)) {}

  /// Points the members below at the views of a run.
  void bind(const ConstView& run_input, const ConstView& run_out) {
    const ConstView& from = source_.view(run_input, run_out);
    const ConstView& to = target_.view(run_input, run_out);
    if (from.strides() != input_strides_ || to.strides() != output_strides_) {
      walk = walk_lines(pass, shape_, from.strides(), to.strides(), real_type_);
      input_strides_ = from.strides();
      output_strides_ = to.strides();
    }
    input = from.address();
    output = to.address();
    move_to(0, 0);
  }

  /// Calls `launch` for each item of the batch axes that one launch cannot walk.
  void for_each_item(const auto& launch) {
    const auto visit = [&](std::int64_t input_offset, std::int64_t output_offset) {
      move_to(input_offset, output_offset);
      launch();
    };
    for_each_offset(walk.loops, std::cref(visit));
  }

  [[nodiscard]] std::uint32_t groups_for(std::int64_t lines) const { return ceil_div(lines, pass.lines); }

  const AxisPass pass;
  const Tables tables;
  const RealBytes sign;
  const RealBytes scale;
  Address input;
  Address output;
  LineWalk walk;

 private:
  void move_to(std::int64_t input_offset, std::int64_t output_offset) {
    walk.layout.input.offset = (input.offset + input_offset) / size_of(real_type_);
    walk.layout.output.offset = (output.offset + output_offset) / size_of(real_type_);
  }

  ElementType real_type_;
  Shape shape_;
  End source_;
  End target_;
  Strides input_strides_;  ///< With `output_strides_`, what `walk` is for.
  Strides output_strides_;
};

/// The kernel of one pass, or of two that are fused.
struct Step {
  std::optional<BoundPass> first;
  std::optional<BoundPass> second;
  std::unique_ptr<Kernel> kernel;
  Buffer counters;
};

void launch_single(Kernel& kernel, BoundPass& only, Stream stream) {
  only.for_each_item([&] {
    kernel.launch(only.groups_for(only.walk.layout.lines),
                  {only.input, only.output, only.walk.layout, only.sign, only.scale, only.tables.roots,
                   only.tables.turns, only.tables.weights, only.tables.spectrum},
                  stream);
  });
}

void launch_fused(Kernel& kernel, BoundPass& first, BoundPass& second, const Buffer& counters,
                  Stream stream) {
  using Divider = LineLayout::Divider;
  const auto launch = [&](const SlabLayout& slabs) {
    kernel.launch(std::int64_t{slabs.count + slabs.lag} * slabs.step.divisor,
                  {first.input, first.output, second.output, slabs, counters, first.walk.layout, first.sign,
                   first.scale, first.tables.roots, first.tables.turns, second.walk.layout, second.sign,
                   second.scale, second.tables.roots, second.tables.turns},
                  stream);
  };
  if (first.walk.is_in_order && second.walk.is_in_order) {
    const Fusion& fusion = first.pass.fusion.value();
    const std::uint32_t first_groups = first.groups_for(fusion.first_lines);
    return launch({.step = Divider(first_groups + second.groups_for(fusion.second_lines)),
                   .count = static_cast<std::uint32_t>(fusion.slabs),
                   .lag = static_cast<std::uint32_t>(fusion.lag),
                   .first_groups = first_groups,
                   .first_lines = static_cast<std::uint32_t>(fusion.first_lines),
                   .second_lines = static_cast<std::uint32_t>(fusion.second_lines)});
  }
  // The passes number the lines of these views differently, so they take turns.
  first.for_each_item([&] {
    const std::uint32_t lines = first.walk.layout.lines;
    const std::uint32_t groups = first.groups_for(lines);
    launch({.step = Divider(groups), .first_groups = groups, .first_lines = lines});
  });
  second.for_each_item([&] {
    const std::uint32_t lines = second.walk.layout.lines;
    launch({.step = Divider(second.groups_for(lines)), .second_lines = lines});
  });
}

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(const Problem& problem, std::span<const AxisPass> passes, const Accelerator& device)
      : device_(device) {
    const ElementType type = complex_of(problem.real_type);
    std::map<Place, std::int64_t> elements;
    for (const AxisPass& pass : passes) {
      const Place place = pass.output.place;
      if (place == Place::output) continue;
      elements[place] = std::max(elements[place], element_count(scratch_shape(problem, pass, place)));
    }
    for (const auto& [place, count] : elements) scratch_[place] = device.allocate(count * size_of(type));

    const auto end_at = [&](const AxisPass& pass, Place place) {
      if (!scratch_.contains(place)) return End{place, std::nullopt};
      return End{place, View(scratch_.at(place).address, type, scratch_shape(problem, pass, place))};
    };
    const auto make = [&](std::optional<BoundPass>& bound, const AxisPass& pass) {
      bound.emplace(pass, end_at(pass, pass.input.place), end_at(pass, pass.output.place), problem, device);
    };
    std::vector<std::size_t> starts;
    for (std::size_t index = 0; index < passes.size(); index += passes[index].fusion ? 2 : 1)
      starts.push_back(index);
    steps_ = std::vector<Step>(starts.size());
    if (starts.size() < passes.size()) fence_ = device.make_fence();
    // The kernels compile side by side.
    parallel_for(std::ssize(starts), num_threads(), [&](std::int64_t index, int) {
      const AxisPass& pass = passes[starts[index]];
      Step& step = steps_[index];
      step.kernel = device.make_kernel(pass.fusion ? pass.fusion->program : pass.program);
      make(step.first, pass);
      if (!pass.fusion) return;
      make(step.second, passes[starts[index] + 1]);
      step.counters = device.make_buffer(std::vector<std::uint32_t>(pass.fusion->slabs));
    });
  }

  void run(const ConstView& input, const View& out, Stream stream) override {
    const bool takes_turn = fence_ && !capture_id(device_, stream);
    if (takes_turn) fence_->hold_back(stream);
    for (Step& step : steps_) {
      step.first->bind(input, out);
      if (step.second) {
        step.second->bind(input, out);
        launch_fused(*step.kernel, *step.first, *step.second, step.counters, stream);
      } else {
        launch_single(*step.kernel, *step.first, stream);
      }
    }
    if (takes_turn) fence_->place_on(stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const auto& [place, buffer] : scratch_) bytes += buffer.bytes;
    for (const Step& step : steps_)
      bytes +=
          step.first->tables.bytes() + (step.second ? step.second->tables.bytes() : 0) + step.counters.bytes;
    return bytes;
  }

 private:
  const Accelerator& device_;
  std::map<Place, Buffer> scratch_;
  std::vector<Step> steps_;
  /// Runs that overlapped on two streams would share the counters of fused passes, and might wait for ever.
  std::unique_ptr<Fence> fence_;
};

}  // namespace

std::unique_ptr<Executor> make_gpu_executor(const Problem& problem, std::span<const AxisPass> passes,
                                            const Accelerator& device) {
  return std::make_unique<GpuExecutor>(problem, passes, device);
}

}  // namespace faltung::fourier::gpu
