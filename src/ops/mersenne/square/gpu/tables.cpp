#include "ops/mersenne/square/gpu/tables.hpp"

#include <bit>
#include <numeric>
#include <span>

#include "ops/mersenne/square/gpu/fields.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::mersenne::gpu {
namespace {

using Narrow = GaloisField<31>;

/// Block b of the tree is modulo x^n - c(b), whatever its depth. The angle of c(b) is b's bits, read
/// backwards behind the point, so c of a sum without common bits is the product.
template <class F>
class TreeRoots {
 public:
  using Number = typename F::Number;

  TreeRoots() {
    for (int bit = 0; bit < std::ssize(of_bits_); ++bit) of_bits_.at(bit) = F::root(bit + 1);
  }

  [[nodiscard]] Number of(std::uint64_t block) const {
    Number root{1, 0};
    for (; block != 0; block &= block - 1) root = F::mul(root, of_bits_.at(std::countr_zero(block)));
    return root;
  }

 private:
  std::array<Number, ceil_log2(largest_length)> of_bits_;
};

/// The roots of all stages below each of the blocks `tops`.
template <class F>
Buffer root_table(std::span<const std::int64_t> tops, std::span<const int> stages,
                  const Accelerator& device) {
  const TreeRoots<F> roots;
  const int levels = std::reduce(stages.begin(), stages.end());
  std::vector<std::array<typename F::Part, 2>> table(tops.size() << levels);
  int depth = 0;
  for (const int bits : stages) {
    const std::int64_t blocks = power_of_two(depth);
    std::vector<typename F::Number> within(blocks);
    for (std::int64_t block = 0; block < blocks; ++block) within[block] = roots.of(block << bits);
    depth += bits;
    parallel_for(std::ssize(tops), num_threads(), [&](std::int64_t index, int) {
      const auto above = roots.of(tops[index] << depth);
      for (std::int64_t block = 0; block < blocks; ++block) {
        const auto root = F::mul(above, within[block]);
        auto power = root;
        for (int j = 1; j < 1 << bits; ++j, power = F::mul(power, root))
          table[(index << levels) + j * blocks + block] = {F::as_factor(power.real),
                                                           F::as_factor(power.imaginary)};
      }
    });
  }
  return device.make_buffer(table);
}

template <class F>
std::array<typename F::Part, 11> odd_factors(std::int64_t points, bool is_inverse) {
  std::array<typename F::Part, 11> factors{};
  if (points == 1) return factors;
  auto plain = F::odd_factors(points);
  if (points == 7) plain[2] = F::ring.subtract(plain[2], 1);
  const auto scale = F::ring.inverse(is_inverse ? points : 1);
  for (std::size_t index = 0; index < plain.size(); ++index)
    factors.at(index) = F::as_factor(F::ring.mul(plain.at(index), scale));
  factors.back() = F::as_factor(scale);
  return factors;
}

template <class Wide>
Direction make_direction(std::int64_t exponent, const Split& split, bool is_inverse,
                         const Accelerator& device) {
  struct Weight {
    std::uint32_t fraction;
    Narrow::Part narrow;
    typename Wide::Part wide;
  };
  std::vector<Weight> weights;
  const std::int64_t length = split.length();
  const auto append = [&](std::int64_t word, int spare_bits) {
    const std::int64_t fraction = floor_mod(-exponent * word, length);
    const std::int64_t numerator = (fraction + spare_bits * length) * (is_inverse ? -1 : 1);
    weights.push_back({static_cast<std::uint32_t>(fraction), Narrow::weight(numerator, length),
                       Wide::weight(numerator, length)});
  };
  // Untangling doubles both operands, and the inverse transform leaves its length.
  const int scale_bits = is_inverse ? 2 + split.height_bits + split.row_bits : 0;
  for (std::int64_t row = 0; row < split.odd << split.height_bits; ++row)
    append(split.word_at(row >> split.height_bits, row % power_of_two(split.height_bits) << split.row_bits),
           scale_bits);
  for (std::int64_t place = 0; place < power_of_two(split.row_bits); ++place) {
    for (const int wraps : {0, 1}) append(split.word_at(place % 2 % split.odd, place), -wraps);
  }
  Direction direction{device.make_buffer(weights), {}};
  direction.factors.wide =
      std::bit_cast<decltype(direction.factors.wide)>(odd_factors<Wide>(split.odd, is_inverse));
  std::ranges::copy(odd_factors<Narrow>(split.odd, is_inverse), direction.factors.narrow.begin());
  return direction;
}

template <class Wide>
Tables make_tables_in(std::int64_t exponent, Field field, const Split& split, const Accelerator& device) {
  const auto roots_below = [&](const std::vector<std::int64_t>& tops, const std::vector<int>& stages) {
    return Buffers{root_table<Wide>(tops, stages, device),
                   has_narrow(field) ? root_table<Narrow>(tops, stages, device) : Buffer()};
  };
  // In the order of kernels/mersenne/parts/columns.cl.
  std::vector<std::int64_t> rows(split.kept_rows(), 1);
  for (std::size_t rank = 0; rank + 1 < rows.size(); ++rank)
    rows[rank] = static_cast<std::int64_t>(rank + std::bit_floor(rank));
  std::vector<int> row_stages = split.cutting_stages();
  std::ranges::copy(split.piece_stages(), std::back_inserter(row_stages));
  return {roots_below({0}, split.column_stages()), roots_below(rows, row_stages),
          make_direction<Wide>(exponent, split, false, device),
          make_direction<Wide>(exponent, split, true, device)};
}

}  // namespace

Tables make_tables(std::int64_t exponent, Field field, const Split& split, const Accelerator& device) {
  return field == Field::float64_m31 ? make_tables_in<ComplexField>(exponent, field, split, device)
                                     : make_tables_in<GaloisField<61>>(exponent, field, split, device);
}

}  // namespace faltung::mersenne::gpu
