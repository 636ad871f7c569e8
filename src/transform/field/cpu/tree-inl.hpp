// The walk through a row's tree, for any field. It goes depth first, so that each node is finished while it
// is in the nearest cache that holds it. Highway includes this file once for each instruction set.

#if defined(FALTUNG_NTT_CPU_TREE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_NTT_CPU_TREE_INL
#undef FALTUNG_NTT_CPU_TREE_INL
#else
#define FALTUNG_NTT_CPU_TREE_INL
#endif

#include <bit>

#include "transform/field/cpu/lanes-inl.hpp"
#include "transform/field/cpu/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {

/// Nodes up to this size go level by level.
constexpr std::int64_t small_node = 4 * LineShape::longest_leaf;

/// A `Field` is made from its `Tables` within each step, so that its constants stay in registers. Its `Wide`
/// has the same butterflies, on vectors of up to two leaves.
template <class Field>
class RowTree final : public Rows {
  using Element = typename Field::Element;
  using Wide = typename Field::Wide;
  using enum Direction;

 public:
  RowTree(std::uint64_t prime, const LineShape& shape) : tables_(prime, shape), leaf_(shape.leaf) {}

  [[nodiscard]] Node top(std::int64_t row) const override { return tables_.top(row); }

  void pass(void* line, Node node, std::int64_t first, std::int64_t count,
            Direction direction) const override {
    Element* const data = static_cast<Element*>(line) + node.start + first;
    if (direction == forward) {
      two_levels<forward>(data, node.index, 1, node.size / 4, count);
    } else {
      two_levels<inverse>(data, node.index, 1, node.size / 4, count);
    }
  }

  void transform(void* line, Node node) const override {
    if (node.size > small_node) {
      pass(line, node, 0, node.size / 4, forward);
      for (int which = 0; which < 4; ++which) transform(line, node.grandchild(which));
      return;
    }
    Element* const data = static_cast<Element*>(line) + node.start;
    descend(data, node);
    Field(tables_).settle(data, node.size);
  }

  void convolve(void* line, const void* other, Node node) const override {
    if (node.size > small_node) {
      pass(line, node, 0, node.size / 4, forward);
      for (int which = 0; which < 4; ++which) convolve(line, other, node.grandchild(which));
      pass(line, node, 0, node.size / 4, inverse);
      return;
    }
    Element* const data = static_cast<Element*>(line) + node.start;
    descend(data, node);
    Field::multiply_leaves(tables_, data, static_cast<const Element*>(other) + node.start, node);
    ascend(data, node);
  }

  [[nodiscard]] std::uint64_t gain() const override { return tables_.gain(); }
  [[nodiscard]] std::int64_t table_bytes() const override { return tables_.bytes(); }

 private:
  /// 2 if the node has an odd number of levels, and else 1.
  [[nodiscard]] std::int64_t first_split(const Node& node) const {
    return 1 + std::countr_zero(static_cast<std::uint64_t>(node.size / leaf_)) % 2;
  }

  void descend(Element* data, const Node& node) const {
    std::int64_t nodes = first_split(node);
    if (nodes == 2) one_level<forward>(data, node);
    for (std::int64_t quarter = node.size / nodes / 4; quarter >= leaf_; quarter /= 4, nodes *= 4)
      two_levels<forward>(data, node.index * nodes, nodes, quarter, quarter);
  }

  void ascend(Element* data, const Node& node) const {
    for (std::int64_t quarter = leaf_, nodes = node.size / leaf_ / 4; nodes > 0; quarter *= 4, nodes /= 4)
      two_levels<inverse>(data, node.index * nodes, nodes, quarter, quarter);
    if (first_split(node) == 2) one_level<inverse>(data, node);
  }

  template <Direction Way>
  HWY_NOINLINE void one_level(Element* data, const Node& node) const {
    const Wide field(tables_);
    const std::int64_t half = node.size / 2;
    const auto root = field.template root<Way>(node.index);
    for (Element* at = data; at < data + half; at += Wide::lanes) {
      auto x = field.load(at);
      auto y = field.load(at + half);
      field.template butterfly<Way>(x, y, root);
      field.store(x, at);
      field.store(y, at + half);
    }
  }

  /// On neighbouring nodes from `first` on.
  template <Direction Way>
  void two_levels(Element* data, std::int64_t first, std::int64_t nodes, std::int64_t quarter,
                  std::int64_t count) const {
    if (count < Wide::lanes) return two_levels_in<Field, Way>(data, first, nodes, quarter, count);
    two_levels_in<Wide, Way>(data, first, nodes, quarter, count);
  }

  template <class Vectors, Direction Way>
  HWY_NOINLINE void two_levels_in(Element* data, std::int64_t first, std::int64_t nodes, std::int64_t quarter,
                                  std::int64_t count) const {
    const Vectors field(tables_);
    for (std::int64_t node = first; node < first + nodes; ++node, data += 4 * quarter) {
      const auto root = field.template root<Way>(node);
      const auto left = field.template root<Way>(2 * node);
      const auto right = field.template root<Way>(2 * node + 1);
      for (Element* at = data; at < data + count; at += Vectors::lanes) {
        typename Vectors::Value x[4];
        FALTUNG_UNROLL for (int k = 0; k < 4; ++k) x[k] = field.load(at + k * quarter);
        if constexpr (Way == forward) {
          field.template butterfly<Way>(x[0], x[2], root);
          field.template butterfly<Way>(x[1], x[3], root);
        }
        field.template butterfly<Way>(x[0], x[1], left);
        field.template butterfly<Way>(x[2], x[3], right);
        if constexpr (Way == inverse) {
          field.template butterfly<Way>(x[0], x[2], root);
          field.template butterfly<Way>(x[1], x[3], root);
        }
        FALTUNG_UNROLL for (int k = 0; k < 4; ++k) field.store(x[k], at + k * quarter);
      }
    }
  }

  typename Field::Tables tables_;
  std::int64_t leaf_;
};

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
