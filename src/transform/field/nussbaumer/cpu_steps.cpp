// In the outer transform a vector holds neighbouring terms. The products below it are independent, so there a
// vector holds one term of several, and every rotation moves whole vectors. Both go depth first, which keeps
// each block in the smallest cache that holds it.

#include "transform/field/nussbaumer/cpu_steps.hpp"

#include <algorithm>

#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/field/nussbaumer/cpu_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/field/nussbaumer/cpu_short_products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::nussbaumer::HWY_NAMESPACE {
namespace {

/// u + w v and u - w v for the halves u and v of a block, where w rotates by `shift` words of `words`. Going
/// downwards, only what wraps around has to be set aside.
void butterflies(const Polynomials& block, std::int64_t words, std::int64_t shift, OddModulus odd,
                 std::uint32_t* scratch) {
  const Vector modulus = hn::Set(Words(), odd.value);
  const std::int64_t wrapped = (shift + lanes - 1) & -lanes;
  const std::int64_t pitch = block.pitch;
  std::uint32_t* const middle = block[block.count / 2];
  for (std::uint32_t *u = block.first, *v = middle; u != middle; u += pitch, v += pitch) {
    for (std::int64_t i = 0; i < wrapped; i += lanes)
      store(hn::Sub(modulus, load(v + words - wrapped + i)), scratch + i);
    store(load(v), scratch + wrapped);
    const auto join = [&](std::int64_t i, const std::uint32_t* source) HWY_ATTR {
      const Vector own = load(u + i);
      const Vector other = load(source);
      store(sum(own, other, modulus), u + i);
      store(difference(own, other, modulus), v + i);
    };
    for (std::int64_t i = words - lanes; i >= wrapped; i -= lanes) join(i, v + i - shift);
    for (std::int64_t i = 0; i < wrapped; i += lanes) join(i, scratch + wrapped - shift + i);
  }
}

/// u + v and (u - v) / w.
void inverse_butterflies(const Polynomials& block, std::int64_t words, std::int64_t shift, OddModulus odd,
                         std::uint32_t* scratch) {
  const Vector modulus = hn::Set(Words(), odd.value);
  const std::int64_t wrapped = (shift + lanes - 1) & -lanes;
  const std::int64_t pitch = block.pitch;
  std::uint32_t* const middle = block[block.count / 2];
  for (std::uint32_t *u = block.first, *v = middle; u != middle; u += pitch, v += pitch) {
    store(difference(load(u + words - lanes), load(v + words - lanes), modulus), scratch);
    for (std::int64_t i = 0; i < wrapped; i += lanes)
      store(difference(load(v + i), load(u + i), modulus), scratch + lanes + i);
    const auto join = [&](std::int64_t i, Vector rotated) HWY_ATTR {
      store(sum(load(u + i), load(v + i), modulus), u + i);
      store(rotated, v + i);
    };
    std::int64_t i = 0;
    for (; i < words - wrapped; i += lanes)
      join(i, difference(load(u + i + shift), load(v + i + shift), modulus));
    for (; i < words; i += lanes) join(i, load(scratch + (lanes + i + shift - words)));
  }
}

Polynomials half(const Polynomials& block, int which) {
  return block.slice(which * (block.count >> 1), block.count >> 1);
}

std::int64_t root_of_half(const Polynomials& block, std::int64_t root, int which) {
  return (root + which * block.ring) >> 1;
}

void forward_block(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch) {
  if (block.count == 1) return;
  butterflies(block, block.ring, root, modulus, scratch);
  for (const int which : {0, 1})
    forward_block(half(block, which), root_of_half(block, root, which), modulus, scratch);
}

void inverse_block(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch) {
  if (block.count == 1) return;
  for (const int which : {0, 1})
    inverse_block(half(block, which), root_of_half(block, root, which), modulus, scratch);
  inverse_butterflies(block, block.ring, root, modulus, scratch);
}

// From here on a term is a vector.

void negacyclic(std::uint32_t* a, const std::uint32_t* b, int bits, OddModulus odd, std::uint32_t* scratch);

/// Transforms both blocks, multiplies them, and transforms `a` back.
void convolve_blocks(const Polynomials& a, const Polynomials& b, std::int64_t root, OddModulus modulus,
                     std::uint32_t* scratch) {
  if (a.count == 1) return negacyclic(a.first, b.first, ceil_log2(a.ring), modulus, scratch);
  butterflies(a, a.ring * lanes, root * lanes, modulus, scratch);
  butterflies(b, a.ring * lanes, root * lanes, modulus, scratch);
  for (const int which : {0, 1})
    convolve_blocks(half(a, which), half(b, which), root_of_half(a, root, which), modulus, scratch);
  inverse_butterflies(a, a.ring * lanes, root * lanes, modulus, scratch);
}

/// With the first level of the transform, which only copies, since the upper half is zeros.
void deal(const std::uint32_t* line, const Polynomials spectrum) {
  const std::int64_t dealt = spectrum.count / 2;
  for (std::int64_t index = 0; index < dealt; ++index) {
    for (std::int64_t term = 0; term < spectrum.ring; ++term) {
      const Vector value = load(line + (term * dealt + index) * lanes);
      store(value, spectrum[index] + term * lanes);
      store(value, spectrum[dealt + index] + term * lanes);
    }
  }
}

/// With the last level of the inverse. Its upper half stands for x^m = z times the lower.
void collect(const Polynomials spectrum, std::uint32_t* line, OddModulus odd) {
  const Vector modulus = hn::Set(Words(), odd.value);
  const std::int64_t dealt = spectrum.count / 2;
  const std::int64_t last = (spectrum.ring - 1) * lanes;
  for (std::int64_t index = 0; index < dealt; ++index) {
    const std::uint32_t* const u = spectrum[index];
    const std::uint32_t* const v = spectrum[dealt + index];
    Vector upper = difference(load(v + last), load(u + last), modulus);
    for (std::int64_t i = 0; i <= last; i += lanes) {
      const Vector own = load(u + i);
      const Vector other = load(v + i);
      store(sum(sum(own, other, modulus), upper, modulus), line + i * dealt + index * lanes);
      upper = difference(own, other, modulus);
    }
  }
}

/// Replaces `a` with a b 2^gain_bits(bits).
void negacyclic(std::uint32_t* a, const std::uint32_t* b, int bits, OddModulus odd, std::uint32_t* scratch) {
  if (bits == cpu_schoolbook_bits) return schoolbook<2 * run>(a, b, odd);
  const Split split(bits);
  const std::int64_t pitch = pitch_of(split.ring());
  const Polynomials left{scratch, pitch, split.count(), split.ring()};
  const Polynomials right{left[left.count], pitch, split.count(), split.ring()};
  deal(a, left);
  deal(b, right);
  if (left.ring > run) {
    for (const int which : {0, 1})
      convolve_blocks(half(left, which), half(right, which), root_of_half(left, 0, which), odd,
                      right[right.count]);
  } else if (left.count == run) {
    convolve_short_halves<run>(left.first, right.first, odd);
  } else {
    convolve_short_halves<2 * run>(left.first, right.first, odd);
  }
  collect(left, a, odd);
}

int gain_bits(int bits) {
  const Split split(bits);
  return bits <= cpu_schoolbook_bits ? -32 : split.count_bits + gain_bits(split.ring_bits);
}

void interleave(const Polynomials source, std::uint32_t* bundle) {
  for (std::int64_t term = 0; term < source.ring; term += lanes) {
    std::array<Vector, lanes> rows;
    FALTUNG_UNROLL for (std::int64_t i = 0; i < lanes; ++i) rows[i] = load(source[i] + term);
    transpose(rows);
    FALTUNG_UNROLL for (std::int64_t i = 0; i < lanes; ++i) store(rows[i], bundle + (term + i) * lanes);
  }
}

/// Also multiplies by factor / 2^32.
void separate(const std::uint32_t* bundle, std::uint32_t factor, OddModulus odd, const Polynomials target) {
  const Vector modulus = hn::Set(Words(), odd.value);
  const Vector inverse = hn::Set(Words(), odd.inverse);
  const Factor scale = hn::Set(Signed(), static_cast<std::int32_t>(factor));
  for (std::int64_t term = 0; term < target.ring; term += lanes) {
    std::array<Vector, lanes> rows;
    FALTUNG_UNROLL for (std::int64_t i = 0; i < lanes; ++i) {
      const Factor value = hn::BitCast(Signed(), load(bundle + (term + i) * lanes));
      rows[i] = reduced({hn::MulEven(value, scale), hn::MulEven(odd_lanes(value), scale)}, modulus, inverse);
    }
    transpose(rows);
    FALTUNG_UNROLL for (std::int64_t i = 0; i < lanes; ++i) store(rows[i], target[i] + term);
  }
}

void multiply_bundles(const Polynomials& a, const Polynomials& b, int halvings, OddModulus modulus,
                      std::uint32_t* scratch) {
  const int bits = ceil_log2(a.ring);
  const std::uint32_t factor = modulus.two_to_the(32 - gain_bits(bits) - halvings);
  std::uint32_t* const right = scratch + a.ring * lanes;
  for (std::int64_t first = 0; first < a.count; first += lanes) {
    interleave(a.slice(first, lanes), scratch);
    interleave(b.slice(first, lanes), right);
    negacyclic(scratch, right, bits, modulus, right + a.ring * lanes);
    separate(scratch, factor, modulus, a.slice(first, lanes));
  }
}

void add_vectors(const std::uint32_t* a, const std::uint32_t* b, std::int64_t words, OddModulus odd,
                 std::uint32_t* sums) {
  const Vector modulus = hn::Set(Words(), odd.value);
  for (std::int64_t i = 0; i < words; i += lanes)
    hn::StoreU(sum(sum(load(a + i), load(b + i), modulus), hn::Zero(Words()), modulus), Words(), sums + i);
}

std::int64_t vector_words() { return lanes; }

}  // namespace
}  // namespace faltung::field::nussbaumer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::field::nussbaumer {

HWY_EXPORT(forward_block);
HWY_EXPORT(inverse_block);
HWY_EXPORT(multiply_bundles);
HWY_EXPORT(add_vectors);
HWY_EXPORT(vector_words);

std::int64_t scratch_words(std::int64_t ring) {
  // Two bundles, and two padded spectra of twice their terms, which shrink at least fourfold at each depth.
  return 8 * ring * HWY_DYNAMIC_DISPATCH(vector_words)();
}

void forward(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch) {
  HWY_DYNAMIC_DISPATCH(forward_block)(block, root, modulus, scratch);
}

void inverse(const Polynomials& block, std::int64_t root, OddModulus modulus, std::uint32_t* scratch) {
  HWY_DYNAMIC_DISPATCH(inverse_block)(block, root, modulus, scratch);
}

void multiply(const Polynomials& a, const Polynomials& b, int halvings, OddModulus modulus,
              std::uint32_t* scratch) {
  HWY_DYNAMIC_DISPATCH(multiply_bundles)(a, b, halvings, modulus, scratch);
}

void add(const std::uint32_t* a, const std::uint32_t* b, std::int64_t words, OddModulus modulus,
         std::uint32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_vectors)(a, b, words, modulus, sums);
}

double level_seconds() {
  // Measured with eight lanes. Wider vectors gain little, since most levels wait for a cache.
  return 0.11e-9 * std::clamp(48e9 / cpu_device().rates.float32_fmas, 1.0, 6.0);
}

double multiply_seconds(int ring_bits) {
  if (ring_bits <= cpu_schoolbook_bits) return static_cast<double>(power_of_two(ring_bits)) * level_seconds();
  const Split split(ring_bits);
  return 2 * (3 * split.count_bits * level_seconds() + multiply_seconds(split.ring_bits));
}

}  // namespace faltung::field::nussbaumer
#endif
