#include "ops/mersenne/square/gpu/tables.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "ops/mersenne/square/gpu/fields.hpp"
#include "runtime/cpu/cpu.hpp"

namespace faltung::mersenne::gpu {
namespace {

using Narrow = MersenneField<31>;

/// The roots of all stages below each of the blocks `tops`. Block b is modulo x^n - c(b), whatever its
/// depth, where c(2^k) has the order 2^(k + 1).
template <class F>
Buffer root_table(std::span<const std::int64_t> tops, std::span<const int> stages,
                  const Accelerator& device) {
  const F field;
  const int levels = std::reduce(stages.begin(), stages.end());
  std::vector<std::array<typename F::Part, 2>> table(tops.size() << levels);
  int depth = 0;
  for (const int bits : stages) {
    const std::int64_t blocks = power_of_two(depth);
    depth += bits;
    const auto within = field::tree_roots(field, bits + 1, blocks);
    const auto above = field::tree_roots(field, depth + 1, std::ranges::max(tops) + 1);
    parallel_for(std::ssize(tops), num_threads(), [&](std::int64_t index, int) {
      for (std::int64_t block = 0; block < blocks; ++block) {
        const auto root = field.mul(above[tops[index]], within[block]);
        auto power = root;
        for (int j = 1; j < 1 << bits; ++j, power = field.mul(power, root))
          table[(index << levels) + j * blocks + block] = {F::as_factor(power.real),
                                                           F::as_factor(power.imaginary)};
      }
    });
  }
  return device.make_buffer(table);
}

template <class F>
auto odd_factors(const F& field, std::int64_t points, bool is_inverse) {
  std::array<typename F::Part, OddFactors::count> factors{};
  if (points == 1) return factors;
  const auto plain = field.odd_factors(points);
  const auto scale = field.ring.inverse(is_inverse ? points : 1);
  for (std::size_t index = 0; index < plain.size(); ++index)
    factors.at(index) = F::as_factor(field.ring.mul(plain.at(index), scale));
  factors.back() = F::as_factor(scale);
  return factors;
}

template <class Wide>
OddFactors make_odd_factors(std::int64_t points, bool is_inverse) {
  OddFactors factors{std::bit_cast<decltype(factors.wide)>(odd_factors(Wide(), points, is_inverse)), {}};
  std::ranges::copy(odd_factors(Narrow(), points, is_inverse), factors.narrow.begin());
  return factors;
}

template <class Wide>
struct alignas(16) Weight {
  std::uint32_t fraction;
  std::uint32_t narrow;
  decltype(Wide().as_weight(0, 1)) wide;
};

template <class Wide>
Buffer make_weights(std::int64_t exponent, const Split& split, const Accelerator& device) {
  const Narrow narrow;
  const Wide wide;
  std::vector<Weight<Wide>> weights;
  const std::int64_t length = split.length();
  const auto append = [&](std::int64_t word, int halvings) {
    const std::int64_t fraction = floor_mod(-exponent * word, length);
    const std::int64_t numerator = fraction - halvings * length;
    weights.push_back({static_cast<std::uint32_t>(fraction), narrow.as_weight(numerator, length),
                       wide.as_weight(numerator, length)});
  };
  // The real-FFT split doubles both operands, and the inverse transform leaves its length.
  const int gain_bits = 2 + split.height_bits + split.row_bits;
  for (std::int64_t row = 0; row < split.odd << split.height_bits; ++row)
    append(split.word_at(row >> split.height_bits, row % power_of_two(split.height_bits) << split.row_bits),
           gain_bits);
  for (std::int64_t place = 0; place < power_of_two(split.row_bits); ++place)
    append(split.word_at(place % 2 % split.odd, place), 1);
  return device.make_buffer(weights);
}

template <class Wide>
Tables make_tables_in(std::int64_t exponent, Field field, const Split& split, const Accelerator& device) {
  const auto roots_below = [&](const std::vector<std::int64_t>& tops, const std::vector<int>& stages) {
    return Buffers{root_table<Wide>(tops, stages, device),
                   has_narrow(field) ? root_table<Narrow>(tops, stages, device) : Buffer()};
  };
  // In the order of kernels/mersenne/parts/columns.cl.
  const auto block_rows = static_cast<std::size_t>(power_of_two(split.edge_bits()));
  std::vector<std::int64_t> rows(split.half_rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t rank = row / block_rows;
    const std::size_t block = row + block_rows < rows.size() ? rank + std::bit_floor(rank) : 1;
    rows[row] = static_cast<std::int64_t>(block * block_rows + row % block_rows);
  }
  std::vector<int> row_stages = split.cutting_stages();
  std::ranges::copy(split.piece_stages(), std::back_inserter(row_stages));
  return {roots_below({0}, split.column_stages()), roots_below(rows, row_stages),
          make_weights<Wide>(exponent, split, device), make_odd_factors<Wide>(split.odd, false),
          make_odd_factors<Wide>(split.odd, true)};
}

}  // namespace

Tables make_tables(std::int64_t exponent, Field field, const Split& split, const Accelerator& device) {
  return field == Field::float64_m31 ? make_tables_in<ComplexField>(exponent, field, split, device)
                                     : make_tables_in<MersenneField<61>>(exponent, field, split, device);
}

}  // namespace faltung::mersenne::gpu
