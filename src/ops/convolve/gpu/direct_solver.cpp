// The direct sum, tiled in shared memory and registers and specialised for the kernel's size. It runs at
// memory speed for small kernels, serves every problem, and keeps each rounding error in its own window.

#include "ops/convolve/gpu/box.hpp"
#include "ops/convolve/gpu/direct_tiling.hpp"
#include "ops/convolve/gpu/march.hpp"

namespace faltung::convolution::gpu {
namespace {

class DirectExecutor final : public Executor {
 public:
  explicit DirectExecutor(DirectLaunch launch) : launch_(std::move(launch)) {}

  void set_taps(const TapStack& taps, Stream stream) override { launch_.set_taps(taps, stream); }

  void run(const Operands& operands, Stream stream) override {
    launch_(operands.input.address, operands.input.address.offset, operands, stream);
  }
  [[nodiscard]] std::int64_t scratch_bytes() const override { return launch_.scratch_bytes(); }

 private:
  DirectLaunch launch_;
};

/// A march pays where tiles are bound by their instructions, or would read each channel by itself, or each
/// plane of a volume several times.
std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  std::vector<Recipe> found = direct_recipes(problem, device);
  std::ranges::move(box_recipes(problem, device), std::back_inserter(found));
  const bool is_narrow = device.info.is_gpu && size_of(problem.input_type) < 4;
  if (found.empty() || (problem.channels == 1 && !is_narrow && problem.kernel[z_axis] == 1)) return found;
  std::ranges::move(march_recipes(problem, TapForm::whole, device), std::back_inserter(found));
  return found;
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  if (sums_boxes(parameters)) return build_box(problem, parameters, device);
  if (is_march(parameters)) return build_march(problem, TapForm::whole, parameters, device);
  return std::make_unique<DirectExecutor>(
      DirectLaunch(direct_program("convolve/direct", problem, parameters, device.limits), problem,
                   as_accelerator(device)));
}

}  // namespace

template <>
Solver solver<"direct">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::convolution::gpu
