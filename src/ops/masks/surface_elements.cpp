// The surface parts the fewer corners of a cube from the others. Each group of them that edges join is cut
// off by one polygon, through the middles of the edges that leave the group. A polygon that is not flat is
// cut into the triangles that have the most area in a unit cube, which keeps its flat parts whole.

#include "ops/masks/surface_elements.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace faltung::masks {
namespace {

using Vector = std::array<double, 3>;

/// From a corner of the group to one outside.
struct Edge {
  unsigned inner, outer;

  [[nodiscard]] double middle(std::size_t axis) const {
    return 0.5 * ((inner >> (2 - axis) & 1U) + (outer >> (2 - axis) & 1U));
  }

  [[nodiscard]] bool shares_a_face_with(const Edge& other) const {
    return std::popcount((inner ^ outer) | (inner ^ other.inner) | (inner ^ other.outer)) == 2;
  }
};

/// Takes the group of the first corner out of `corners`, and returns the edges that leave it.
std::vector<Edge> take_group(unsigned& corners) {
  const unsigned all = corners;
  std::vector<Edge> edges;
  std::vector<unsigned> open{static_cast<unsigned>(std::countr_zero(corners))};
  corners &= corners - 1;
  while (!open.empty()) {
    const unsigned corner = open.back();
    open.pop_back();
    for (const unsigned neighbour : {corner ^ 1U, corner ^ 2U, corner ^ 4U}) {
      if ((all >> neighbour & 1U) == 0) edges.push_back({corner, neighbour});
      if ((corners >> neighbour & 1U) != 0) open.push_back(neighbour);
      corners &= ~(1U << neighbour);
    }
  }
  return edges;
}

/// Each side of the polygon crosses a face of the cube.
std::vector<Edge> in_a_loop(std::vector<Edge> edges) {
  for (auto next = edges.begin() + 1; next != edges.end(); ++next) {
    const auto follows = [&](const Edge& edge) { return edge.shares_a_face_with(next[-1]); };
    std::iter_swap(next, std::find_if(next, edges.end(), follows));
  }
  return edges;
}

double triangle_area(const Edge& a, const Edge& b, const Edge& c, const Spacing& spacing) {
  Vector u{};
  Vector v{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    u.at(axis) = (b.middle(axis) - a.middle(axis)) * spacing.at(axis);
    v.at(axis) = (c.middle(axis) - a.middle(axis)) * spacing.at(axis);
  }
  return std::hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]) / 2;
}

struct Area {
  double in_unit_cube = 0;
  double spaced = 0;
};

/// Tries each triangle on the side from the last vertex to the first.
Area polygon_area(std::span<const Edge> loop, const Spacing& spacing) {  // NOLINT(misc-no-recursion)
  Area most;
  for (std::size_t apex = 1; apex + 1 < loop.size(); ++apex) {
    const Area before = polygon_area(loop.first(apex + 1), spacing);
    const Area after = polygon_area(loop.subspan(apex), spacing);
    const double whole = before.in_unit_cube + after.in_unit_cube +
                         triangle_area(loop.front(), loop[apex], loop.back(), {1, 1, 1});
    if (whole > most.in_unit_cube)
      most = {whole,
              before.spaced + after.spaced + triangle_area(loop.front(), loop[apex], loop.back(), spacing)};
  }
  return most;
}

}  // namespace

std::array<double, 256> element_areas(const Spacing& spacing) {
  std::array<double, 256> areas{};
  // A cube and its complement have one area.
  for (unsigned inside = 1; inside < 128; ++inside) {
    unsigned fewer = std::popcount(inside) <= 4 ? inside : 255 - inside;
    while (fewer != 0) areas.at(inside) += polygon_area(in_a_loop(take_group(fewer)), spacing).spaced;
    areas.at(255 - inside) = areas.at(inside);
  }
  return areas;
}

}  // namespace faltung::masks
