#include "program/exact_jobs.hpp"

#include <algorithm>
#include <span>

#include "core/arithmetic.hpp"
#include "faltung/exact.hpp"
#include "faltung/multiply.hpp"
#include "program/data.hpp"
#include "program/timing.hpp"
#include "transform/field/modular.hpp"

namespace faltung::bench {
namespace {

/// The largest prime below 2^50. A block's sum of limbs times its residues fits 128 bits.
constexpr std::uint64_t check_prime = (std::uint64_t{1} << 50) - 27;
constexpr std::size_t block_terms = 4096;

Array random_integer(std::int64_t bits, Random random) {
  Array limbs(ElementType::uint64, {ceil_div(bits, 64)});
  const auto half = [&] { return static_cast<std::uint64_t>(random.below(power_of_two(32))); };
  const std::span values(limbs.data<std::uint64_t>(), limbs.size());
  for (std::uint64_t& limb : values) limb = half() << 32;
  for (std::uint64_t& limb : values) limb |= half();
  values.back() = (values.back() | std::uint64_t{1} << 63) >> (64 * limbs.size() - bits);
  return limbs;
}

Array random_operand(std::int64_t size, std::uint64_t modulus, Random random) {
  if (modulus == 0) return random_integer(size, random);
  Array terms(ElementType::uint32, {size});
  std::generate_n(terms.data<std::uint32_t>(), size, [&] {
    return static_cast<std::uint32_t>(random.below(static_cast<std::int64_t>(modulus)));
  });
  return terms;
}

/// Horner's rule over blocks, which leaves one division for each.
template <class Term>
std::uint64_t value_at(std::uint64_t point, const ConstView& polynomial, const field::Ring& ring) {
  const std::span terms(polynomial.data<Term>(), polynomial.size());
  std::vector<std::uint64_t> powers{1};
  while (powers.size() <= block_terms) powers.push_back(ring.mul(powers.back(), point));
  std::uint64_t value = 0;
  for (std::size_t end = terms.size(); end > 0;) {
    const std::size_t start = (end - 1) / block_terms * block_terms;
    field::Uint128 sum = field::Uint128{value} * powers.back();
    for (std::size_t i = start; i < end; ++i) sum += field::Uint128{terms[i]} * powers[i - start];
    value = static_cast<std::uint64_t>(sum % ring.modulus);
    end = start;
  }
  return value;
}

/// Whether sums on the host are those of the full product, wrapped. A modulus need not have a point at which
/// they could be checked by themselves.
bool has_wrapped_product(const ExactJob& job, ExactMode mode, const Array& sums, const std::string& device) {
  const Array full = convolve_exact(job.a, job.b, {.modulus = job.modulus, .device = device});
  const std::span terms(full.data<std::uint64_t>(), full.size());
  const field::Ring ring{job.modulus};
  std::vector<std::uint64_t> wrapped(terms.begin(), terms.begin() + job.size);
  std::ranges::transform(
      terms.subspan(job.size), wrapped, wrapped.begin(), [&](std::uint64_t upper, std::uint64_t lower) {
        return mode == ExactMode::cyclic ? ring.add(lower, upper) : ring.subtract(lower, upper);
      });
  return job.has_product(full) &&
         std::ranges::equal(wrapped, std::span(sums.data<std::uint64_t>(), sums.size()));
}

}  // namespace

ExactJob::ExactJob(std::int64_t given_size, std::uint64_t given_modulus)
    : size(given_size),
      modulus(given_modulus),
      a(random_operand(size, modulus, Random(1))),
      b(random_operand(size, modulus, Random(2))) {}

bool ExactJob::has_product(const ConstView& product) const {
  const field::Ring ring{modulus == 0 ? check_prime : modulus};
  const std::uint64_t point = modulus == 0 ? ring.power(2, 64) : 314159265;
  const auto value_of = [&](const ConstView& view) {
    return view.type() == ElementType::uint32 ? value_at<std::uint32_t>(point, view, ring)
                                              : value_at<std::uint64_t>(point, view, ring);
  };
  const std::span terms(product.data<std::uint64_t>(), product.size());
  return (modulus == 0 || std::ranges::max(terms) < modulus) &&
         ring.mul(value_of(a), value_of(b)) == value_of(product);
}

ExactFigures time_exact(const ExactJob& job, ExactMode mode, const std::string& method,
                        const std::string& device, Effort effort, double budget_ms) {
  const Array a = copy_to(job.a, device);
  const Array b = copy_to(job.b, device);
  const bool wraps = mode != ExactMode::full;
  const Array out =
      poisoned(ElementType::uint64, {wraps ? a.size() : 2 * a.size() - (job.modulus == 0 ? 0 : 1)}, device);
  const auto figures_of = [&](const auto& plan, const Work& work) {
    const double ms = time_work(work, device, budget_ms).run_ms;
    const bool is_right =
        wraps ? has_wrapped_product(job, mode, copy_to(out), device) : job.has_product(copy_to(out));
    return ExactFigures{ms, is_right, plan.scratch_bytes(), plan.summary()};
  };
  if (job.modulus == 0) {
    MultiplyPlan plan(a, b, {.method = method, .device = device, .effort = effort});
    return figures_of(plan, [&] { plan.run(a, b, out); });
  }
  ExactPlan plan(
      a, b, {.mode = mode, .modulus = job.modulus, .method = method, .device = device, .effort = effort});
  return figures_of(plan, [&] {
    plan.replace(b);
    plan.run(a, out);
  });
}

}  // namespace faltung::bench
