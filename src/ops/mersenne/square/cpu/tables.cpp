#include "ops/mersenne/square/cpu/tables.hpp"

#include <algorithm>
#include <bit>

namespace faltung::mersenne::cpu {
namespace {

FieldTables field_tables(const Tables& tables, std::uint64_t prime) {
  const Grid& grid = tables.grid;
  const field::GaloisField galois(prime);
  const field::Ring& field = galois.ring;
  FieldTables own;
  // A node spans two levels, so its first child's root has twice the order of the node's own in rows.hpp.
  for (const field::Gaussian& root : tree_roots(galois, 3, std::max(grid.rows, grid.part()) / 4)) {
    const field::Gaussian square = galois.mul(root, root);
    for (const field::Gaussian& each : {root, square, galois.mul(square, root)})
      own.roots.push_back({each.real, each.imaginary, field.subtract(0, each.imaginary)});
  }
  const std::vector<field::Gaussian> twists = tree_roots(galois, ceil_log2(grid.part()) + 1, grid.rows);
  const std::uint64_t odd_inverse = field::Ring{static_cast<std::uint64_t>(grid.rows)}.inverse(grid.odd());
  for (const RowPair& pair : tables.pairs) own.twists.push_back(galois.power(twists[pair.row], odd_inverse));
  own.odd_forward = winograd_factors(field, grid.odd());
  own.odd_inverse = winograd_factors(field, grid.odd(), true);
  // The real-FFT split doubles both operands, and the inverse transform leaves its length.
  own.scale = field.inverse(4 * grid.length);

  own.shifts = tables.fractions;
  for (std::int64_t& shift : own.shifts.of_row) shift = galois.weight(shift, grid.length);
  for (std::int64_t& shift : own.shifts.of_column)
    shift = floor_mod(galois.weight(shift, grid.length) - 1, std::bit_width(prime)) + 1;
  return own;
}

template <class... Vectors>
std::int64_t bytes_of(const Vectors&... vectors) {
  return static_cast<std::int64_t>(((vectors.size() * sizeof(vectors[0])) + ...));
}

}  // namespace

Tables::Tables(const Grid& grid) : grid(grid) {
  for (std::int64_t row = 0; row < grid.rows; ++row)
    fractions.of_row.push_back(floor_mod(-grid.exponent * row * grid.columns(), grid.length));
  for (std::int64_t column = 0; column < grid.columns(); ++column) {
    fractions.of_column.push_back(floor_mod(-grid.exponent * column, grid.length));
    places.push_back(column % grid.odd() * grid.part_pitch() + column % grid.part());
  }
  // In bit-reversed order, each stretch from one power of two to the next is its own mirror image.
  for (std::int64_t first = grid.rows / 2; first > 0; first /= 2) {
    for (std::int64_t row = first, mirror = 2 * first - 1; row <= mirror; ++row, --mirror)
      pairs.push_back({row, mirror});
  }
  pairs.resize(grid.bundles() * Grid::bundle, {0, 0});
  m61 = field_tables(*this, field::mersenne_61);
  if (grid.has_m31) m31 = field_tables(*this, field::mersenne_31);
}

std::int64_t Tables::width(std::int64_t row, std::int64_t column) const {
  const std::int64_t fraction = (fractions.of_row[row] + fractions.of_column[column]) % grid.length;
  return ceil_div(grid.exponent - fraction, grid.length);
}

std::int64_t Tables::bytes() const {
  const auto of_field = [](const FieldTables& own) {
    return bytes_of(own.roots, own.twists, own.shifts.of_row, own.shifts.of_column);
  };
  return bytes_of(fractions.of_row, fractions.of_column, pairs, places) + of_field(m61) + of_field(m31);
}

}  // namespace faltung::mersenne::cpu
