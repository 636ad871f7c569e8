// Every kind of transform is the same forward passes, which leave the frequencies in an order that the store
// undoes.
//
// - The inverse is the forward transform read backwards.
// - Real lines of even length are transformed as complex ones of half the length.
// - Of a real line of odd length, a pass makes one real block and pairs of conjugate ones. Only one block of
//   each pair goes on.
// - The inverse of that is a Hartley transform: with G the forward transform of the real line re + im of the
//   spectrum, sample j is re + im of G[j].

#include "transform/float/cpu/bundle_transform.hpp"

#include <algorithm>
#include <bit>

#include "transform/float/cpu/block_layout.hpp"

namespace faltung::floating {
namespace {

template <class T>
BundlePass<T> make_pass(int radix, std::int64_t leg, const Roots& roots, std::int64_t order) {
  BundlePass<T> pass{radix, leg, std::vector<T>(2 * (leg - 1) * (radix - 1)), {}};
  const std::int64_t step = order / (radix * leg);
  T* entry = pass.twiddles.data();
  for (std::int64_t point = 1; point < leg; ++point) {
    for (int k = 1; k < radix; ++k) {
      const std::complex<double> root = roots[point * k * step];
      *entry++ = static_cast<T>(root.real());
      *entry++ = static_cast<T>(root.imag());
    }
  }
  for (int k = 1; radix > largest_unrolled_radix && k <= radix / 2; k += 2) {
    for (int j = 1; j <= radix / 2; ++j) {
      for (const int power : {j * k % radix, j * (k + 1) % radix}) {
        const std::complex<double> root = roots[power * leg * step];
        pass.matrix.push_back(static_cast<T>(root.real()));
        pass.matrix.push_back(static_cast<T>(-root.imag()));
      }
    }
  }
  return pass;
}

/// The slot in which the passes leave each frequency.
template <class T>
std::vector<std::int32_t> digit_reversal(const std::vector<BundlePass<T>>& passes, std::int64_t length) {
  std::vector<std::int32_t> slots(length);
  std::int64_t known = 1;
  for (const BundlePass<T>& pass : passes) {
    for (std::int64_t k = known; k < known * pass.radix; ++k) {
      slots[k] = static_cast<std::int32_t>(slots[k - known] + pass.leg);
    }
    known *= pass.radix;
  }
  return slots;
}

}  // namespace

std::vector<int> bundle_radices(std::int64_t length) {
  std::int64_t rest = length;
  for (const int prime : {2, 3, 5}) {
    while (rest % prime == 0) rest /= prime;
  }
  // The last pass has no twiddles, so the largest radix saves the most there.
  const int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  const bool ends_with_16 = rest == 1 && twos >= 4 && twos % 3 == 1;
  std::vector<int> radices = radices_of(length / (ends_with_16 ? 16 : rest));
  if (ends_with_16) radices.push_back(16);
  for (int prime = 7; prime <= largest_radix && rest > 1; prime += 2) {
    for (; rest % prime == 0; rest /= prime) radices.push_back(prime);
  }
  if (rest > 1) radices.push_back(static_cast<int>(rest));
  return radices;
}

template <class T>
BundleTransform<T>::BundleTransform(const LineProblem& problem) : problem_(problem), code_(bundle_code<T>()) {
  const std::int64_t length = problem.complex_length();
  const Roots roots(length);
  std::int64_t leg = length;
  for (const int radix : bundle_radices(length)) {
    leg /= radix;
    passes_.push_back(make_pass<T>(radix, leg, roots, length));
  }
  if (problem.is_packed()) packing_ = packing_twiddles<T>(problem);
  places_.resize(problem.output_length() * problem.output_parts());
  if (problem.is_real() && !problem.is_packed()) {
    place_odd_real(digit_reversal(passes_, length));
  } else {
    place_complex(digit_reversal(passes_, length));
  }
}

template <class T>
void BundleTransform<T>::place_complex(const std::vector<std::int32_t>& slot_of) {
  const auto length = static_cast<std::int32_t>(slot_of.size());
  for (std::int32_t k = 0; 2 * k < std::ssize(places_); ++k) {
    // The highest frequency of packed samples has a slot of its own.
    const std::int32_t slot = k == length ? k : slot_of[problem_.is_inverse() && k > 0 ? length - k : k];
    places_[2 * k] = 2 * slot;
    places_[2 * k + 1] = 2 * slot + 1;
  }
}

template <class T>
void BundleTransform<T>::place_odd_real(const std::vector<std::int32_t>& slot_of) {
  const std::int64_t length = problem_.length;
  if (problem_.reads_reals()) places_[1] = 1;
  for (std::int64_t k = 1; 2 * k < length; ++k) {
    const std::int64_t computed = is_computed(k) ? k : length - k;
    const std::int32_t slot = slot_of[computed];
    places_[problem_.reads_reals() ? 2 * k : computed] = 2 * slot;
    places_[problem_.reads_reals() ? 2 * k + 1 : length - computed] = 2 * slot + 1;
    if (problem_.writes_reals() || computed != k) amended_slots_.push_back(slot);
  }
}

template <class T>
bool BundleTransform<T>::is_computed(std::int64_t frequency) const {
  for (const BundlePass<T>& pass : passes_) {
    if (const std::int64_t block = frequency % pass.radix; block != 0) return 2 * block < pass.radix;
    frequency /= pass.radix;
  }
  return true;
}

template <class T>
std::int64_t BundleTransform<T>::bytes() const {
  std::size_t reals = packing_.size();
  for (const BundlePass<T>& pass : passes_) reals += pass.twiddles.size() + pass.matrix.size();
  return reals * sizeof(T) + (places_.size() + amended_slots_.size()) * sizeof(std::int32_t);
}

template <class T>
void BundleTransform<T>::run(T* bundle) const {
  if (problem_.is_packed()) {
    run_packed(bundle);
  } else if (problem_.is_real()) {
    run_odd_real(bundle);
  } else {
    descend(0, bundle, 1);
  }
}

template <class T>
void BundleTransform<T>::run_packed(T* bundle) const {
  const std::int64_t half = problem_.complex_length();
  T* const last = bundle + half * 2 * code_.lanes;
  if (problem_.is_inverse()) {
    code_.clear_imaginary(bundle, 1);
    code_.clear_imaginary(last, 1);
    code_.mix_mirrored(bundle, nullptr, half, packing_.data(), 1);
    descend(0, bundle, 1);
  } else {
    descend(0, bundle, 1);
    std::copy_n(bundle, 2 * code_.lanes, last);
    code_.mix_mirrored(bundle, places(), half, packing_.data(), 0.5);
  }
}

template <class T>
void BundleTransform<T>::run_odd_real(T* bundle) const {
  (problem_.is_inverse() ? code_.spread_parts : code_.clear_imaginary)(bundle, problem_.length);
  for (std::size_t index = 0; index < passes_.size(); ++index) {
    const BundlePass<T>& pass = passes_[index];
    code_.pass(pass, bundle, 1);
    descend(index + 1, bundle + pass.leg * 2 * code_.lanes, pass.radix / 2);
  }
  (problem_.is_inverse() ? code_.mix_parts : code_.conjugate)(bundle, amended_slots_);
}

/// Depth first until the blocks fit the first-level cache.
template <class T>
void BundleTransform<T>::descend(std::size_t first_pass, T* data, std::int64_t blocks) const {
  constexpr std::int64_t cached_reals = 16 * 1024 / sizeof(T);
  if (first_pass == passes_.size()) return;
  const BundlePass<T>& pass = passes_[first_pass];
  const std::int64_t block_size = pass.radix * pass.leg * 2 * code_.lanes;
  const std::int64_t group = blocks * block_size <= cached_reals ? blocks : 1;
  for (std::int64_t block = 0; block < blocks; block += group, data += block_size) {
    code_.pass(pass, data, group);
    descend(first_pass + 1, data, group * pass.radix);
  }
}

template class BundleTransform<float>;
template class BundleTransform<double>;

}  // namespace faltung::floating
