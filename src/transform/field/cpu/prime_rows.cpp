// The number-theoretic transform: Shoup's products in the butterflies, Montgomery's in the leaves.

#include "runtime/cpu/targets.hpp"
#include "transform/field/cpu/roots.hpp"
#include "transform/field/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/field/cpu/prime_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/field/cpu/tree-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {
namespace {

/// If lazy, values stay below 4p on the way down and 2p on the way up, as in Harvey's butterflies. Else they
/// stay below 2p and p.
template <bool IsLazy, class Lanes = WordLanes>
class PrimeField {
  using Tag = typename Lanes::Tag;
  using Factors = typename Lanes::Factors;

 public:
  using Element = std::uint32_t;
  using Value = typename Lanes::Vector;
  using Wide = PrimeField<IsLazy, WideLanes>;
  using Tables = PrimeRoots;
  static constexpr std::int64_t lanes = hn::MaxLanes(Tag());

  HWY_INLINE explicit PrimeField(const Tables& tables)
      : words_(tables.prime),
        limit_(hn::Set(Tag(), (IsLazy ? 2 : 1) * tables.prime)),
        forward_(tables.forward.data()),
        inverse_(tables.inverse.data()) {}

  static HWY_INLINE Value load(const Element* from) { return hn::Load(Tag(), from); }
  static HWY_INLINE void store(Value x, Element* to) { hn::Store(x, Tag(), to); }

  template <Direction Way>
  [[nodiscard]] HWY_INLINE Factors root(std::int64_t node) const {
    return Lanes::broadcast((Way == Direction::forward ? forward_ : inverse_)[node]);
  }

  template <Direction Way>
  HWY_INLINE void butterfly(Value& x, Value& y, const Factors& root) const {
    if constexpr (Way == Direction::forward) {
      const Value own = Lanes::reduced(x, limit_);
      const Value product = times(y, root);
      x = hn::Add(own, product);
      y = hn::Sub(hn::Add(own, limit_), product);
    } else {
      const Value difference = hn::Sub(hn::Add(x, limit_), y);
      x = Lanes::reduced(hn::Add(x, y), limit_);
      y = times(difference, root);
    }
  }

  HWY_INLINE void settle(Element* data, std::int64_t count) const {
    for (std::int64_t at = 0; at < count; at += lanes) store(settled(load(data + at)), data + at);
  }

  static void multiply_leaves(const Tables& tables, Element* a, const Element* b, const Node& node) {
    if (tables.shape.leaf == LineShape::shortest_leaf) {
      multiply(tables, a, b, node, LineShape::shortest_leaf);
    } else {
      multiply(tables, a, b, node, tables.shape.leaf);
    }
  }

 private:
  /// How many products, and Montgomery's correction, fit 64 bits.
  static constexpr std::int64_t products_a_sum = IsLazy ? 8 : 2;

  [[nodiscard]] HWY_INLINE Value times(Value x, const Factors& factor) const {
    return IsLazy ? words_.lazy_times(x, factor) : words_.times(x, factor);
  }
  [[nodiscard]] HWY_INLINE Value settled(Value x) const {
    return words_.settled(IsLazy ? Lanes::reduced(x, limit_) : x);
  }

  /// The sums of terms[lane - i] b[i], over 2^32.
  [[nodiscard]] HWY_INLINE Value short_sum(const Element* terms, const Element* b, Value inverse) const {
    Longs even = hn::Zero(LongTag());
    Longs odd = even;
    FALTUNG_UNROLL for (std::int64_t i = 0; i < products_a_sum; ++i) {
      const Value factor = hn::Set(Tag(), b[i]);
      even = hn::Add(even, hn::MulEven(hn::LoadU(Tag(), terms - i), factor));
      odd = hn::Add(odd, hn::MulEven(hn::LoadU(Tag(), terms - i + 1), factor));
    }
    return Lanes::reduced(Lanes::high_halves(corrected(even, inverse), corrected(odd, inverse)), limit_);
  }

  /// Adds the multiple of the prime that clears the low word.
  [[nodiscard]] HWY_INLINE Longs corrected(Longs sum, Value inverse) const {
    const Longs multiple = hn::MulEven(hn::BitCast(Tag(), sum), inverse);
    return hn::Add(sum, hn::MulEven(hn::BitCast(Tag(), multiple), words_.modulus));
  }

  static HWY_INLINE void multiply(const Tables& tables, Element* a, const Element* b, const Node node,
                                  const std::int64_t leaf) {
    const PrimeField field(tables);
    // Each leaf of `a` follows its own product with x^leaf, so that any rotation of it is one load.
    HWY_ALIGN Element doubled[2 * small_node + 1];
    doubled[2 * node.size] = 0;
    const Element u = tables.of_row.at(node.row);
    const Factor* parent = field.forward_ + node.index * (node.size / leaf / 2);
    for (std::int64_t first = 0; first < node.size; first += 2 * leaf, ++parent) {
      const auto root =
          Lanes::broadcast(node.row == 0 ? *parent : tables.from_montgomery(parent->times(u, tables.prime)));
      for (std::int64_t k = first; k < first + leaf; k += lanes) {
        const Value left = field.settled(load(a + k));
        const Value right = field.settled(load(a + k + leaf));
        Element* const to = doubled + first + k;
        store(field.words_.times(left, root), to);
        store(left, to + leaf);
        store(hn::Sub(field.words_.modulus, field.words_.times(right, root)), to + 2 * leaf);
        store(right, to + 3 * leaf);
      }
    }
    const Value inverse = hn::Set(Tag(), tables.negated_inverse);
    for (std::int64_t first = 0; first < node.size; first += leaf) {
      for (std::int64_t k = 0; k < leaf; k += lanes) {
        const Element* const terms = doubled + 2 * first + leaf + k;
        Value sum = field.short_sum(terms, b + first, inverse);
        for (std::int64_t i = products_a_sum; i < leaf; i += products_a_sum)
          sum =
              Lanes::reduced(hn::Add(sum, field.short_sum(terms - i, b + first + i, inverse)), field.limit_);
        store(sum, a + first + k);
      }
    }
  }

  Lanes words_;
  Value limit_;
  const Factor* forward_;
  const Factor* inverse_;
};

}  // namespace

std::unique_ptr<Rows> new_prime_rows(std::uint64_t prime, const LineShape& shape) {
  if (prime < lazy_limit) return std::make_unique<RowTree<PrimeField<true>>>(prime, shape);
  return std::make_unique<RowTree<PrimeField<false>>>(prime, shape);
}

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::field {

HWY_EXPORT(new_prime_rows);

std::unique_ptr<Rows> make_prime_rows(std::uint64_t prime, const LineShape& shape) {
  return HWY_DYNAMIC_DISPATCH(new_prime_rows)(prime, shape);
}

}  // namespace faltung::field
#endif
