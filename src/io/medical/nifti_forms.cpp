#include "io/medical/nifti_forms.hpp"

namespace faltung::io::nifti {
namespace {

/// The parts b, c and d of the quaternion with a >= 0, for the rotation with these columns.
WorldVector quaternion_of(const WorldVector& x, const WorldVector& y, const WorldVector& z) {
  // Row i is 4 q[i] q. The one with the largest q[i] loses the least to rounding.
  const std::array<std::array<double, 4>, 4> rows{
      {{1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]},
       {y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]},
       {z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]},
       {x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]}}};
  std::size_t best = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (rows[row][row] > rows[best][best]) best = row;
  }
  const auto [a, b, c, d] = rows[best];
  return scaled({b, c, d}, (a < 0 ? -0.5 : 0.5) / std::sqrt(rows[best][best]));
}

}  // namespace

Form sform_of(const Header& header) {
  const auto column = [&](std::size_t axis) {
    return WorldVector{header.srow.at(axis), header.srow.at(axis + 4), header.srow.at(axis + 8)};
  };
  return {{column(0), column(1), column(2)}, column(3)};
}

void set_sform(Header& header, const Form& form) {
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t axis = 0; axis < 3; ++axis) header.srow.at(4 * row + axis) = form.steps.at(axis).at(row);
    header.srow.at(4 * row + 3) = form.origin.at(row);
  }
}

Triad rotation_of(const Header& header) {
  const double rest = 1 - dot(header.quatern, header.quatern);
  const bool is_half_turn = rest < 1e-7;
  const double a = is_half_turn ? 0 : std::sqrt(rest);
  const auto [b, c, d] = is_half_turn ? direction_of(header.quatern) : header.quatern;
  return {{{a * a + b * b - c * c - d * d, 2 * (b * c + a * d), 2 * (b * d - a * c)},
           {2 * (b * c - a * d), a * a + c * c - b * b - d * d, 2 * (c * d + a * b)},
           scaled({2 * (b * d + a * c), 2 * (c * d - a * b), a * a + d * d - b * b - c * c},
                  header.pixdim[0] < 0 ? -1 : 1)}};
}

void set_rotation(Header& header, const Triad& directions) {
  const auto& [x, y, z] = directions;
  header.pixdim[0] = dot(cross(x, y), z) < 0 ? -1 : 1;
  header.quatern = quaternion_of(x, y, scaled(z, header.pixdim[0]));
}

}  // namespace faltung::io::nifti
