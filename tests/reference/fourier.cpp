#include "reference/fourier.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <span>

#include "reference/tensor.hpp"

namespace faltung::reference {
namespace {

using Wide = std::complex<long double>;
using Line = std::vector<Wide>;

/// exp(-2 pi i step / steps)
Wide root(std::size_t step, std::size_t steps) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * step / steps);
}

/// The textbook transform of a power of two. Each root is a product from two short tables.
class Radix2 {
 public:
  explicit Radix2(std::size_t length) : length_(length) {
    for (std::size_t step = 0; step < std::min(length, table); ++step) fine_.push_back(root(step, length));
    for (std::size_t step = 0; step < length; step += table) coarse_.push_back(root(step, length));
  }

  void forward(Line& line) const {
    split(line);
    for (std::size_t index = 1, reversed = 0; index < length_; ++index) {
      std::size_t bit = length_ / 2;
      for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
      reversed |= bit;
      if (index < reversed) std::swap(line[index], line[reversed]);
    }
  }

 private:
  static constexpr std::size_t table = 4096;

  void split(std::span<Wide> part) const {
    const std::size_t half = part.size() / 2;
    if (half == 0) return;
    const std::size_t pace = length_ / part.size();
    for (std::size_t index = 0, step = 0; index < half; ++index, step += pace) {
      const Wide difference = (part[index] - part[index + half]) * coarse_[step / table];
      part[index] += part[index + half];
      part[index + half] = step % table == 0 ? difference : difference * fine_[step % table];
    }
    split(part.first(half));
    split(part.last(half));
  }

  std::size_t length_;
  Line fine_;
  Line coarse_;
};

/// Any other length is a convolution with a chirp, since 2 j k = j^2 + k^2 - (k - j)^2.
class AnyLength {
 public:
  explicit AnyLength(std::size_t length)
      : padded_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length)), radix2_(padded_) {
    if (padded_ == length) return;
    filter_.resize(padded_);
    for (std::size_t index = 0; index < length; ++index) {
      chirp_.push_back(root(index * index % (2 * length), 2 * length));
      filter_[index] = filter_[(padded_ - index) % padded_] = std::conj(chirp_.back());
    }
    radix2_.forward(filter_);
  }

  void forward(Line& line) const {
    if (chirp_.empty()) return radix2_.forward(line);
    Line work(padded_);
    std::ranges::transform(line, chirp_, work.begin(), std::multiplies{});
    radix2_.forward(work);
    std::ranges::transform(work, filter_, work.begin(), std::multiplies{});
    // A second forward transform is the inverse, backwards.
    radix2_.forward(work);
    for (std::size_t index = 0; index < line.size(); ++index)
      line[index] = work[(padded_ - index) % padded_] * chirp_[index] / static_cast<long double>(padded_);
  }

 private:
  std::size_t padded_;
  Radix2 radix2_;
  Line chirp_;
  Line filter_;
};

std::int64_t product(std::span<const std::int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
}

/// NumPy's transform of one axis.
ComplexTensor along_axis(const ComplexTensor& input, int axis, std::int64_t length, bool real,
                         const FftOptions& options) {
  const std::int64_t half = length / 2 + 1;
  const std::int64_t inner = product(std::span(input.shape).subspan(axis + 1));
  const std::int64_t lines = product(std::span(input.shape).first(axis)) * inner;
  const std::int64_t read = std::min(input.shape[axis], real && options.inverse ? half : length);
  long double divisor = options.inverse == (options.norm == Norm::backward) ? length : 1;
  if (options.norm == Norm::ortho) divisor = std::sqrt(static_cast<long double>(length));

  ComplexTensor out{input.shape, {}};
  out.shape[axis] = real && !options.inverse ? half : length;
  out.values.resize(product(out.shape));
  const AnyLength transform(length);
  for (std::int64_t number = 0; number < lines; ++number) {
    const auto position = [&](const Shape& shape, std::int64_t index) {
      return (number / inner * shape[axis] + index) * inner + number % inner;
    };
    Line line(length);
    for (std::int64_t index = 0; index < read; ++index)
      line[index] = input.values[position(input.shape, index)];
    if (real && options.inverse) {
      for (std::int64_t index = half; index < length; ++index) line[index] = std::conj(line[length - index]);
    }
    transform.forward(line);
    if (options.inverse) std::reverse(line.begin() + 1, line.end());
    for (std::int64_t index = 0; index < out.shape[axis]; ++index) {
      if (real && options.inverse) line[index].imag(0);
      out.values[position(out.shape, index)] = line[index] / divisor;
    }
  }
  return out;
}

template <class Real>
void read_complex(const ConstView& view, std::vector<std::complex<double>>& values) {
  const std::byte* first = view.data();
  for (const std::int64_t offset : offsets_of(view.shape(), view.strides())) {
    std::complex<Real> value;
    std::memcpy(&value, first + offset, sizeof value);
    values.emplace_back(value);
  }
}

}  // namespace

ComplexTensor complex_tensor_of(const ConstView& view) {
  ComplexTensor tensor{view.shape(), {}};
  tensor.values.reserve(view.size());
  if (view.type() == ElementType::complex64) {
    read_complex<float>(view, tensor.values);
  } else if (view.type() == ElementType::complex128) {
    read_complex<double>(view, tensor.values);
  } else {
    for (const double value : tensor_of(view).values) tensor.values.emplace_back(value);
  }
  return tensor;
}

ComplexTensor fourier_transform(const ConstView& input, const FftOptions& options) {
  const int rank = static_cast<int>(input.rank());
  std::vector<int> axes = options.axes;
  if (axes.empty()) {
    axes.resize(options.shape.empty() ? rank : options.shape.size());
    std::iota(axes.begin(), axes.end(), -static_cast<int>(axes.size()));
  }
  ComplexTensor tensor = complex_tensor_of(input);
  for (std::size_t done = 0; done < axes.size(); ++done) {
    const std::size_t index = options.inverse ? done : axes.size() - 1 - done;
    const int axis = (axes[index] + rank) % rank;
    const bool real = options.real && index + 1 == axes.size();
    std::int64_t length = input.shape()[axis];
    if (options.shape.empty() && real && options.inverse) length = 2 * (length - 1);
    if (!options.shape.empty() && options.shape[index] != -1) length = options.shape[index];
    tensor = along_axis(tensor, axis, length, real, options);
  }
  return tensor;
}

double relative_error(const ConstView& actual, const ComplexTensor& expected) {
  if (actual.shape() != expected.shape) return INFINITY;
  const ComplexTensor found = complex_tensor_of(actual);
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < found.values.size(); ++index) {
    error += std::norm(found.values[index] - expected.values[index]);
    size += std::norm(expected.values[index]);
  }
  if (!std::isfinite(error)) return INFINITY;
  return error == 0 ? 0 : std::sqrt(error / size);
}

}  // namespace faltung::reference
