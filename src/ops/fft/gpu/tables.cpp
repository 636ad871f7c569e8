#include "ops/fft/gpu/tables.hpp"

#include <algorithm>
#include <complex>

#include "core/arithmetic.hpp"
#include "ops/fft/gpu/line_layout.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/real_values.hpp"
#include "transform/float/cpu/roots.hpp"

namespace faltung::fourier::gpu {
namespace {

using Values = std::vector<std::complex<double>>;

void append_powers(Values& values, const floating::Roots& roots, std::int64_t count, std::int64_t step) {
  for (std::int64_t index = 0; index < count; ++index) values.push_back(roots[index * step]);
}

/// Entry r done + k is the twiddle of point r in the butterflies k, for each stage after the first.
Values stockham_roots(const AxisPass& pass, const Radices& radices) {
  const floating::Roots roots(pass.length);
  std::int64_t done = radices.stages.front();
  Values values(done);
  for (const std::int64_t radix : std::span(radices.stages).subspan(1)) {
    for (std::int64_t point = 1; point < radix; ++point)
      append_powers(values, roots, done, point * pass.length / (done * radix));
    done *= radix;
  }
  return values;
}

Values turns_of(const AxisPass& pass) {
  Values values;
  if (pass.is_folded()) append_powers(values, floating::Roots(2 * pass.count), pass.count, 1);
  if (pass.done > 1) {
    const std::int64_t order = pass.done * pass.length;
    const std::int64_t fine = power_of_two(fine_bits_of(pass));
    const floating::Roots roots(order);
    append_powers(values, roots, fine, 1);
    append_powers(values, roots, ceil_div(order, fine), fine);
  }
  return values;
}

/// exp(-pi i j^2 / count), or its conjugate for an inverse. Since 2 j k = j^2 + k^2 - (k - j)^2, the
/// transform is a convolution with the conjugate chirp between two products with the chirp.
Values chirp_of(std::int64_t count, bool is_inverse) {
  const floating::Roots roots(2 * count);
  Values values(count);
  for (std::int64_t index = 0; index < count; ++index) {
    const std::complex<double> value = roots[index * index % (2 * count)];
    values[index] = is_inverse ? std::conj(value) : value;
  }
  return values;
}

/// Of the conjugate chirp, wrapped around `padded` points, and divided by those.
Values chirp_spectrum(const Values& chirp, std::int64_t padded) {
  Values values(padded);
  for (std::int64_t index = 0; index < std::ssize(chirp); ++index)
    values[index] = values[(padded - index) % padded] = std::conj(chirp[index]);
  const Problem problem{.real_type = ElementType::float64,
                        .shape = {padded},
                        .axes = {0},
                        .scale = 1 / static_cast<double>(padded)};
  const Recipe recipe = cpu::solver<"native">().recipes(problem, cpu_device()).front();
  const View view(values.data(), {padded});
  cpu::solver<"native">().build(problem, recipe.parameters, cpu_device())->run(view, view, {});
  return values;
}

/// The group FFT leaves thread t with the positions from t 2^register_bits, which are frequencies in reverse.
Values in_register_order(const Values& spectrum, std::int64_t register_bits) {
  const std::int64_t length = std::ssize(spectrum);
  Values ordered;
  for (std::int64_t value = 0; value < power_of_two(register_bits); ++value) {
    for (std::int64_t position = value; position < length; position += power_of_two(register_bits))
      ordered.push_back(spectrum[floating::reverse_bits(position, ceil_log2(length))]);
  }
  return ordered;
}

}  // namespace

Tables make_tables(const AxisPass& pass, const Problem& problem, std::int64_t chirp_count,
                   const Accelerator& device) {
  const auto upload = [&](const Values& values) {
    if (values.empty()) return Buffer{};
    return device.make_buffer(
        real_bytes({reinterpret_cast<const double*>(values.data()), 2 * values.size()}, problem.real_type));
  };
  const auto* const group_fft = std::get_if<floating::GroupFft>(&pass.transform);
  Tables tables;
  tables.roots = group_fft != nullptr ? group_fft->make_roots(device)
                                      : upload(stockham_roots(pass, std::get<Radices>(pass.transform)));
  tables.turns = upload(turns_of(pass));
  if (pass.input.weights == Weights::none && pass.output.weights == Weights::none) return tables;

  Values weights = chirp_of(chirp_count, problem.is_inverse());
  if (group_fft != nullptr && pass.is_chirped()) {
    tables.spectrum =
        upload(in_register_order(chirp_spectrum(weights, pass.total), group_fft->register_bits));
  }
  if (pass.output.weights == Weights::chirp_spectrum) {
    // The pass conjugates its points first.
    weights = chirp_spectrum(weights, pass.total);
    for (std::complex<double>& weight : weights) weight = std::conj(weight);
  }
  tables.weights = upload(weights);
  return tables;
}

}  // namespace faltung::fourier::gpu
