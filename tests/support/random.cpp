#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "reference/tensor.hpp"

namespace faltung::test {
namespace {

/// In [low, high). The standard distributions differ between libraries.
double uniform(std::mt19937_64& engine, double low, double high) {
  return low + (high - low) * std::ldexp(static_cast<double>(engine() >> 11), -53);
}

template <class Real>
void fill_complex(const Array& array, std::mt19937_64& engine) {
  std::generate_n(array.data<std::complex<Real>>(), array.size(), [&] {
    return std::complex<Real>{static_cast<Real>(uniform(engine, -1, 1)),
                              static_cast<Real>(uniform(engine, -1, 1))};
  });
}

Array random_reals(ElementType type, const Shape& shape, std::int64_t count, std::mt19937_64& engine) {
  const bool is_integer = reference::nearest_value(0.5, type) == 0;
  const double low = is_integer ? std::max(reference::nearest_value(-INFINITY, type), -0x1p31) - 0.5 : -1;
  const double high = is_integer ? std::min(reference::nearest_value(INFINITY, type), low + 0x1p32) + 0.5 : 1;
  reference::Tensor tensor{shape, std::vector<double>(count)};
  for (double& value : tensor.values) value = uniform(engine, low, high);
  return reference::array_of(tensor, type);
}

}  // namespace

Array random_array(ElementType type, const Shape& shape, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  Array array(type, shape);
  if (type == ElementType::complex64) {
    fill_complex<float>(array, engine);
  } else if (type == ElementType::complex128) {
    fill_complex<double>(array, engine);
  } else {
    array = random_reals(type, shape, array.size(), engine);
  }
  return array;
}

}  // namespace faltung::test
