// Transforms of a power of two on whole vectors, each lane by itself, as the tree of
// transform/field/cpu/rows.hpp taken down to single points. Highway includes this file once for each
// instruction set.

#if defined(FALTUNG_MERSENNE_CPU_TREE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_MERSENNE_CPU_TREE_INL
#undef FALTUNG_MERSENNE_CPU_TREE_INL
#else
#define FALTUNG_MERSENNE_CPU_TREE_INL
#endif

#include <bit>
#include <type_traits>

#include "ops/mersenne/square/cpu/tables.hpp"
#include "transform/field/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::mersenne::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using field::Direction;
using field::HWY_NAMESPACE::LongLanes;
using field::HWY_NAMESPACE::WordLanes;

/// In memory a point is its real lanes and then its imaginary lanes.
template <class Base, class Pairs = field::HWY_NAMESPACE::GaussianLanes<Base>>
struct Points : Pairs {
  using Pairs::all, Pairs::lanes, Pairs::sum;
  using typename Pairs::Element, typename Pairs::Point, typename Pairs::Tag, typename Pairs::Vector;

  static constexpr bool is_long = std::is_same_v<Base, LongLanes>;
  static constexpr std::int64_t size = 2 * lanes;

  HWY_INLINE Points() : Pairs(is_long ? field::mersenne_61 : field::mersenne_31) {}

  static HWY_INLINE Point load(const Element* from) {
    return {hn::Load(Tag(), from), hn::Load(Tag(), from + lanes)};
  }
  static HWY_INLINE void store(const Point& x, Element* to) {
    hn::Store(x.real, Tag(), to);
    hn::Store(x.imaginary, Tag(), to + lanes);
  }

  /// Lazily reduced results, which only `sum` and `difference` take. 64 bits have room for eight residues.
  [[nodiscard]] HWY_INLINE Point lazy_sum(const Point& x, const Point& y) const {
    return is_long ? Point{hn::Add(x.real, y.real), hn::Add(x.imaginary, y.imaginary)} : sum(x, y);
  }
  [[nodiscard]] HWY_INLINE Vector lazy_minus(Vector a, Vector b) const {
    return is_long ? hn::Sub(hn::Add(a, all(2 * field::mersenne_61)), b) : this->minus(a, b);
  }
  [[nodiscard]] HWY_INLINE Point lazy_difference(const Point& x, const Point& y) const {
    return {lazy_minus(x.real, y.real), lazy_minus(x.imaginary, y.imaginary)};
  }
  [[nodiscard]] HWY_INLINE Point i_times_difference(const Point& x, const Point& y) const {
    return {lazy_minus(y.imaginary, x.imaginary), lazy_minus(x.real, y.real)};
  }
  [[nodiscard]] HWY_INLINE Point difference(const Point& x, const Point& y) const {
    if (!is_long) return lazy_difference(x, y);
    const Vector multiple = all(4 * field::mersenne_61);
    return sum(x, {hn::Sub(multiple, y.real), hn::Sub(multiple, y.imaginary)});
  }
};

/// It goes depth first, so that each node is finished while it is in the nearest cache that holds it. With a
/// transform in each lane it can reach single points by radix 4, in three products where `RowTree`, whose
/// lanes run along one row and which stops at short polynomials, takes four.
template <class Base, Direction Way>
class LaneTree {
  using Field = Points<Base>;
  using Element = typename Field::Element;
  using Point = typename Field::Point;
  static constexpr bool is_forward = Way == Direction::forward;
  static constexpr std::int64_t small_node = 256;

 public:
  explicit LaneTree(const FieldTables& tables) : roots_(tables.roots.data()) {}

  void transform(Element* data, std::int64_t points) const {
    if (std::countr_zero(static_cast<std::uint64_t>(points)) % 2 == 0) return visit(data, 0, points);
    if (is_forward) split(data, points / 2);
    for (std::int64_t node = 0; node < 2; ++node)
      visit(data + node * points / 2 * Field::size, node, points / 2);
    if (!is_forward) split(data, points / 2);
  }

 private:
  void visit(Element* data, std::int64_t node, std::int64_t points) const {
    if (points <= small_node) {
      for (std::int64_t step = 1; step < points; step *= 4) {
        const std::int64_t nodes = is_forward ? step : points / 4 / step;
        two_levels(data, node * nodes, nodes, points / 4 / nodes * Field::size);
      }
      return;
    }
    const std::int64_t quarter = points / 4 * Field::size;
    if (is_forward) two_levels(data, node, 1, quarter);
    for (std::int64_t which = 0; which < 4; ++which)
      visit(data + which * quarter, 4 * node + which, points / 4);
    if (!is_forward) two_levels(data, node, 1, quarter);
  }

  static HWY_NOINLINE void split(Element* data, std::int64_t half) {
    const Field field;
    for (Element* at = data; at < data + half * Field::size; at += Field::size) {
      const Point x = field.load(at);
      const Point y = field.load(at + half * Field::size);
      field.store(field.sum(x, y), at);
      field.store(field.difference(x, y), at + half * Field::size);
    }
  }

  static HWY_INLINE void four_points(const Field& field, Point* x) {
    const Point even = field.lazy_sum(x[0], x[is_forward ? 2 : 1]);
    const Point odd = field.lazy_sum(x[is_forward ? 1 : 2], x[3]);
    const Point rest = field.lazy_difference(x[0], x[is_forward ? 2 : 1]);
    const Point turned =
        is_forward ? field.i_times_difference(x[1], x[3]) : field.i_times_difference(x[3], x[2]);
    x[0] = field.sum(even, odd);
    x[is_forward ? 1 : 2] = field.difference(even, odd);
    x[is_forward ? 2 : 1] = field.sum(rest, turned);
    x[3] = field.difference(rest, turned);
  }

  /// On neighbouring nodes. `quarter` counts elements.
  HWY_NOINLINE void two_levels(Element* data, std::int64_t first, std::int64_t nodes,
                               std::int64_t quarter) const {
    const Field field;
    for (std::int64_t node = first; node < first + nodes; ++node, data += 4 * quarter) {
      typename Field::Root w[3];
      FALTUNG_UNROLL for (int k = 0; k < 3; ++k) {
        const RootParts& parts = roots_[3 * node + k];
        w[k] = {field.all(parts.real), field.all(parts.imaginary), field.all(parts.negated)};
      }
      for (Element* at = data; at < data + quarter; at += Field::size) {
        Point x[4];
        FALTUNG_UNROLL for (int k = 0; k < 4; ++k) x[k] = field.load(at + k * quarter);
        if (!is_forward) four_points(field, x);
        if (node != 0) {
          FALTUNG_UNROLL for (int k = 1; k < 4; ++k) x[k] = field.template product<Way>(x[k], w[k - 1]);
        }
        if (is_forward) four_points(field, x);
        FALTUNG_UNROLL for (int k = 0; k < 4; ++k) field.store(x[k], at + k * quarter);
      }
    }
  }

  const RootParts* roots_;
};

}  // namespace faltung::mersenne::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
