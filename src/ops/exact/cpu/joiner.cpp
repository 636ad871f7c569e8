#include "ops/exact/cpu/joiner.hpp"

#include <algorithm>

#include "transform/field/cpu/combination.hpp"

namespace faltung::exact::cpu {

using field::Uint128;

namespace {

/// Two sums, each below 2^94, make a limb. Returns what is left over.
template <class Sum>
std::uint64_t carry_through(std::int64_t count, std::uint64_t* limbs, Sum sum_at) {
  std::uint64_t carry = 0;
  for (std::int64_t i = 0; i < count; i += 2, ++limbs) {
    const Uint128 pair = sum_at(i) + (sum_at(i + 1) << 32);
    *limbs = static_cast<std::uint64_t>(pair) + carry;
    carry = static_cast<std::uint64_t>(pair >> 64) + (*limbs < carry ? 1 : 0);
  }
  return carry;
}

}  // namespace

void add_carries(std::span<const Carry> carries, std::uint64_t* limbs) {
  for (Carry carry : carries) {
    for (; carry.value != 0; ++carry.limb)
      carry.value = (limbs[carry.limb] += carry.value) < carry.value ? 1 : 0;
  }
}

Joiner::Joiner(const Problem& problem, std::vector<std::uint64_t> moduli)
    : problem_(problem),
      full_(full_extents(problem)),
      moduli_(std::move(moduli)),
      is_signed_(may_be_negative(problem)) {
  for (std::size_t k = 0; k < moduli_.size(); ++k) {
    const field::Ring ring{moduli_[k]};
    const bool is_long = ring.modulus == field::mersenne_61;
    std::vector<std::uint64_t> weights{1};
    for (const std::uint64_t radix : is_long ? std::span(radices_) : std::span(moduli_).first(k))
      weights.push_back(ring.mul(weights.back(), radix));
    const std::uint64_t inverse = ring.inverse(weights.back());
    for (std::uint64_t& weight : weights) weight = ring.subtract(0, ring.mul(weight, inverse));
    weights.back() = inverse;
    constants_.push_back(is_signed_ ? ring.mul(ring.modulus / 2, inverse) : 0);
    if (is_long) {
      long_factors_ = weights;
    } else {
      factors_.emplace_back();
      for (const std::uint64_t weight : weights)
        factors_.back().push_back(field::Factor::of(weight, ring.modulus));
    }
    if (is_long || k % 2 == 0) radices_.push_back(1);
    radices_.back() *= ring.modulus;
  }
}

std::int64_t Joiner::outputs_before(std::int64_t place) const {
  const Triple point{place / full_[2] / full_[1], place / full_[2] % full_[1], place % full_[2]};
  std::int64_t count = 0;
  bool is_inside = true;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const std::int64_t offset = point[axis] - problem_.start[axis];
    const std::int64_t extent = problem_.output[axis];
    count = count * extent + (is_inside ? std::clamp<std::int64_t>(offset, 0, extent) : 0);
    is_inside = is_inside && offset >= 0 && offset < extent;
  }
  return count;
}

/// The outputs' residues side by side, with those that wrap onto them.
template <class T>
const T* Joiner::gather(const T* line, std::uint64_t modulus, std::int64_t origin, std::int64_t first,
                        std::int64_t count, T* spare) const {
  const auto [depth, height, width] = problem_.output;
  const field::Ring ring{modulus};
  const auto settled = [&](std::uint64_t value) { return value >= modulus ? value - modulus : value; };
  for (std::int64_t done = 0, run = 0; done < count; done += run) {
    const std::int64_t row = (first + done) / width;
    const std::int64_t x = (first + done) % width;
    const std::int64_t y = row % height + problem_.start[1];
    const std::int64_t z = row / height + problem_.start[0];
    const T* const own = line + ((z * full_[1] + y) * full_[2] + x + problem_.start[2] - origin);
    run = std::min(count - done, width - x);
    if (run == count && problem_.wrap == Wrap::none) return own;
    T* const to = spare + done;
    std::transform(own, own + run, to, settled);
    for (int corner = 1; corner < 8 && problem_.wrap != Wrap::none; ++corner) {
      const int dz = corner / 4;
      const int dy = corner / 2 % 2;
      const int dx = corner % 2;
      if (z + dz * depth >= full_[0] || y + dy * height >= full_[1]) continue;
      const std::int64_t shift = (dz * depth * full_[1] + dy * height) * full_[2] + dx * width;
      const bool is_negated = problem_.wrap == Wrap::negacyclic && (dz + dy + dx) % 2 == 1;
      for (std::int64_t i = 0, end = std::min(run, width - x - dx); i < end; ++i) {
        const std::uint64_t term = settled(own[shift + i]);
        to[i] = static_cast<T>(settled(to[i] + (is_negated ? ring.modulus - term : term)));
      }
    }
  }
  return spare;
}

void Joiner::find_digits(const Lines& lines, std::int64_t origin, std::int64_t first, std::int64_t count,
                         Digits& digits) const {
  std::array<std::array<std::uint32_t, tile_length>, most_moduli> small;
  std::array<const std::uint32_t*, most_moduli> known{};
  for (std::size_t k = 0; k < factors_.size(); ++k) {
    std::uint32_t* const own = small[k].data();
    known[k] = gather(static_cast<const std::uint32_t*>(lines[k]), moduli_[k], origin, first, count, own);
    field::combine(moduli_[k], constants_[k], factors_[k], known.data(), count, own);
    known[k] = own;
    if (k % 2 == 1) {
      field::pair_up(known[k - 1], own, moduli_[k - 1], count, digits[k / 2].data());
    } else if (k + 1 == factors_.size()) {
      field::pair_up(own, own, 0, count, digits[k / 2].data());
    }
  }
  if (long_factors_.empty()) return;
  const std::size_t top = radices_.size() - 1;
  const std::uint64_t* const residues = gather(static_cast<const std::uint64_t*>(lines.back()),
                                               field::mersenne_61, origin, first, count, digits[top].data());
  for (std::int64_t i = 0; i < count; ++i) {
    Uint128 sum = Uint128{residues[i]} * long_factors_[top] + constants_.back();
    for (std::size_t j = 0; j < top; ++j) sum += Uint128{digits[j][i]} * long_factors_[j];
    digits[top][i] = field::mersenne_residue<61>((sum & field::mersenne_61) + (sum >> 61));
  }
}

bool Joiner::write_integers(const Digits& digits, std::int64_t count, std::int64_t* out) const {
  __extension__ using Int128 = __int128;
  std::fill_n(out, count, 0);
  bool fits = true;
  // With balanced digits, no step of Horner's rule makes a magnitude smaller.
  for (std::size_t j = radices_.size(); j-- > 0;) {
    const auto radix = static_cast<std::int64_t>(radices_[j]);
    const std::int64_t middle = is_signed_ ? radix / 2 : 0;
    for (std::int64_t i = 0; i < count; ++i) {
      const Int128 sum = Int128{out[i]} * radix + (static_cast<std::int64_t>(digits[j][i]) - middle);
      out[i] = static_cast<std::int64_t>(sum);
      fits &= out[i] == sum;
    }
  }
  return fits;
}

void Joiner::write_residues(const Digits& digits, std::int64_t count, std::uint64_t* out) const {
  const field::Ring ring{problem_.modulus};
  if (moduli_.size() == 1 && moduli_[0] <= ring.modulus && !is_signed_) {
    std::copy_n(digits[0].begin(), count, out);
    return;
  }
  std::uint64_t middle = 0;
  for (std::size_t j = radices_.size(); j-- > 0 && is_signed_;)
    middle = ring.add(ring.mul(middle, radices_[j]), radices_[j] / 2 % ring.modulus);
  std::fill_n(out, count, ring.subtract(0, middle));
  std::uint64_t weight = 1;
  for (std::size_t j = 0; j < radices_.size(); weight = ring.mul(weight, radices_[j++])) {
    if (ring.modulus >> 63 != 0) {
      for (std::int64_t i = 0; i < count; ++i) out[i] = ring.add(out[i], ring.mul(digits[j][i], weight));
      continue;
    }
    const auto quotient = static_cast<std::uint64_t>((Uint128{weight} << 64) / ring.modulus);
    const auto settled = [&](std::uint64_t value) { return std::min(value, value - ring.modulus); };
    for (std::int64_t i = 0; i < count; ++i) {
      const auto estimate = static_cast<std::uint64_t>(Uint128{digits[j][i]} * quotient >> 64);
      out[i] = settled(out[i] + settled(digits[j][i] * weight - estimate * ring.modulus));
    }
  }
}

std::uint64_t Joiner::write_limbs(const Digits& digits, std::int64_t count, std::uint64_t* out) const {
  const std::size_t top = radices_.size() - 1;
  if (top == 1) {
    return carry_through(count, out, [&digits, radix = radices_[0]](std::int64_t i) {
      return Uint128{digits[1][i]} * radix + digits[0][i];
    });
  }
  return carry_through(count, out, [&](std::int64_t i) {
    Uint128 sum = digits[top][i];
    for (std::size_t j = top; j-- > 0;) sum = sum * radices_[j] + digits[j][i];
    return sum;
  });
}

bool Joiner::join(const Lines& lines, std::int64_t origin, std::int64_t first, std::int64_t count, void* out,
                  std::vector<Carry>& carries) const {
  Digits digits;
  find_digits(lines, origin, first, count, digits);
  if (problem_.result == Result::integers)
    return write_integers(digits, count, static_cast<std::int64_t*>(out) + first);
  if (problem_.result == Result::residues) {
    write_residues(digits, count, static_cast<std::uint64_t*>(out) + first);
    return true;
  }
  // A product's last limb has one sum only.
  for (auto& line : digits) line[count] = 0;
  carries.push_back(
      {(first + count + 1) / 2, write_limbs(digits, count, static_cast<std::uint64_t*>(out) + first / 2)});
  return true;
}

}  // namespace faltung::exact::cpu
