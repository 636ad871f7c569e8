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
  if (kernel.size() > most_taps) reject("the kernel ({}) has more taps than the limit of 2^28", shape);
  if (is_complex(kernel.type())) {
    fail(ErrorKind::unsupported, "convolution takes a real kernel, not {}", name_of(kernel.type()));
  }
}

/// A sum that is only the rounding of its terms, like 0.1 + 0.2 - 0.3, counts as zero.
long double nonzero_sum(const std::vector<double>& taps, ElementType given_as) {
  long double sum = 0;
  long double magnitude = 0;
  for (const double tap : taps) {
    sum += tap;
    magnitude += std::abs(tap);
  }
  const double rounding = given_as == ElementType::float16   ? 0x1p-11
                          : given_as == ElementType::float32 ? 0x1p-24
                                                             : 0x1p-52;
  if (std::abs(sum) <= rounding * magnitude) reject("the kernel sums to zero, so it cannot be normalised");
  return sum;
}

}  // namespace

std::vector<double> read_taps(const ConstView& kernel, const ConvolutionOptions& options,
                              ElementType sum_type) {
  check_shape(kernel);
  std::vector<double> taps(kernel.size());
  const View destination(taps.data(), kernel.shape());
  if (kernel.memory() == Memory::host) {
    convert_on_host(kernel, destination);
  } else {
    convert_on_host(copy_to(kernel), destination);
  }
  for (const double tap : taps) {
    if (!std::isfinite(tap)) reject("the kernel holds {}; every tap must be finite", tap);
  }
  // The sum of finite taps may pass the range of a double.
  const long double divisor = options.normalize ? nonzero_sum(taps, kernel.type()) : 1;
  for (double& tap : taps) {
    tap = static_cast<double>(tap / divisor);
    if (sum_type == ElementType::float32 && std::abs(tap) > std::numeric_limits<float>::max()) {
      reject("the kernel holds {}, which is not finite in float32; ask for a float64 result", tap);
    }
  }
  return taps;
}

}  // namespace faltung
