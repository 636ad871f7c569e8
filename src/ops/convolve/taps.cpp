#include "ops/convolve/taps.hpp"

#include <cmath>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "memory/host_copy.hpp"

namespace faltung::convolution {
namespace {

constexpr std::int64_t most_taps = power_of_two(28);

void check_shape(const ConstView& kernel) {
  const std::string shape = to_string(kernel.shape());
  if (kernel.rank() < 1 || kernel.rank() > 3)
    reject("the kernel ({}) has {} axes; expected 1 to 3", shape, kernel.rank());
  if (kernel.size() == 0) reject("the kernel ({}) is empty", shape);
  require_few_enough_taps(kernel.shape());
}

/// Long, because the sum of finite taps may pass the range of a double.
using Sum = std::complex<long double>;

/// Dividing by a sum that has nearly cancelled, as a wavelet's has, gives a scale that means nothing.
Sum sum_to_divide_by(const std::vector<std::complex<double>>& taps, std::string_view purpose) {
  constexpr long double least_percent = 1;
  Sum sum = 0;
  long double norm = 0;
  for (const Sum tap : taps) {
    sum += tap;
    norm += tap.imag() == 0 ? std::abs(tap.real()) : std::abs(tap);
  }
  if (norm == 0 || 100 * std::abs(sum) < least_percent * norm) {
    reject("the kernel sums to zero, or to under 1% of the sum of its magnitudes, so it cannot {}", purpose);
  }
  return sum;
}

double within_range(long double tap, ElementType sum_type) {
  if (sum_type == ElementType::float32 && std::abs(tap) > std::numeric_limits<float>::max()) {
    reject("the kernel holds {}, which is not finite in float32; ask for a float64 result",
           static_cast<double>(tap));
  }
  return static_cast<double>(tap);
}

}  // namespace

void require_few_enough_taps(const Shape& kernel) {
  if (element_count(kernel) > most_taps)
    reject("the kernel ({}) has more taps than the limit of 2^28", to_string(kernel));
}

KernelValues read_taps(const ConstView& kernel, const ConvolutionOptions& options, ElementType sum_type) {
  check_shape(kernel);
  std::vector<std::complex<double>> taps(kernel.size());
  const View destination(taps.data(), kernel.shape());
  if (kernel.memory() == Memory::host) {
    convert_on_host(kernel, destination);
  } else {
    convert_on_host(copy_to(kernel), destination);
  }
  for (const auto& tap : taps) {
    for (const double part : {tap.real(), tap.imag()}) {
      if (!std::isfinite(part)) reject("the kernel holds {}; every tap must be finite", part);
    }
  }
  if (options.nan != NanPolicy::propagate) sum_to_divide_by(taps, "interpolate over NaN");
  const Sum scale = options.normalize ? 1.0L / sum_to_divide_by(taps, "be normalised") : 1;
  KernelValues values;
  for (const Sum tap : taps) {
    const Sum scaled = options.correlate ? std::conj(tap * scale) : tap * scale;
    values.real.push_back(within_range(scaled.real(), sum_type));
    if (is_complex(kernel.type())) values.imaginary.push_back(within_range(scaled.imag(), sum_type));
  }
  return values;
}

}  // namespace faltung::convolution
