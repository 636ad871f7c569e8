#include "ops/fft/cufft/transform.hpp"

#include "ops/fft/reduction.hpp"

namespace faltung::fourier::cufft {
namespace {

DataType data_type(ElementType type) {
  if (type == ElementType::float32) return DataType::float32;
  if (type == ElementType::float64) return DataType::float64;
  return type == ElementType::complex64 ? DataType::complex64 : DataType::complex128;
}

void* pointer_to(const Address& address) { return static_cast<std::byte*>(address.base) + address.offset; }

}  // namespace

Transform::Transform(const fourier::Problem& problem, const Layout& layout, const cuda::Gpu& gpu)
    : gpu_(gpu),
      library_(library(gpu.driver().toolkits)),
      direction_(problem.is_inverse() ? inverse : forward) {
  const cuda::ContextScope scope = gpu.enter();
  check(library_.cufftCreate(&handle_), "create a plan");
  owner_ = gpu.on_release([destroy = library_.cufftDestroy, handle = handle_] { destroy(handle); });
  std::vector<long long> lengths(layout.lengths.begin(), layout.lengths.end());
  // Without extents of storage, cuFFT ignores the strides and takes the batch to be outside.
  long long* const storage = layout.is_batch_inside ? lengths.data() : nullptr;
  const long long stride = layout.is_batch_inside ? layout.batch : 1;
  const DataType spectrum =
      problem.real_type == ElementType::float64 ? DataType::complex128 : DataType::complex64;
  check(library_.cufftXtMakePlanMany(handle_, static_cast<int>(lengths.size()), lengths.data(), storage,
                                     stride, 1, data_type(input_type_of(problem)), storage, stride, 1,
                                     data_type(output_type_of(problem)), layout.batch, &scratch_bytes_,
                                     spectrum),
        fmt::format("plan {} transforms of {}", layout.batch, to_string(layout.lengths)));
}

void Transform::run(const Address& input, const Address& out, Stream stream) const {
  const cuda::ContextScope scope = gpu_.enter();
  check(library_.cufftSetStream(handle_, static_cast<CUstream_st*>(stream.handle)), "take a stream");
  check(library_.cufftXtExec(handle_, pointer_to(input), pointer_to(out), direction_), "run a transform");
}

}  // namespace faltung::fourier::cufft
