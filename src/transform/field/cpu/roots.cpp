#include "transform/field/cpu/roots.hpp"

namespace faltung::field {
namespace {

constexpr std::uint64_t two_to_32 = std::uint64_t{1} << 32;

/// `root` has an order of twice the count.
std::vector<Factor> table_of(const PrimeRoots& roots, std::uint64_t root, std::int64_t count) {
  const Ring field{roots.prime};
  const std::uint32_t prime = roots.prime;
  std::vector<Factor> table(count);
  table[0] = Factor::of(1, prime);
  for (std::int64_t bit = 1; bit < count; bit *= 2) {
    const auto step = static_cast<std::uint32_t>(field.mul(field.power(root, count / bit / 2), two_to_32));
    for (std::int64_t j = 0; j < bit; ++j)
      table[bit + j] = roots.from_montgomery(table[j].times(step, prime));
  }
  return table;
}

}  // namespace

PrimeRoots::PrimeRoots(std::uint64_t modulus, const LineShape& shape)
    : shape(shape),
      prime(static_cast<std::uint32_t>(modulus)),
      negated_inverse(static_cast<std::uint32_t>(two_to_32 - Ring{two_to_32}.inverse(modulus))) {
  const Ring field{prime};
  const std::uint64_t root = field.root_of_unity(shape.order());
  forward = table_of(*this, root, shape.order() / 2);
  inverse = table_of(*this, field.inverse(root), shape.order() / 2);
  const std::uint64_t odd_root = field.root_of_unity(shape.odd);
  for (std::int64_t row = 0; row < shape.odd; ++row)
    of_row.at(row) = static_cast<std::uint32_t>(field.mul(field.power(odd_root, row), two_to_32));
}

std::uint64_t PrimeRoots::gain() const {
  // The leaves' products are Montgomery's.
  const Ring field{prime};
  return field.mul(shape.leaves(), field.inverse(two_to_32));
}

GaloisRoots::GaloisRoots(std::uint64_t modulus, const LineShape& shape)
    : shape(shape), field(modulus), forward(tree_roots(field, 2, shape.leaves() / 4 * 3)) {
  const std::uint64_t odd_root = field.ring.root_of_unity(shape.odd);
  for (std::int64_t row = 0; row < shape.odd; ++row) of_row.at(row) = field.ring.power(odd_root, row);
}

Gaussian GaloisRoots::of_leaf(std::int64_t row, std::int64_t index) const {
  const std::uint64_t u = index % 2 == 0 ? of_row.at(row) : field.ring.modulus - of_row.at(row);
  return {field.mul(forward[index / 2].real, u), field.mul(forward[index / 2].imaginary, u)};
}

}  // namespace faltung::field
