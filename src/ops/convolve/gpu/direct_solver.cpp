// The direct sum, tiled in shared memory and registers and specialised for the kernel's size. It runs at
// memory speed for small kernels, serves every problem, and keeps each rounding error in its own window.

#include "ops/convolve/gpu/direct_tiling.hpp"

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

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  return std::make_unique<DirectExecutor>(
      DirectLaunch(direct_program("convolve/direct", problem, parameters, device.limits), problem,
                   as_accelerator(device)));
}

}  // namespace

template <>
Solver solver<"direct">() {
  return {nullptr, direct_recipes, build};
}

}  // namespace faltung::convolution::gpu
