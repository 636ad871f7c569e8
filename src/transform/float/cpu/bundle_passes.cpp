#include "transform/float/cpu/bundle_passes.hpp"

#include <cstdint>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/float/cpu/bundle_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/float/cpu/pass_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::floating::HWY_NAMESPACE {
namespace {

template <class T>
constexpr std::int64_t slot_size = 2 * lanes<T>;

template <class T>
HWY_INLINE Complex<T> load_slot(const T* slot) {
  return load(slot, slot + lanes<T>);
}

template <class T>
HWY_INLINE void store_slot(Complex<T> value, T* slot) {
  store(value, slot, slot + lanes<T>);
}

template <class T>
HWY_INLINE Complex<T> broadcast_pair(const T* parts) {
  return {hn::Set(hn::ScalableTag<T>(), parts[0]), hn::Set(hn::ScalableTag<T>(), parts[1])};
}

/// Legs at constant distances leave the registers to the butterfly.
template <class T, int Radix>
void last_pass(T* data, std::int64_t blocks) {
  for (; blocks > 0; --blocks, data += Radix * slot_size<T>) {
    butterfly<Radix, false, Twiddles::none, T>(data, data + lanes<T>, slot_size<T>, nullptr);
  }
}

template <class T, int Radix>
void unrolled_pass(const BundlePass<T>& pass, T* data, std::int64_t blocks) {
  if (pass.leg == 1) return last_pass<T, Radix>(data, blocks);
  const std::int64_t pitch = pass.leg * slot_size<T>;
  const T* const table = pass.twiddles.data();
  for (; blocks > 0; --blocks, data += (Radix - 1) * pitch) {
    const T* const end = data + pitch;
    butterfly<Radix, false, Twiddles::none>(data, data + lanes<T>, pitch, table);
    data += slot_size<T>;
    for (const T* twiddles = table; data != end; data += slot_size<T>, twiddles += 2 * (Radix - 1)) {
      butterfly<Radix, false, Twiddles::scalars>(data, data + lanes<T>, pitch, twiddles);
    }
  }
}

/// As `dft` of an odd order, with loops. Two pairs of outputs at a time hide the latency of their sums.
template <class T>
HWY_INLINE void looped_butterfly(int radix, const T* matrix, T* data, std::int64_t pitch) {
  const int half = radix / 2;
  const Complex<T> first = load_slot(data);
  Complex<T> mirrored[largest_radix / 2][2];
  Complex<T> total = first;
  for (int j = 1; j <= half; ++j) {
    const Complex<T> low = load_slot(data + j * pitch);
    const Complex<T> high = load_slot(data + (radix - j) * pitch);
    mirrored[j - 1][0] = add(low, high);
    mirrored[j - 1][1] = sub(low, high);
    total = add(total, mirrored[j - 1][0]);
  }
  store_slot(total, data);
  const Complex<T> zero{broadcast<T>(0), broadcast<T>(0)};
  for (int k = 1; k <= half; k += 2) {
    Complex<T> sums[] = {first, zero, first, zero};
    for (int j = 0; j < half; ++j, matrix += 4) {
      FALTUNG_UNROLL for (int sum = 0; sum < 4; ++sum) {
        sums[sum] = add_scaled(sums[sum], matrix[sum], mirrored[j][sum % 2]);
      }
    }
    FALTUNG_UNROLL for (int pair = 0; pair < 2; ++pair) {
      Complex<T> low;
      Complex<T> high;
      quarter_turns(sums[2 * pair], sums[2 * pair + 1], low, high);
      store_slot(low, data + (k + pair) * pitch);
      store_slot(high, data + (radix - k - pair) * pitch);
    }
  }
}

template <class T>
void looped_pass(const BundlePass<T>& pass, T* data, std::int64_t blocks) {
  const int radix = pass.radix;
  const std::int64_t pitch = pass.leg * slot_size<T>;
  for (; blocks > 0; --blocks, data += radix * pitch) {
    const T* twiddle = pass.twiddles.data();
    for (std::int64_t at = 0; at != pitch; at += slot_size<T>) {
      looped_butterfly(radix, pass.matrix.data(), data + at, pitch);
      for (int leg = 1; leg < radix && at != 0; ++leg, twiddle += 2) {
        T* const slot = data + at + leg * pitch;
        store_slot(mul(load_slot(slot), broadcast_pair(twiddle)), slot);
      }
    }
  }
}

template <class T, int... Radix>
void run_pass(const BundlePass<T>& pass, T* data, std::int64_t blocks) {
  const bool is_unrolled =
      ((pass.radix == Radix && (unrolled_pass<T, Radix>(pass, data, blocks), true)) || ...);
  if (!is_unrolled) looped_pass(pass, data, blocks);
}

template <class T>
HWY_INLINE T* slot_of(T* bundle, const std::int32_t* places, std::int64_t index) {
  return bundle + (places == nullptr ? 2 * index : places[2 * index]) * lanes<T>;
}

template <class T>
void mix_mirrored(T* bundle, const std::int32_t* places, std::int64_t last, const T* twiddles, T weight) {
  const Vector<T> factor = broadcast<T>(weight);
  for (std::int64_t k = 0; 2 * k <= last; ++k) {
    T* const low = slot_of(bundle, places, k);
    T* const high = slot_of(bundle, places, last - k);
    const Complex<T> a = load_slot(low);
    const Complex<T> b = load_slot(high);
    const Complex<T> even{hn::Add(a.re, b.re), hn::Sub(a.im, b.im)};
    const Complex<T> odd = mul({hn::Sub(a.re, b.re), hn::Add(a.im, b.im)}, broadcast_pair(twiddles + 2 * k));
    store_slot({hn::MulSub(factor, even.re, odd.re), hn::NegMulAdd(factor, even.im, odd.im)}, high);
    store_slot({hn::MulAdd(factor, even.re, odd.re), hn::MulAdd(factor, even.im, odd.im)}, low);
  }
}

template <class T>
void clear_imaginary(T* bundle, std::int64_t count) {
  for (std::int64_t k = 0; k < count; ++k) {
    hn::Store(broadcast<T>(0), hn::ScalableTag<T>(), bundle + k * slot_size<T> + lanes<T>);
  }
}

template <class T>
void conjugate(T* bundle, std::span<const std::int32_t> slots) {
  for (const std::int64_t slot : slots) {
    T* const part = bundle + slot * slot_size<T> + lanes<T>;
    hn::Store(hn::Neg(load(part)), hn::ScalableTag<T>(), part);
  }
}

template <class T>
void spread_parts(T* bundle, std::int64_t length) {
  clear_imaginary(bundle, 1);
  for (std::int64_t k = 1; 2 * k < length; ++k) {
    const Complex<T> value = load_slot(bundle + k * slot_size<T>);
    store_slot({hn::Add(value.re, value.im), broadcast<T>(0)}, bundle + k * slot_size<T>);
    store_slot({hn::Sub(value.re, value.im), broadcast<T>(0)}, bundle + (length - k) * slot_size<T>);
  }
}

template <class T>
void mix_parts(T* bundle, std::span<const std::int32_t> slots) {
  for (const std::int64_t slot : slots) {
    const Complex<T> value = load_slot(bundle + slot * slot_size<T>);
    store_slot({hn::Add(value.re, value.im), hn::Sub(value.re, value.im)}, bundle + slot * slot_size<T>);
  }
}

template <class T>
void rotate(T* bundle, const std::int32_t* places, const Rotation<T>& rotation, std::int64_t first_line) {
  const T* const table = rotation.across_lanes.data();
  const std::int64_t count = rotation.count;
  const double sign = rotation.sign;
  for (std::int64_t k = 1; k < count; ++k) {
    const std::complex<double> root = rotation.roots[first_line * k];
    const Complex<T> shared{broadcast<T>(root.real()), broadcast<T>(sign * root.imag())};
    T* const slot = slot_of(bundle, places, k);
    store_slot(mul(load_slot(slot), mul(shared, load_slot(table + k * slot_size<T>))), slot);
  }
}

template <class T>
BundleCode<T> code() {
  return {.lanes = lanes<T>,
          .pass = run_pass<T, 2, 3, 4, 5, 6, 7, 8, 11, 13, 16>,
          .mix_mirrored = mix_mirrored<T>,
          .clear_imaginary = clear_imaginary<T>,
          .conjugate = conjugate<T>,
          .spread_parts = spread_parts<T>,
          .mix_parts = mix_parts<T>,
          .rotate = rotate<T>};
}

}  // namespace

BundleCode<float> float_bundle_code() { return code<float>(); }
BundleCode<double> double_bundle_code() { return code<double>(); }

}  // namespace faltung::floating::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::floating {

HWY_EXPORT(float_bundle_code);
HWY_EXPORT(double_bundle_code);

template <>
BundleCode<float> bundle_code() {
  return HWY_DYNAMIC_DISPATCH(float_bundle_code)();
}

template <>
BundleCode<double> bundle_code() {
  return HWY_DYNAMIC_DISPATCH(double_bundle_code)();
}

}  // namespace faltung::floating
#endif
