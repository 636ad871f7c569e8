#include "convolve/taps.hpp"

#include <cmath>
#include <limits>

#include "convert/host_copy.hpp"
#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace faltung {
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

/// A sum that is only the rounding of its terms, like 0.1 + 0.2 - 0.3, counts as zero.
Sum nonzero_sum(const std::vector<std::complex<double>>& taps, ElementType given_as,
                std::string_view purpose) {
  Sum sum = 0;
  long double magnitude = 0;
  for (const Sum tap : taps) {
    sum += tap;
    magnitude += std::abs(tap.real()) + std::abs(tap.imag());
  }
  const double rounding = given_as == ElementType::float16                 ? 0x1p-11
                          : real_part_of(given_as) == ElementType::float32 ? 0x1p-24
                                                                           : 0x1p-52;
  if (std::abs(sum) <= rounding * magnitude) reject("the kernel sums to zero, so it cannot {}", purpose);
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
  if (options.nan == NanPolicy::interpolate) nonzero_sum(taps, kernel.type(), "interpolate over NaN");
  const Sum scale = options.normalize ? 1.0L / nonzero_sum(taps, kernel.type(), "be normalised") : 1;
  KernelValues values;
  for (const Sum tap : taps) {
    const Sum scaled = options.correlate ? std::conj(tap * scale) : tap * scale;
    values.real.push_back(within_range(scaled.real(), sum_type));
    if (is_complex(kernel.type())) values.imaginary.push_back(within_range(scaled.imag(), sum_type));
  }
  return values;
}

}  // namespace faltung
