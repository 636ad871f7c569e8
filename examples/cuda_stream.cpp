// A convolution and an FFT on the program's own CUDA pointers, queued on its own stream between its copies.

#include <cuda_runtime.h>

#include <complex>
#include <faltung/cuda.hpp>
#include <faltung/faltung.hpp>
#include <iostream>
#include <memory>
#include <vector>

namespace {

constexpr int side = 512;
constexpr int skipped = 77;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

using DeviceMemory = std::unique_ptr<void, decltype(&cudaFree)>;

DeviceMemory allocate(std::size_t bytes) {
  void* pointer = nullptr;
  check(cudaMalloc(&pointer, bytes));
  return {pointer, cudaFree};
}

}  // namespace

int main() try {
  if (const cudaError_t status = cudaSetDevice(0); status != cudaSuccess) {
    std::cout << "Skipped: no CUDA device: " << cudaGetErrorString(status) << '\n';
    return skipped;
  }
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  std::vector<float> pixels(side * side);
  pixels[100 * side + 200] = 1;
  const std::size_t bytes = pixels.size() * sizeof(float);
  const DeviceMemory image_memory = allocate(bytes);
  const DeviceMemory blurred_memory = allocate(bytes);
  const DeviceMemory spectrum_memory = allocate(2 * bytes);

  using enum faltung::ElementType;
  const faltung::View image = faltung::cuda::view(image_memory.get(), float32, {side, side});
  const faltung::View blurred = faltung::cuda::view(blurred_memory.get(), float32, {side, side});
  const std::vector<float> taps(5 * 5, 1);
  faltung::ConvolutionPlan blur(image, faltung::ConstView(taps.data(), {5, 5}));
  faltung::FftPlan transform(blurred, {.real = true});
  const faltung::View spectrum =
      faltung::cuda::view(spectrum_memory.get(), complex64, transform.output_shape());

  std::complex<float> sum;
  check(cudaMemcpyAsync(image_memory.get(), pixels.data(), bytes, cudaMemcpyHostToDevice, stream));
  blur.run(image, blurred, faltung::cuda::stream(stream));
  transform.run(blurred, spectrum, faltung::cuda::stream(stream));
  check(cudaMemcpyAsync(&sum, spectrum_memory.get(), sizeof sum, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaStreamDestroy(stream));

  std::cout << blur << '\n' << transform << "\nFrequency 0 is " << sum << ", and should be 25.\n";
  return std::abs(sum - 25.0F) < 1e-4F ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
