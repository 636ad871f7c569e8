// The points of one patch go down the other surface's tree together, nearer children first. A node is opened
// only if its box is nearer to one of them than the nearest point so far.

#include "ops/masks/cpu/nearest.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/masks/cpu/nearest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::masks::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

class Search {
 public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the list of targets is filled before each use.
  Search(const PointList& queries, const PatchNode& box, const Spacing& spacing, PointList::Line& squares)
      : queries_(queries), box_(box), spacing_(spacing), squares_(squares) {}

  /// From the queries' box to another.
  [[nodiscard]] double square_to(const PatchNode& node) const {
    double square = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) square += gap_square(axis, node.low[axis], node.high[axis]);
    return square;
  }

  /// Tells apart children that both touch the queries' box.
  [[nodiscard]] double square_from_middle(const PatchNode& node) const {
    double square = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const int middle = box_.low[axis] + (box_.high[axis] - box_.low[axis]) / 2;
      const double gap = spacing_[axis] * std::max({node.low[axis] - middle, middle - node.high[axis], 0});
      square += gap * gap;
    }
    return square;
  }

  [[nodiscard]] bool may_improve(const PatchNode& node) const {
    if (square_to(node) >= farthest_) return false;
    for (std::size_t first = 0; first < queries_.size; first += hn::Lanes(Tag())) {
      if (may_improve(node, first)) return true;
    }
    return false;
  }

  void visit(const PatchNode& leaf, const PatchRows& rows) {
    const Tag d;
    list_targets(leaf, rows);
    Vector farthest = hn::Zero(d);
    for (std::size_t first = 0; first < queries_.size; first += hn::Lanes(d)) {
      if (may_improve(leaf, first)) improve(first);
      farthest = hn::Max(farthest, hn::LoadU(d, &squares_[first]));
    }
    farthest_ = hn::GetLane(hn::MaxOfLanes(d, farthest));
  }

 private:
  [[nodiscard]] double gap_square(std::size_t axis, int low, int high) const {
    const double gap = spacing_[axis] * std::max({low - box_.high[axis], box_.low[axis] - high, 0});
    return gap * gap;
  }

  [[nodiscard]] HWY_INLINE Vector add_square(Vector steps, std::size_t axis, Vector sum) const {
    const Vector length = hn::Mul(steps, hn::Set(Tag(), spacing_[axis]));
    return hn::MulAdd(length, length, sum);
  }

  [[nodiscard]] HWY_INLINE bool may_improve(const PatchNode& node, std::size_t first) const {
    const Tag d;
    Vector square = hn::Zero(d);
    FALTUNG_UNROLL for (std::size_t axis = 0; axis < 3; ++axis) {
      const Vector place = hn::LoadU(d, &queries_.places[axis][first]);
      const Vector nearest = hn::Min(hn::Max(place, hn::Set(d, node.low[axis])), hn::Set(d, node.high[axis]));
      square = add_square(hn::Sub(place, nearest), axis, square);
    }
    return !hn::AllFalse(d, hn::Lt(square, hn::LoadU(d, &squares_[first])));
  }

  /// As runs along x, without the rows that are too far for every query.
  void list_targets(const PatchNode& leaf, const PatchRows& rows) {
    const double across = gap_square(2, leaf.low[2], leaf.high[2]);
    const int origin = leaf.low[2] / block_side * block_side;
    target_count_ = 0;
    for (int z = leaf.low[0]; z <= leaf.high[0]; ++z) {
      const double to_plane = across + gap_square(0, z, z);
      for (int y = leaf.low[1]; y <= leaf.high[1] && to_plane < farthest_; ++y) {
        if (to_plane + gap_square(1, y, y) >= farthest_) continue;
        for (unsigned bits = rows[z % block_side * block_side + y % block_side]; bits != 0;) {
          const unsigned past_run = bits + (bits & -bits);
          targets_[target_count_++] = {static_cast<double>(z), static_cast<double>(y),
                                       static_cast<double>(origin + std::countr_zero(bits)),
                                       static_cast<double>(origin + std::countr_zero(past_run) - 1)};
          bits &= past_run;
        }
      }
    }
  }

  HWY_INLINE void improve(std::size_t first) {
    const Tag d;
    const Vector z = hn::LoadU(d, &queries_.places[0][first]);
    const Vector y = hn::LoadU(d, &queries_.places[1][first]);
    const Vector x = hn::LoadU(d, &queries_.places[2][first]);
    Vector least = hn::LoadU(d, &squares_[first]);
    for (const Target& target : std::span(targets_).first(target_count_)) {
      const Vector nearest = hn::Min(hn::Max(x, hn::Set(d, target.first_x)), hn::Set(d, target.last_x));
      Vector square = add_square(hn::Sub(z, hn::Set(d, target.z)), 0, hn::Zero(d));
      square = add_square(hn::Sub(y, hn::Set(d, target.y)), 1, square);
      least = hn::Min(least, add_square(hn::Sub(x, nearest), 2, square));
    }
    hn::StoreU(least, d, &squares_[first]);
  }

  struct Target {
    double z, y, first_x, last_x;
  };

  const PointList& queries_;
  const PatchNode& box_;
  const Spacing spacing_;
  PointList::Line& squares_;
  double farthest_ = std::numeric_limits<double>::infinity();  ///< The largest of the squares.
  std::array<Target, sizeof(PatchRows) * block_side / 2> targets_;
  std::size_t target_count_ = 0;
};

void search_tree(PointList& queries, const PatchNode& box, std::span<const PatchNode> nodes,
                 std::uint32_t root, std::span<const PatchRows> points, const Spacing& spacing,
                 PointList::Line& squares) {
  // Nothing improves on the zeros that fill the last vector.
  std::fill_n(squares.begin(), queries.size, std::numeric_limits<double>::infinity());
  std::fill_n(&squares[queries.size], hn::Lanes(Tag()), 0);
  for (PointList::Line& line : queries.places) std::fill_n(&line[queries.size], hn::Lanes(Tag()), 0);

  Search search(queries, box, spacing, squares);
  std::array<std::uint32_t, deepest_tree> waiting{root};
  for (std::size_t count = 1; count > 0;) {
    const std::uint32_t index = waiting[--count];
    const PatchNode& node = nodes[index];
    if (!search.may_improve(node)) continue;
    if (node.second_child == 0) {
      search.visit(node, points[node.patch]);
    } else {
      const bool is_first_nearer =
          search.square_from_middle(nodes[index + 1]) <= search.square_from_middle(nodes[node.second_child]);
      waiting[count++] = is_first_nearer ? node.second_child : index + 1;
      waiting[count++] = is_first_nearer ? index + 1 : node.second_child;
    }
  }
}

}  // namespace
}  // namespace faltung::masks::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::masks::cpu {

HWY_EXPORT(search_tree);

void find_nearest(PointList& queries, const PatchNode& box, std::span<const PatchNode> nodes,
                  std::uint32_t root, std::span<const PatchRows> points, const Spacing& spacing,
                  PointList::Line& squares) {
  HWY_DYNAMIC_DISPATCH(search_tree)(queries, box, nodes, root, points, spacing, squares);
}

}  // namespace faltung::masks::cpu
#endif
