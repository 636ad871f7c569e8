// NVIDIA's cuFFT, on CUDA pointers and on OpenCL buffers that CUDA reaches too. A view that it cannot take as
// it is, be it strided or in an ordinary OpenCL buffer, is staged through a dense array on the device.

#include "ops/fft/solver.hpp"

#include "memory/convert_kernel.hpp"
#include "memory/device_copy.hpp"
#include "ops/fft/cufft/fixups.hpp"
#include "ops/fft/cufft/transform.hpp"
#include "ops/fft/reduction.hpp"
#include "runtime/opencl/cuda_bridge.hpp"

namespace faltung::fourier::cufft {
namespace {

std::optional<opencl::CudaBridge> bridge_for(const Device& device) {
  if (device.memory != Memory::opencl) return std::nullopt;
  return opencl::CudaBridge(device);
}

class CufftExecutor final : public Executor {
 public:
  CufftExecutor(const Problem& problem, const Accelerator& device)
      : problem_(problem),
        device_(device),
        bridge_(bridge_for(device)),
        layout_(problem),
        transform_(problem, layout_, bridge_ ? bridge_->gpu() : cuda::as_gpu(device)) {
    if (bridge_) cuda_stream_ = bridge_->gpu().make_stream();
    if (problem.kind == Kind::real_inverse) {
      symmetrizer_.emplace(problem.real_type, layout_, device);
    } else if (problem.scale != 1) {
      scaler_.emplace(problem.real_type, problem.scale, device);
    }
  }

  void run(const ConstView& input, const View& out, Stream stream) override {
    if (takes(out)) return run_into(input, out, stream);
    const View result = staged(staged_output_, out);
    run_into(input, result, stream);
    enqueue_copy(result, out, stream);
    // The plan, and the shared buffer with it, may go as soon as this returns.
    if (bridge_) device_.synchronize(stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return transform_.scratch_bytes() + staged_input_.bytes + staged_output_.bytes;
  }

 private:
  [[nodiscard]] bool takes(const ConstView& view) const {
    return layout_.fits(view) && (!bridge_ || bridge_->twin_of(view.address()));
  }

  /// An array like `view` that cuFFT takes. It is allocated when it is first needed.
  [[nodiscard]] View staged(Buffer& buffer, const ConstView& view) const {
    const std::int64_t bytes = view.size() * size_of(view.type());
    if (buffer.bytes == 0) buffer = bridge_ ? bridge_->allocate(bytes) : device_.allocate(bytes);
    return layout_.view(buffer.address, view.type(), view.shape());
  }

  void run_into(const ConstView& input, const View& out, Stream stream) {
    transform(prepared(input, out, stream), out.address(), stream);
    if (scaler_) (*scaler_)(out, stream);
  }

  [[nodiscard]] Address prepared(const ConstView& input, const View& out, Stream stream) {
    if (!symmetrizer_ && takes(input)) return input.address();
    const View copy = problem_.is_real() ? staged(staged_input_, input) : out;
    if (symmetrizer_ && problem_.scale != 1) {
      launch_convert(device_, input, copy, {.scale = problem_.scale}, stream);
    } else {
      enqueue_copy(input, copy, stream);
    }
    if (symmetrizer_) (*symmetrizer_)(staged_input_, stream);
    return copy.address();
  }

  void transform(const Address& input, const Address& out, Stream stream) const {
    if (!bridge_) return transform_.run(input, out, stream);
    bridge_->lend(input, out, stream, [&](const Address& from, const Address& to) {
      transform_.run(from, to, cuda_stream_.stream);
      bridge_->gpu().synchronize(cuda_stream_.stream);
    });
  }

  Problem problem_;
  const Accelerator& device_;
  std::optional<opencl::CudaBridge> bridge_;
  OwnedStream cuda_stream_;
  cufft::Layout layout_;
  cufft::Transform transform_;
  std::optional<cufft::Scaler> scaler_;
  std::optional<cufft::Symmetrizer> symmetrizer_;
  Buffer staged_input_;
  Buffer staged_output_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  try {
    const auto bridge = bridge_for(device);
    static_cast<void>(cufft::library((bridge ? bridge->gpu() : cuda::as_gpu(device)).driver().toolkits));
  } catch (const Error& error) {
    return error.what();
  }
  if (cufft::Layout(problem).lengths.size() > 3) return "cuFFT transforms at most three axes";
  return std::nullopt;
}

/// One pass over memory for each axis. On OpenCL the GPU also switches between the two APIs and back.
std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr double switching_seconds = 0.28e-3;
  const auto bytes =
      static_cast<double>(element_count(problem.spectrum_shape()) * 2 * size_of(problem.real_type));
  const double passes = 2 * static_cast<double>(problem.axes.size()) * bytes / device.rates.memory_bytes;
  return {{{}, passes + (device.memory == Memory::opencl ? switching_seconds : 0)}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& device) {
  return std::make_unique<CufftExecutor>(problem, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"cufft">() {
  return {objection, recipes, build};
}

}  // namespace faltung::fourier::cufft
