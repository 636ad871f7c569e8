// The weighted fast Galois transform on the CPU. A squaring is two passes over memory: one along the rows,
// and one that takes each strip of columns back, through the carries, and forward again while it is in the
// cache.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "ops/mersenne/square/cpu/steps.hpp"
#include "ops/mersenne/square/digits.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "runtime/cpu/schedule.hpp"
#include "runtime/cpu/scratch.hpp"

namespace faltung::mersenne::cpu {
namespace {

constexpr std::int64_t shortest_length = 512;
/// With fewer, a carry could outlast a strip, and the last bit of one would unbalance a digit by over 1%.
constexpr std::int64_t least_bits_per_word = 8;

/// Several for each further thread share the work evenly. One thread needs one segment.
constexpr std::int64_t segments_per_thread = 8;

/// For one thread.
double seconds_of(const Grid& grid, const Device& device) {
  const double levels = std::log2(grid.length) + (grid.odd() == 1 ? 0 : 1);
  const double padding = 1 + static_cast<double>(Grid::bundle) / static_cast<double>(grid.rows);
  // Empirical: a word's cost for each level, and the weights and carries as further levels.
  const double level_fmas = grid.has_m31 ? 49 : 35;
  constexpr double carry_levels = 6;
  const double fmas = level_fmas * (levels + carry_levels) * padding;
  return static_cast<double>(grid.length) * fmas / device.rates.float32_fmas;
}

class Workspace {
 public:
  explicit Workspace(const Grid& grid)
      : m61_(grid.pitch() * grid.columns()), m31_(grid.has_m31 ? grid.pitch() * grid.columns() : 0) {}

  [[nodiscard]] Spectra spectra() const { return {m61_.data(), m31_.data()}; }
  [[nodiscard]] std::int64_t bytes() const { return m61_.bytes() + m31_.bytes(); }

 private:
  Scratch<std::uint64_t> m61_;
  Scratch<std::uint32_t> m31_;
};

class TransformEngine final : public Engine {
 public:
  TransformEngine(const Grid& grid, const Device& device)
      : grid_(grid),
        tables_(grid),
        bundles_(grid.bundles(), seconds_of(grid, device) / 2),
        segments_(std::min<std::int64_t>(grid.strips(), 1 + segments_per_thread * (bundles_.workers() - 1))),
        work_(grid),
        scratch_(bundles_.workers() * bundle_scratch_bytes(grid)),
        carries_(segments_ * grid.rows) {}

  void set(Register target, const mpz_class& value) override {
    const std::vector<std::int64_t> in_order = balanced_digits(value, grid_.exponent, grid_.length);
    std::int64_t* const digits = digits_of(target);
    for_each_word([&](std::int64_t word, std::uint64_t index) { digits[index] = in_order[word]; });
  }

  mpz_class get(Register source) override {
    std::vector<std::int64_t> in_order(grid_.length);
    const std::int64_t* const digits = digits_of(source);
    for_each_word([&](std::int64_t word, std::uint64_t index) { in_order[word] = digits[index]; });
    return residue_of_digits(in_order, grid_.exponent);
  }

  void copy(Register target, Register source) override {
    if (target != source) std::copy_n(digits_of(source), grid_.length, digits_of(target));
  }

  void square(Register target, std::int64_t times) override {
    repeat(digits_of(target), times, std::nullopt);
  }

  void square_minus_two(Register target, std::int64_t times, std::int64_t shift) override {
    repeat(digits_of(target), times, shift);
  }

  void multiply(Register target, Register factor) override {
    if (target == factor) return square(target, 1);
    if (!factor_) factor_.emplace(grid_);
    spread(digits_of(target), work_);
    spread(digits_of(factor), *factor_);
    multiply_rows(*factor_);
    gather(digits_of(target), {}, false);
  }

  void synchronize() override {}

  [[nodiscard]] std::int64_t traffic_bytes() const override {
    return 4 * work_.bytes() + grid_.length * std::int64_t{sizeof(std::int64_t)};
  }

  [[nodiscard]] std::int64_t memory_bytes() const override {
    const std::int64_t words = std::ssize(registers_) * grid_.length + std::ssize(carries_);
    return tables_.bytes() + (factor_ ? 2 : 1) * work_.bytes() + scratch_.bytes() +
           words * std::int64_t{sizeof(std::int64_t)};
  }

 private:
  /// An amount to take from one digit.
  struct Decrement {
    std::int64_t strip = -1;
    std::uint64_t index = 0;
    std::int64_t amount = 0;
  };

  std::int64_t* digits_of(Register index) {
    return registers_.try_emplace(index, grid_.length).first->second.data();
  }

  template <class Visit>
  void for_each_word(const Visit& visit) const {
    const std::int64_t columns = grid_.columns();
    for (std::int64_t row = 0; row < grid_.rows; ++row) {
      for (std::int64_t column = 0; column < columns; ++column)
        visit(row * columns + column, grid_.index_of(row, column));
    }
  }

  [[nodiscard]] Decrement decrement_at(std::int64_t bit) const {
    const std::int64_t word = bit * grid_.length / grid_.exponent;
    const std::int64_t column = word % grid_.columns();
    return {column / Grid::strip, grid_.index_of(word / grid_.columns(), column),
            power_of_two(bit - ceil_div(grid_.exponent * word, grid_.length))};
  }

  void repeat(std::int64_t* digits, std::int64_t times, std::optional<std::int64_t> shift) {
    if (times > 0) spread(digits, work_);
    for (; times > 0; --times) {
      multiply_rows(work_);
      if (shift) shift = 2 * *shift % grid_.exponent;
      gather(digits, shift ? decrement_at((*shift + 1) % grid_.exponent) : Decrement{}, times > 1);
    }
  }

  void spread(const std::int64_t* digits, const Workspace& to) const {
    parallel_for(grid_.strips(), bundles_.workers(), [&](std::int64_t strip, int /*worker*/) {
      spread_strip(tables_, digits, strip, to.spectra());
    });
  }

  void multiply_rows(const Workspace& factor) const {
    bundles_.run([&](std::int64_t bundle, int worker) {
      multiply_bundle(tables_, work_.spectra(), factor.spectra(), bundle,
                      scratch_.data() + worker * bundle_scratch_bytes(grid_));
    });
  }

  [[nodiscard]] std::int64_t first_strip(std::int64_t segment) const {
    return segment * grid_.strips() / segments_;
  }

  /// Each thread carries through a segment of strips. The first of them waits for the end of the segment
  /// before.
  void gather(std::int64_t* digits, const Decrement& decrement, bool goes_on) {
    const auto finish = [&](std::int64_t strip) {
      if (strip == decrement.strip) digits[decrement.index] -= decrement.amount;
      if (goes_on) spread_strip(tables_, digits, strip, work_.spectra());
    };
    std::ranges::fill(carries_, 0);
    parallel_for(segments_, bundles_.workers(), [&](std::int64_t segment, int /*worker*/) {
      for (std::int64_t strip = first_strip(segment); strip < first_strip(segment + 1); ++strip) {
        gather_strip(tables_, work_.spectra(), strip, &carries_[segment * grid_.rows], digits);
        if (strip != first_strip(segment)) finish(strip);
      }
    });
    parallel_for(segments_, bundles_.workers(), [&](std::int64_t segment, int /*worker*/) {
      const std::int64_t* const carries = &carries_[floor_mod(segment - 1, segments_) * grid_.rows];
      for (std::int64_t row = 0; row < grid_.rows; ++row)
        absorb(carries[(segment == 0 ? row - 1 : row) & (grid_.rows - 1)], row, first_strip(segment), digits);
      finish(first_strip(segment));
    });
  }

  void absorb(std::int64_t carry, std::int64_t row, std::int64_t strip, std::int64_t* digits) const {
    for (std::int64_t column = strip * Grid::strip; carry != 0; ++column) {
      std::int64_t& digit = digits[grid_.index_of(row, column)];
      digit += carry;
      if ((column + 1) % Grid::strip == 0) return;
      const std::int64_t width = tables_.width(row, column);
      carry = (digit + power_of_two(width - 1)) >> width;
      digit -= carry * power_of_two(width);
    }
  }

  Grid grid_;
  Tables tables_;
  Schedule bundles_;
  std::int64_t segments_;
  Workspace work_;
  std::optional<Workspace> factor_;
  Scratch<std::byte> scratch_;
  std::vector<std::int64_t> carries_;  ///< Out of each segment, for each row.
  std::map<Register, Scratch<std::int64_t>> registers_;
};

/// Both a strip and a line should fit the second-level cache. Few rows would waste much of the last bundle.
std::int64_t rows_for(std::int64_t length) {
  const std::int64_t balanced = power_of_two((ceil_log2(length) - 1) / 2);
  return std::min(std::max<std::int64_t>(balanced, 256), (length & -length) / Grid::strip);
}

template <Field Kind>
std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr std::size_t most_recipes = 3;
  std::vector<Recipe> found;
  for (const std::int64_t length :
       transform_lengths(std::max(problem.least_length, shortest_length),
                         std::min(problem.most_length, problem.exponent / least_bits_per_word))) {
    const Grid grid{problem.exponent, length, rows_for(length), Kind == Field::m31_m61};
    const double capacity = most_bits_per_word(Kind, problem.safety, length) * static_cast<double>(length);
    if (grid.rows < 2 * Grid::bundle || static_cast<double>(problem.exponent) > capacity) continue;
    const Schedule pass(grid.bundles(), seconds_of(grid, device) / 2);
    found.push_back(
        {{{"length", length}, {"rows", grid.rows}}, 2 * pass.elapsed_seconds(device.info.compute_units)});
    if (found.size() == most_recipes) break;
  }
  return found;
}

template <Field Kind>
std::unique_ptr<Engine> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  const Grid grid{problem.exponent, parameters.at("length"), parameters.at("rows"), Kind == Field::m31_m61};
  return std::make_unique<TransformEngine>(grid, device);
}

}  // namespace

template <>
Solver solver<"m31-m61">() {
  return {nullptr, recipes<Field::m31_m61>, build<Field::m31_m61>};
}

template <>
Solver solver<"m61">() {
  return {nullptr, recipes<Field::m61>, build<Field::m61>};
}

}  // namespace faltung::mersenne::cpu
