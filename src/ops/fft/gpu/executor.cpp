#include "ops/fft/gpu/executor.hpp"

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "ops/fft/gpu/line_layout.hpp"
#include "ops/fft/gpu/schedule.hpp"
#include "ops/fft/gpu/tables.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/real_values.hpp"

namespace faltung::fourier::gpu {
namespace {

/// One pass, ready to run.
class Launch {
 public:
  Launch(const AxisPass& pass, const Problem& problem, const Accelerator& device)
      : pass_(pass),
        real_type_(problem.real_type),
        shape_(problem.spectrum_shape()),
        kernel_(device.make_kernel(pass.program)),
        tables_(
            make_tables(pass, problem, pass.is_chirped() ? pass.count : problem.shape[pass.axis], device)),
        sign_(real_bytes(pass.input.conjugates ? -1 : 1, real_type_)),
        scale_(real_bytes(std::array{pass.scale, pass.output.conjugates ? -pass.scale : pass.scale},
                          real_type_)) {}

  void operator()(const ConstView& input, const ConstView& output, Stream stream) {
    if (input.strides() != input_strides_ || output.strides() != output_strides_) {
      walk_ = walk_lines(pass_, shape_, input.strides(), output.strides(), real_type_);
      input_strides_ = input.strides();
      output_strides_ = output.strides();
    }
    const auto launch = [&](std::int64_t input_offset, std::int64_t output_offset) {
      LineLayout& layout = walk_.layout;
      layout.input.offset = (input.address().offset + input_offset) / size_of(real_type_);
      layout.output.offset = (output.address().offset + output_offset) / size_of(real_type_);
      kernel_->launch(ceil_div(layout.lines, pass_.lines),
                      {input.address(), output.address(), layout, sign_, scale_, tables_.roots, tables_.turns,
                       tables_.weights, tables_.spectrum},
                      stream);
    };
    for_each_offset(walk_.loops, std::cref(launch));
  }

  [[nodiscard]] std::int64_t table_bytes() const { return tables_.bytes(); }

 private:
  AxisPass pass_;
  ElementType real_type_;
  Shape shape_;
  std::unique_ptr<Kernel> kernel_;
  Tables tables_;
  RealBytes sign_;
  RealBytes scale_;
  Strides input_strides_;  ///< With `output_strides_`, what `walk_` is for.
  Strides output_strides_;
  LineWalk walk_;
};

class GpuExecutor final : public Executor {
 public:
  GpuExecutor(const Problem& problem, std::span<const AxisPass> passes, const Accelerator& device)
      : steps_(passes.size()) {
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
    // The kernels compile side by side.
    parallel_for(std::ssize(passes), num_threads(), [&](std::int64_t index, int) {
      const AxisPass& pass = passes[index];
      steps_[index] = {std::make_unique<Launch>(pass, problem, device), end_at(pass, pass.input.place),
                       end_at(pass, pass.output.place)};
    });
  }

  void run(const ConstView& input, const View& out, Stream stream) override {
    const auto view_at = [&](const End& end) -> const ConstView& {
      return end.scratch ? *end.scratch : end.place == Place::input ? input : out;
    };
    for (const Step& step : steps_) (*step.launch)(view_at(step.source), view_at(step.target), stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    std::int64_t bytes = 0;
    for (const auto& [place, buffer] : scratch_) bytes += buffer.bytes;
    for (const Step& step : steps_) bytes += step.launch->table_bytes();
    return bytes;
  }

 private:
  struct End {
    Place place = Place::input;
    std::optional<View> scratch;
  };
  struct Step {
    std::unique_ptr<Launch> launch;
    End source;
    End target;
  };

  std::map<Place, Buffer> scratch_;
  std::vector<Step> steps_;
};

}  // namespace

std::unique_ptr<Executor> make_gpu_executor(const Problem& problem, std::span<const AxisPass> passes,
                                            const Accelerator& device) {
  return std::make_unique<GpuExecutor>(problem, passes, device);
}

}  // namespace faltung::fourier::gpu
