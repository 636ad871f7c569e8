// A convolution made of cuFFTDx's block transforms, behind C functions for convolution.py.
//
// The image is cut into overlapping blocks, and two of them are the parts of one complex block. Three kernels
// transform the rows, convolve the columns, and transform the rows back.

#include <cufftdx.hpp>

namespace {

using Complex = cufftdx::complex<float>;

/// Block b starts at the output (b / across * (height - taps + 1), b % across * (width - taps + 1)).
struct Blocks {
  int side, taps, height, width, across, pairs;
};

template <int length, int values, int lines, cufftdx::fft_direction direction>
using Fft = decltype(cufftdx::Block() + cufftdx::Size<length>() + cufftdx::Type<cufftdx::fft_type::c2c>() +
                     cufftdx::Direction<direction>() + cufftdx::Precision<float>() +
                     cufftdx::ElementsPerThread<values>() + cufftdx::FFTsPerBlock<lines>() +
                     cufftdx::SM<ARCHITECTURE>());

template <int length_, int values_, int lines_>
struct Lines {
  static constexpr int length = length_, values = values_, lines = lines_, threads = length / values;
  static constexpr int group = threads * lines;
  static constexpr int resident = std::max(1, 65536 / (group * std::max(4 * values, 32)));
  using Forward = Fft<length, values, lines, cufftdx::fft_direction::forward>;
  using Inverse = Fft<length, values, lines, cufftdx::fft_direction::inverse>;
  static constexpr int shared_bytes = std::max(Forward::shared_memory_size, Inverse::shared_memory_size);
  /// Columns that lie side by side in a warp start in different banks.
  static constexpr int pitch = length + (16 + 16 / lines - length % 16) % 16;
};

extern __shared__ __align__(16) Complex shared[];

/// Of one row of one block, in the output.
__device__ int2 row_start(const Blocks& blocks, int block, int row) {
  return {block % blocks.across * (blocks.width - blocks.taps + 1),
          block / blocks.across * (blocks.height - blocks.taps + 1) + row};
}

template <class Rows>
__global__ __launch_bounds__(Rows::group, Rows::resident) void forward_rows(const float* image, Complex* work,
                                                                            Blocks blocks) {
  const int row = blockIdx.x * Rows::lines + threadIdx.y;
  float parts[2][Rows::values];
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int2 start = row_start(blocks, 2 * blockIdx.y + part, row);
    const int x = start.x + threadIdx.x - blocks.taps / 2, y = start.y - blocks.taps / 2;
    const unsigned limit = y >= 0 && y < blocks.side ? blocks.side : 0;
    const float* const first = image + y * blocks.side + x;
#pragma unroll
    for (int i = 0; i < Rows::values; ++i)
      parts[part][i] = unsigned(x + i * Rows::threads) < limit ? first[i * Rows::threads] : 0;
  }
  Complex values[Rows::values];
#pragma unroll
  for (int i = 0; i < Rows::values; ++i) values[i] = Complex(parts[0][i], parts[1][i]);
  typename Rows::Forward().execute(values, shared);
  Complex* const line = work + (blockIdx.y * blocks.height + row) * Rows::length + threadIdx.x;
#pragma unroll
  for (int i = 0; i < Rows::values; ++i) line[i * Rows::threads] = values[i];
}

/// The library wants a line's threads side by side, so columns are turned in shared memory. `response` is
/// stored by columns.
template <class Columns>
__global__ __launch_bounds__(Columns::group, Columns::resident) void convolve_columns(Complex* work,
                                                                                      const Complex* response,
                                                                                      Blocks blocks) {
  const int thread = threadIdx.y * Columns::threads + threadIdx.x;
  const int column = blockIdx.x * Columns::lines + thread % Columns::lines, row = thread / Columns::lines;
  Complex* const first = work + (blockIdx.y * Columns::length + row) * blocks.width + column;
  Complex* const across = shared + thread % Columns::lines * Columns::pitch + row;
  Complex* const along = shared + threadIdx.y * Columns::pitch + threadIdx.x;
  const Complex* const factors =
      response + min(blockIdx.x * Columns::lines + threadIdx.y, blocks.width - 1) * Columns::length +
      threadIdx.x;
  const bool exists = column < blocks.width;
  Complex values[Columns::values];
  const auto turn = [&](Complex* from, const Complex* to) {
#pragma unroll
    for (int i = 0; i < Columns::values; ++i) from[i * Columns::threads] = values[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Columns::values; ++i) values[i] = to[i * Columns::threads];
  };
#pragma unroll
  for (int i = 0; i < Columns::values; ++i)
    values[i] = exists ? first[i * Columns::threads * blocks.width] : Complex(0.0F, 0.0F);
  turn(across, along);
  __syncthreads();
  typename Columns::Forward().execute(values, shared);
#pragma unroll
  for (int i = 0; i < Columns::values; ++i) values[i] *= factors[i * Columns::threads];
  __syncthreads();
  typename Columns::Inverse().execute(values, shared);
  __syncthreads();
  turn(along, across);
#pragma unroll
  for (int i = 0; i < Columns::values; ++i) {
    if (exists && row + i * Columns::threads <= Columns::length - blocks.taps)
      first[i * Columns::threads * blocks.width] = values[i];
  }
}

template <class Rows>
__global__ __launch_bounds__(Rows::group, Rows::resident) void inverse_rows(const Complex* work, float* out,
                                                                            Blocks blocks) {
  const int row = blockIdx.x * Rows::lines + threadIdx.y;
  const Complex* const line = work + (blockIdx.y * blocks.height + row) * Rows::length + threadIdx.x;
  Complex values[Rows::values];
#pragma unroll
  for (int i = 0; i < Rows::values; ++i) values[i] = line[i * Rows::threads];
  typename Rows::Inverse().execute(values, shared);
#pragma unroll
  for (int part = 0; part < 2; ++part) {
    const int2 start = row_start(blocks, 2 * blockIdx.y + part, row);
    if (row > blocks.height - blocks.taps || start.y >= blocks.side) continue;
    const int limit = min(Rows::length - blocks.taps + 1, blocks.side - start.x) - threadIdx.x;
    float* const first = out + start.y * blocks.side + start.x + threadIdx.x;
#pragma unroll
    for (int i = 0; i < Rows::values; ++i) {
      if (i * Rows::threads < limit) first[i * Rows::threads] = part == 0 ? values[i].x : values[i].y;
    }
  }
}

template <class Shape, auto kernel>
void launch(int lines, int pairs, int shared_bytes, auto... arguments) {
  static const cudaError_t allowed =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  const dim3 grid((lines + Shape::lines - 1) / Shape::lines, pairs);
  kernel<<<grid, dim3(Shape::threads, Shape::lines), shared_bytes>>>(arguments...);
}

/// Calls `visit` with the one of `Shapes` that has this length.
template <class... Shapes>
void with_length(int length, auto visit) {
  ((length == Shapes::length ? visit(Shapes()) : void()), ...);
}

void with_rows(int width, auto visit) {
  with_length<Lines<512, 32, 8>, Lines<1024, 32, 4>, Lines<2048, 16, 1>, Lines<2187, 27, 2>>(width, visit);
}

void with_columns(int height, auto visit) {
  with_length<Lines<512, 32, 8>, Lines<1024, 32, 8>, Lines<1296, 6, 4>>(height, visit);
}

}  // namespace

/// Square, dense arrays on the device, with zeros around the image. `work` holds `pairs` complex blocks, and
/// `response` is the spectrum of a block that starts with the kernel's last tap. Returns a cudaError_t.
extern "C" int cufftdx_convolve(const float* image, float* out, Complex* work, const Complex* response,
                                int side, int taps, int height, int width, int across, int pairs) {
  const Blocks blocks{side, taps, height, width, across, pairs};
  with_rows(width, [&]<class Rows>(Rows) {
    launch<Rows, forward_rows<Rows>>(height, pairs, Rows::shared_bytes, image, work, blocks);
  });
  with_columns(height, [&]<class Columns>(Columns) {
    const int bytes = std::max<int>(Columns::shared_bytes, Columns::lines * Columns::pitch * sizeof(Complex));
    launch<Columns, convolve_columns<Columns>>(width, pairs, bytes, work, response, blocks);
  });
  with_rows(width, [&]<class Rows>(Rows) {
    launch<Rows, inverse_rows<Rows>>(height - taps + 1, pairs, Rows::shared_bytes, work, out, blocks);
  });
  return cudaGetLastError();
}
