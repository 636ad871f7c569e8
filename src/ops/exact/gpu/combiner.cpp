#include "ops/exact/gpu/combiner.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "ops/exact/gpu/transforms.hpp"

namespace faltung::exact::gpu {
namespace {

// As in the kernel.
constexpr int own_residues = 3;
constexpr std::int64_t own_at_once = 4;

}  // namespace

bool needs_no_combining(const Problem& problem, std::span<const std::uint64_t> moduli) {
  return moduli.size() == 1 && moduli.front() == problem.modulus && problem.modulus <= field::mersenne_31 &&
         problem.wrap == Wrap::none && full_length(problem) == full_extents(problem).back();
}

Combiner::Combiner(const Problem& problem, std::int64_t line_length, std::span<const std::uint64_t> moduli,
                   const Accelerator& device)
    : device_(device),
      threads_(plain_threads(device)),
      may_overflow_(problem.result == Result::integers && bound_bits(problem) > 63) {
  if (!is_determined_by(moduli, problem))
    fail(ErrorKind::unsupported, "the moduli do not cover sums of {} bits", bound_bits(problem));
  plan_.has_wide = moduli.front() == field::mersenne_61 ? 1 : 0;
  plan_.wrap = static_cast<std::uint32_t>(problem.wrap);
  std::ranges::copy(problem.start, plan_.start.begin());
  std::ranges::copy(problem.output, plan_.output.begin());
  std::ranges::copy(full_extents(problem), plan_.full.begin());
  plan_.count = problem.result == Result::limbs ? (full_length(problem) + 1) / 2 : volume(problem.output);
  plan_.line_length = line_length;
  set_weights(moduli.subspan(plan_.has_wide));
  set_range(problem, moduli);

  const bool only_widens = needs_no_combining(problem, moduli);
  const bool makes_limbs = problem.result == Result::limbs;
  const auto if_gpu = [&](std::int64_t value) { return device.info.is_gpu ? value : -1; };
  combine_ = device.make_kernel(
      {.entry = "exact/combine",
       .threads = threads_,
       .shared_bytes = makes_limbs ? 12 * threads_ : 8,
       .resident_groups = 4,
       .integers = {{"RESULT", only_widens ? own_residues : static_cast<int>(problem.result)},
                    {"MODULI", if_gpu(plan_.moduli)},
                    {"HAS_WIDE", if_gpu(plan_.has_wide)}},
       .may_start_early = true});
  groups_ = ceil_div(plan_.count, makes_limbs ? threads_ - 1 : threads_ * (only_widens ? own_at_once : 1));
  flags_ = device.allocate(makes_limbs ? groups_ : 4);
  if (makes_limbs)
    carry_ = device.make_kernel(
        {.entry = "exact/carry", .threads = threads_, .shared_bytes = 8 * threads_, .may_start_early = true});
}

void Combiner::set_weights(std::span<const std::uint64_t> narrow) {
  plan_.moduli = narrow.size();
  for (std::size_t digit = 0; digit < narrow.size(); ++digit) {
    const field::Ring ring{narrow[digit]};
    std::vector<std::uint64_t> place_values{plan_.has_wide != 0 ? field::mersenne_61 : 1};
    for (const std::uint64_t radix : narrow.first(digit))
      place_values.push_back(ring.mul(place_values.back(), radix));
    const std::uint64_t inverse = ring.inverse(place_values.back());
    place_values.back() = 1;
    plan_.fields.at(digit) = field::field_of(ring.modulus);
    plan_.wide_weights.at(digit) = {field::montgomery_form(ring, inverse),
                                    field::montgomery_form(ring, inverse << 32)};
    std::ranges::transform(place_values, plan_.weights.at(digit).begin(), [&](std::uint64_t value) {
      return field::montgomery_form(ring, ring.mul(value, inverse));
    });
  }
}

void Combiner::set_range(const Problem& problem, std::span<const std::uint64_t> moduli) {
  plan_.is_signed = may_be_negative(problem) ? 1 : 0;
  // Half of the product has half of each modulus as its digits.
  std::uint64_t residue = 0;
  const field::Ring ring{problem.result == Result::residues ? problem.modulus : 2};
  for (auto radix = moduli.rbegin(); plan_.is_signed != 0 && radix != moduli.rend(); ++radix) {
    residue = ring.add(ring.mul(residue, *radix), *radix / 2 % ring.modulus);
    field::Uint128 carry = *radix / 2;
    for (std::uint64_t& word : plan_.raised_by) {
      word = static_cast<std::uint64_t>(carry += field::Uint128{word} * *radix);
      carry >>= 64;
    }
  }
  if (problem.result != Result::residues) return;
  plan_.shift = std::countl_zero(problem.modulus);
  plan_.divisor = problem.modulus << plan_.shift;
  plan_.reciprocal = static_cast<std::uint64_t>(~field::Uint128{0} / plan_.divisor);
  plan_.lowering = ring.subtract(0, residue) << plan_.shift;
  std::uint64_t place = plan_.has_wide != 0 ? field::mersenne_61 % ring.modulus : 1;
  for (std::size_t digit = 0; digit < plan_.moduli; ++digit) {
    plan_.places.at(digit) = place << plan_.shift;
    place = ring.mul(place, plan_.fields.at(digit).modulus);
  }
}

bool Combiner::run(const Buffer& narrow, const Buffer& wide, const Address& out, Stream stream) const {
  static constexpr std::uint32_t zero = 0;
  if (may_overflow_) device_.upload(&zero, flags_.address, sizeof zero, stream);
  combine_->launch(groups_, {narrow, wide, plan_, out, out.offset / 8, flags_}, stream);
  if (carry_) {
    const std::uint32_t run = ceil_div(groups_, threads_ * threads_);
    carry_->launch(ceil_div(groups_, threads_ * run), {out, out.offset / 8, plan_.count, flags_, run},
                   stream);
  }
  if (!may_overflow_) return true;
  std::uint32_t overflows = 0;
  device_.download(flags_.address, &overflows, sizeof overflows, stream);
  device_.synchronize(stream);
  return overflows == 0;
}

}  // namespace faltung::exact::gpu
