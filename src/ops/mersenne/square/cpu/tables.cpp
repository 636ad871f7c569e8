#include "ops/mersenne/square/cpu/tables.hpp"

#include <algorithm>
#include <bit>

namespace faltung::mersenne::cpu {
namespace {

using field::Gaussian;
using field::Ring;

/// The powers of a root of order 2^bits, with `count` exponents in bit-reversed order.
std::vector<Gaussian> reversed_powers(const Ring& field, int bits, std::int64_t count,
                                      std::uint64_t multiple = 1) {
  const Gaussian root = field::power(field, field::galois_root(field, bits), multiple);
  std::vector<Gaussian> powers(count, {1, 0});
  for (std::int64_t bit = 1; bit < count; bit *= 2) {
    const Gaussian step = field::power(field, root, count / bit / 2);
    for (std::int64_t j = 0; j < bit; ++j) powers[bit + j] = mul(field, powers[j], step);
  }
  return powers;
}

std::vector<RootParts> node_roots(const Ring& field, std::int64_t points) {
  std::vector<RootParts> roots;
  for (const Gaussian& root : reversed_powers(field, ceil_log2(points), points / 4)) {
    const Gaussian square = mul(field, root, root);
    for (const Gaussian& each : {root, square, mul(field, square, root)})
      roots.push_back({each.real, each.imaginary, field.subtract(0, each.imaginary)});
  }
  return roots;
}

FieldTables field_tables(const Tables& tables, std::uint64_t prime) {
  const Grid& grid = tables.grid;
  const Ring field{prime};
  FieldTables own;
  own.roots = node_roots(field, std::max(grid.rows, grid.part()));
  const std::vector<Gaussian> twists =
      reversed_powers(field, ceil_log2(grid.rows * grid.part()), grid.rows,
                      Ring{static_cast<std::uint64_t>(grid.rows)}.inverse(grid.odd()));
  for (const RowPair& pair : tables.pairs) own.twists.push_back(twists[pair.row]);
  if (grid.odd() > 1) {
    const std::uint64_t root = field.root_of_unity(grid.odd());
    own.odd_forward = field::winograd_factors(field, grid.odd(), root);
    own.odd_inverse = field::winograd_factors(field, grid.odd(), field.inverse(root));
  }
  own.scale = field.inverse(4 * grid.length);

  // 2 has the order q modulo 2^q - 1, so 2^(1/N modulo q) is an N-th root of it.
  const auto bits = static_cast<std::int64_t>(std::bit_width(prime));
  const auto step = static_cast<std::int64_t>(Ring{static_cast<std::uint64_t>(bits)}.inverse(grid.length));
  own.shifts = tables.fractions;
  for (std::int64_t& shift : own.shifts.of_row) shift = shift * step % bits;
  for (std::int64_t& shift : own.shifts.of_column) shift = floor_mod(shift * step - 1, bits) + 1;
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
