#include "memory/known_answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "core/element_traits.hpp"
#include "core/layout.hpp"
#include "memory/device_copy.hpp"
#include "memory/host_copy.hpp"
#include "runtime/verdicts.hpp"

namespace faltung {
namespace {

template <class T>
std::vector<T> values_of(const ConstView& view) {
  std::vector<T> values(view.size());
  convert_on_host(view, View(values.data(), view.shape()));
  return values;
}

template <class T>
[[noreturn]] void fail_at(std::size_t index, const T& found, const T& right) {
  throw WrongAnswer(fmt::format("gives {} for element {}, where {} is right", found, index, right));
}

template <class T>
void require_equal(const ConstView& found, const ConstView& right) {
  const std::vector<T> own = values_of<T>(found);
  const std::vector<T> expected = values_of<T>(right);
  const auto [first, second] = std::ranges::mismatch(own, expected);
  if (first != own.end()) fail_at(first - own.begin(), *first, *second);
}

void require_close(const ConstView& found, const ConstView& right, const Tolerance& tolerance) {
  using Complex = std::complex<double>;
  const std::vector<Complex> own = values_of<Complex>(found);
  const std::vector<Complex> expected = values_of<Complex>(right);
  const auto text_of = [&](Complex value) {
    return is_complex(right.type()) ? fmt::format("{:g}{:+g}i", value.real(), value.imag())
                                    : fmt::format("{}", value.real());
  };
  double largest = 0;
  for (const Complex value : expected) largest = std::fmax(largest, std::abs(value));
  for (std::size_t index = 0; index < own.size(); ++index) {
    const double size = std::abs(expected[index]);
    const bool is_right = std::isnan(size) ? !std::isfinite(std::abs(own[index]))
                                           : std::abs(own[index] - expected[index]) <=
                                                 tolerance.of_itself * size + tolerance.of_largest * largest;
    if (!is_right) fail_at(index, text_of(own[index]), text_of(expected[index]));
  }
}

void test_conversion(const std::string& device, const std::string& /*method*/) {
  const Array source = test_pattern(ElementType::int16, {70, 150}, -30'000, 30'000);
  const auto converted_on = [&](std::string_view id) {
    const Array given = copy_to(source, id);
    const Array out(ElementType::float32, {150, 70}, id);
    enqueue_copy(transposed(given, std::vector{1, 0}), out, {}, {.scale = 0.5, .offset = 3});
    return copy_to(out);
  };
  require_answer(converted_on(device), converted_on("cpu"));
}

}  // namespace

const KernelFamily conversion_family{"convert", test_conversion};

Array test_pattern(ElementType type, const Shape& shape, std::int64_t least, std::int64_t most,
                   unsigned seed) {
  std::mt19937_64 random(seed);
  std::uniform_int_distribution<std::int64_t> uniform(least, most);
  std::vector<std::int64_t> values(element_count(shape));
  std::ranges::generate(values, [&] { return uniform(random); });
  Array pattern(type, shape);
  convert_on_host(ConstView(values.data(), shape), pattern);
  return pattern;
}

void require_answer(const ConstView& found, const ConstView& right, const Tolerance& tolerance) {
  if (found.shape() != right.shape())
    throw WrongAnswer(fmt::format("gives {} values, where {} are right", found.size(), right.size()));
  if (right.type() == ElementType::uint64) return require_equal<std::uint64_t>(found, right);
  if (is_integer(right.type())) return require_equal<std::int64_t>(found, right);
  require_close(found, right, tolerance);
}

}  // namespace faltung
