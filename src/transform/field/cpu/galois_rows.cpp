// The Galois transform, on pairs a + b i modulo a Mersenne prime. Products reduce by mask, shift and add.

#include "runtime/cpu/targets.hpp"
#include "transform/field/cpu/roots.hpp"
#include "transform/field/cpu/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/field/cpu/galois_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/field/cpu/tree-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {
namespace {

template <class Base>
class GaloisButterflies {
  using Lanes = GaussianLanes<Base>;
  using Tag = typename Base::Tag;
  using Root = typename Lanes::Root;

 public:
  using Element = typename Base::Element;
  using Tables = GaloisRoots;
  using Wide = GaloisButterflies;  // Half of the smallest node is a single leaf here.
  using Value = typename Lanes::Point;
  static constexpr std::int64_t lanes = Lanes::lanes;

  HWY_INLINE explicit GaloisButterflies(const Tables& tables)
      : base_(tables.field.ring.modulus), roots_(tables.forward.data()), half_(tables.shape.row_length / 2) {}

  [[nodiscard]] HWY_INLINE Value load(const Element* from) const {
    return {hn::Load(Tag(), from), hn::Load(Tag(), from + half_)};
  }
  HWY_INLINE void store(const Value& x, Element* to) const {
    hn::Store(x.real, Tag(), to);
    hn::Store(x.imaginary, Tag(), to + half_);
  }

  template <Direction Way>
  [[nodiscard]] HWY_INLINE Root root(std::int64_t node) const {
    return broadcast(roots_[node]);
  }

  template <Direction Way>
  HWY_INLINE void butterfly(Value& x, Value& y, const Root& root) const {
    if constexpr (Way == Direction::forward) y = base_.product(y, root);
    const Value difference{base_.minus(x.real, y.real), base_.minus(x.imaginary, y.imaginary)};
    x = base_.sum(x, y);
    y = Way == Direction::forward ? difference : base_.template product<Way>(difference, root);
  }

  /// Values never leave their range.
  static void settle(Element* /*data*/, std::int64_t /*count*/) {}

  static void multiply_leaves(const Tables& tables, Element* a, const Element* b, const Node& node) {
    const GaloisButterflies field(tables);
    const std::int64_t leaf = tables.shape.leaf;
    // Each leaf of `a` follows its own product with x^leaf, so that any rotation of it is one load.
    HWY_ALIGN Element real[2 * small_node];
    HWY_ALIGN Element imaginary[2 * small_node];
    for (std::int64_t first = 0, index = node.index * (node.size / leaf); first < node.size; first += leaf) {
      const Root root = field.broadcast(tables.of_leaf(node.row, index++));
      for (std::int64_t k = first; k < first + leaf; k += lanes) {
        const Value own = field.load(a + k);
        const Value wrapped = field.base_.product(own, root);
        hn::Store(wrapped.real, Tag(), real + first + k);
        hn::Store(wrapped.imaginary, Tag(), imaginary + first + k);
        hn::Store(own.real, Tag(), real + first + k + leaf);
        hn::Store(own.imaginary, Tag(), imaginary + first + k + leaf);
      }
    }
    for (std::int64_t first = 0; first < node.size; first += leaf) {
      for (std::int64_t k = first; k < first + leaf; k += lanes) {
        Value sum{hn::Zero(Tag()), hn::Zero(Tag())};
        for (std::int64_t i = first, at = first + k + leaf; i < first + leaf; ++i, --at) {
          const Value terms{hn::LoadU(Tag(), real + at), hn::LoadU(Tag(), imaginary + at)};
          sum = field.base_.sum(sum, field.base_.product(terms, field.broadcast({b[i], b[i + field.half_]})));
        }
        field.store(sum, a + k);
      }
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Root broadcast(const Gaussian& w) const {
    return base_.as_root({Lanes::all(w.real), Lanes::all(w.imaginary)});
  }

  Lanes base_;
  const Gaussian* roots_;
  std::int64_t half_;
};

}  // namespace

std::unique_ptr<Rows> new_galois_rows(std::uint64_t prime, const LineShape& shape) {
  if (prime == mersenne_31) return std::make_unique<RowTree<GaloisButterflies<WordLanes>>>(prime, shape);
  return std::make_unique<RowTree<GaloisButterflies<LongLanes>>>(prime, shape);
}

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::field {

HWY_EXPORT(new_galois_rows);

std::unique_ptr<Rows> make_galois_rows(std::uint64_t prime, const LineShape& shape) {
  return HWY_DYNAMIC_DISPATCH(new_galois_rows)(prime, shape);
}

}  // namespace faltung::field
#endif
