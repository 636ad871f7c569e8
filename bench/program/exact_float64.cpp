#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>

#include "faltung/fft.hpp"
#include "program/exact_jobs.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

using Complex = std::complex<double>;
using Pair = std::array<Array, 2>;

constexpr std::int64_t base = 1 << 15;

/// A term's residue nearest to zero is its real part plus `base` times its imaginary part.
Array split(const Array& terms, std::int64_t modulus, std::int64_t length) {
  Array halves(ElementType::complex128, {length});
  Complex* const values = halves.data<Complex>();
  std::fill_n(values, length, Complex());
  std::transform(terms.data<std::uint32_t>(), terms.data<std::uint32_t>() + terms.size(), values,
                 [&](std::int64_t term) {
                   const auto centred = static_cast<double>(2 * term < modulus ? term : term - modulus);
                   const double high = std::round(centred / base);
                   return Complex(centred - high * base, high);
                 });
  return halves;
}

/// The first spectrum times that of the second operand's low halves, and times that of its high halves.
Pair products_of(const Pair& spectra, const std::string& device) {
  const Pair host{copy_to(spectra[0]), copy_to(spectra[1])};
  const std::int64_t length = host[0].size();
  const Array high(ElementType::complex128, {length});
  Complex* const first = host[0].data<Complex>();
  Complex* const highs = high.data<Complex>();
  const Complex* const second = host[1].data<Complex>();
  for (std::int64_t k = 0; k < length; ++k) {
    const Complex mirrored = std::conj(second[(length - k) & (length - 1)]);
    highs[k] = first[k] * (second[k] - mirrored) * Complex(0, -0.5);
    first[k] *= 0.5 * (second[k] + mirrored);
  }
  return {copy_to(host[0], device), copy_to(high, device)};
}

Array joined(const Pair& sums, std::int64_t modulus, std::int64_t count) {
  const Pair host{copy_to(sums[0]), copy_to(sums[1])};
  const Complex* const low = host[0].data<Complex>();
  const Complex* const high = host[1].data<Complex>();
  Array product(ElementType::uint64, {count});
  auto* const terms = product.data<std::uint64_t>();
  for (std::int64_t i = 0; i < count; ++i) {
    std::int64_t term = 0;
    for (const double digit : {high[i].imag(), high[i].real() + low[i].imag(), low[i].real()})
      term = (term * base + std::llround(digit) % modulus) % modulus;
    terms[i] = term < 0 ? term + modulus : term;
  }
  return product;
}

}  // namespace

ExactFigures time_float64_fft(const ExactJob& job, const std::string& device, Effort effort,
                              double budget_ms) {
  const auto modulus = static_cast<std::int64_t>(job.modulus);
  const std::int64_t count = 2 * job.size - 1;
  const auto length = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
  const Pair halves{copy_to(split(job.a, modulus, length), device),
                    copy_to(split(job.b, modulus, length), device)};
  FftPlan forward(halves[0], {.device = device, .effort = effort});
  FftPlan inverse(halves[0], {.inverse = true, .device = device, .effort = effort});
  const Pair spectra{forward.run(halves[0]), forward.run(halves[1])};
  const Pair products = products_of(spectra, device);
  // The sums take the place of the spectra, as they would in a product.
  const auto transforms = [&] {
    for (const int side : {0, 1}) forward.run(halves[side], spectra[side]);
    for (const int side : {0, 1}) inverse.run(products[side], spectra[side]);
  };
  const double ms = time_work(transforms, device, budget_ms).run_ms;
  return {ms, job.has_product(joined(spectra, modulus, count)), forward.scratch_bytes(),
          "4 complex128 transforms of " + std::to_string(length) + " points alone: " + forward.summary()};
}

}  // namespace faltung::bench
