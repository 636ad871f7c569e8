// Sums as they are written, in the narrowest integers that the bound allows. The smaller operand gives the
// taps. A job is a tile of the output: it converts each row of the other operand that reaches the tile once,
// and adds it to every row of sums that it reaches.

#include <atomic>
#include <cstring>

#include "ops/exact/cpu/direct_terms.hpp"
#include "ops/exact/solver.hpp"
#include "runtime/cpu/interruption.hpp"
#include "runtime/cpu/schedule.hpp"

namespace faltung::exact::cpu {
namespace {

constexpr std::int64_t tile_rows = 16;
constexpr std::int64_t tile_width = 512;
constexpr std::int64_t most_taps_at_once = 1024;

Triple tiles_of(const Problem& problem) {
  return {problem.output[0], ceil_div(problem.output[1], tile_rows), ceil_div(problem.output[2], tile_width)};
}

enum class Width { sums_32, terms_32, sums_64, sums_128, any };

Width width_of(const Problem& problem) {
  const int bits = bound_bits(problem);
  const std::uint64_t largest = std::max(problem.a.largest, problem.b.largest);
  if (bits < 32) return Width::sums_32;
  if (bits < 64) return largest >> 31 == 0 ? Width::terms_32 : Width::sums_64;
  return bits < 128 && largest >> 63 == 0 ? Width::sums_128 : Width::any;
}

Schedule schedule_of(const Problem& problem, const Device& device) {
  const double lanes = std::max(1.0, device.rates.float32_fmas / 6e9);
  const Width width = width_of(problem);
  const std::array product_nanoseconds{0.5 / lanes, 1 / lanes, 0.5, 0.8, 2.0};
  const Triple& taps = (has_smaller_a(problem) ? problem.a : problem.b).extents;
  const Triple& source = (has_smaller_a(problem) ? problem.b : problem.a).extents;
  const auto rows = static_cast<double>(problem.output[0] * problem.output[1]);
  const auto row_pairs =
      rows * static_cast<double>(std::min(taps[0], source[0]) * std::min(taps[1], source[1]));
  const auto products = static_cast<double>(round_up(problem.output[2], width <= Width::terms_32 ? 32 : 2)) *
                        static_cast<double>(std::min(taps[2], source[2] + tile_width) + 2);
  const double per_sum = problem.modulus == 0 ? 1 : width == Width::any ? 20 : 8;
  const double nanoseconds = row_pairs * (15 + products * product_nanoseconds.at(static_cast<int>(width))) +
                             per_sum * static_cast<double>(volume(problem.output));
  return {volume(tiles_of(problem)), 1e-9 * nanoseconds};
}

template <class Term, class Sum>
class DirectExecutor final : public Executor {
 public:
  using Accumulate = void (*)(const Products<Term>&, Sum*);

  DirectExecutor(const Problem& problem, const Device& device, Accumulate add_products)
      : problem_(problem),
        is_swapped_(has_smaller_a(problem)),
        source_(is_swapped_ ? problem.b : problem.a),
        kernel_(is_swapped_ ? problem.a : problem.b),
        schedule_(schedule_of(problem, device)),
        add_products_(add_products),
        pitch_(round_up(std::min(tile_width, problem.output[2]), direct_step)),
        taps_(volume(kernel_.extents)),
        held_(is_swapped_ ? ceil_div(volume(source_.extents) * size_of(source_.type), 8) : 0),
        workspaces_(schedule_.workers(),
                    {std::vector<Term>(pitch_ + std::min(most_taps_at_once, kernel_.extents[2])),
                     std::vector<Sum>(pitch_ * std::min(tile_rows, problem.output[1]))}) {}

  void hold(const Address& b, Stream /*stream*/) override {
    if (!is_swapped_) return set_taps(bytes_at(b));
    std::memcpy(held_.data(), bytes_at(b), volume(source_.extents) * size_of(source_.type));
  }

  bool run(const Address& a, const Address& out, Stream /*stream*/) override {
    if (is_swapped_) set_taps(bytes_at(a));
    const void* const source = is_swapped_ ? static_cast<const void*>(held_.data()) : bytes_at(a);
    std::atomic<bool> fits = true;
    schedule_.run([&](std::int64_t job, int worker) {
      if (!sum_tile(source, tile_at(job), workspaces_[worker],
                    reinterpret_cast<std::int64_t*>(bytes_at(out))))
        fits = false;
    });
    return fits;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    const auto bytes = [](const auto& values) { return std::ssize(std::as_bytes(std::span(values))); };
    return bytes(taps_) + bytes(held_) +
           std::ssize(workspaces_) * (bytes(workspaces_.front().window) + bytes(workspaces_.front().sums));
  }

 private:
  struct Workspace {
    std::vector<Term> window;
    std::vector<Sum> sums;
  };

  struct Tile {
    Triple corner;  ///< Within the output.
    std::int64_t rows;
    std::int64_t width;
  };

  struct Interval {
    std::int64_t begin;
    std::int64_t end;
  };

  [[nodiscard]] Tile tile_at(std::int64_t job) const {
    const Triple tiles = tiles_of(problem_);
    const Triple corner{job / tiles[2] / tiles[1], job / tiles[2] % tiles[1] * tile_rows,
                        job % tiles[2] * tile_width};
    return {corner, std::min(tile_rows, problem_.output[1] - corner[1]),
            std::min(tile_width, problem_.output[2] - corner[2])};
  }

  /// Reversed along every axis, so that the sums are correlations.
  void set_taps(const void* values) {
    with_integers(kernel_.type, values, [&](const auto* typed) {
      load_terms(typed, std::ssize(taps_), problem_.modulus, taps_.data());
    });
    std::ranges::reverse(taps_);
  }

  /// The part of an interval that has terms. With a wrap, those below zero come from the far end.
  [[nodiscard]] Interval clipped(std::size_t axis, std::int64_t begin, std::int64_t end) const {
    return {problem_.wrap == Wrap::none ? std::max<std::int64_t>(begin, 0) : begin,
            std::min(end, source_.extents.at(axis))};
  }

  void load_window(const void* source, const Triple& first, std::int64_t count, Term* window) const {
    const Triple& extents = source_.extents;
    const std::int64_t row = floor_mod(first[0], extents[0]) * extents[1] + floor_mod(first[1], extents[1]);
    const auto load = [&](std::int64_t begin, std::int64_t end) {
      if (begin >= end) return;
      Term* const terms = window + (begin - first[2]);
      with_integers(source_.type, source, [&](const auto* typed) {
        load_terms(typed + row * extents[2] + floor_mod(begin, extents[2]), end - begin, problem_.modulus,
                   terms);
      });
      const bool has_odd_turns = ((first[0] < 0) != (first[1] < 0)) != (begin < 0);
      if (problem_.wrap == Wrap::negacyclic && has_odd_turns)
        std::transform(terms, terms + (end - begin), terms, negated<Term>);
    };
    const auto [begin, end] = clipped(2, first[2], first[2] + count);
    std::fill(window, window + (begin - first[2]), Term{});
    load(begin, std::min<std::int64_t>(end, 0));
    load(std::max<std::int64_t>(begin, 0), end);
    std::fill(window + (end - first[2]), window + count, Term{});
  }

  /// Adds the source's row (z, y) to the tile, whose first sum has its first tap at `origin`.
  void add_row(const void* source, const Tile& tile, const Triple& origin, std::int64_t z, std::int64_t y,
               Workspace& workspace) const {
    const Triple& extents = kernel_.extents;
    const std::int64_t below = y - origin[1];
    const std::int64_t first_tap =
        problem_.wrap == Wrap::none ? std::max<std::int64_t>(0, 1 - tile.width - origin[2]) : 0;
    const std::int64_t end_tap = std::min(extents[2], source_.extents[2] - origin[2]);
    for (std::int64_t tap = first_tap; tap < end_tap; tap += most_taps_at_once) {
      const std::int64_t tap_count = std::min(most_taps_at_once, end_tap - tap);
      load_window(source, {z, y, origin[2] + tap}, tile.width + tap_count - 1, workspace.window.data());
      for (std::int64_t row = std::max<std::int64_t>(0, below - extents[1] + 1);
           row < std::min(tile.rows, below + 1); ++row) {
        const Term* const taps = &taps_[((z - origin[0]) * extents[1] + below - row) * extents[2] + tap];
        add_products_({workspace.window.data(), taps, tile.width, tap_count}, &workspace.sums[row * pitch_]);
      }
    }
  }

  bool sum_tile(const void* source, const Tile& tile, Workspace& workspace, std::int64_t* out) const {
    Triple origin{};
    for (std::size_t axis = 0; axis < origin.size(); ++axis)
      origin.at(axis) = problem_.start.at(axis) + tile.corner.at(axis) - kernel_.extents.at(axis) + 1;
    std::fill_n(workspace.sums.begin(), tile.rows * pitch_, Sum{});
    const Interval planes = clipped(0, origin[0], origin[0] + kernel_.extents[0]);
    const Interval rows = clipped(1, origin[1], origin[1] + tile.rows + kernel_.extents[1] - 1);
    for (std::int64_t z = planes.begin; z < planes.end; ++z) {
      for (std::int64_t y = rows.begin; y < rows.end; ++y) add_row(source, tile, origin, z, y, workspace);
    }
    const Triple& output = problem_.output;
    out += (tile.corner[0] * output[1] + tile.corner[1]) * output[2] + tile.corner[2];
    bool fits = true;
    for (std::int64_t row = 0; row < tile.rows; ++row)
      fits &= store_sums(&workspace.sums[row * pitch_], tile.width, problem_.modulus, out + row * output[2]);
    return fits;
  }

  Problem problem_;
  bool is_swapped_;
  Operand source_;
  Operand kernel_;
  Schedule schedule_;
  Accumulate add_products_;
  std::int64_t pitch_;  ///< Of the rows of sums.
  std::vector<Term> taps_;
  std::vector<std::uint64_t> held_;  ///< The bytes of `b`, if that is the source.
  std::vector<Workspace> workspaces_;
};

/// Long multiplication, a row for each limb of `b`.
class LimbExecutor final : public Executor {
 public:
  explicit LimbExecutor(const Problem& problem)
      : a_size_(problem.a.extents[2] / 2), b_(problem.b.extents[2] / 2) {}

  void hold(const Address& b, Stream /*stream*/) override {
    std::memcpy(b_.data(), bytes_at(b), 8 * b_.size());
  }

  bool run(const Address& a, const Address& out, Stream /*stream*/) override {
    const auto* const limbs = reinterpret_cast<const std::uint64_t*>(bytes_at(a));
    auto* row = reinterpret_cast<std::uint64_t*>(bytes_at(out));
    std::fill_n(row, a_size_, 0);
    for (const std::uint64_t factor : b_) {
      Interruption::poll();
      field::Uint128 carry = 0;
      for (std::int64_t index = 0; index < a_size_; ++index, carry >>= 64)
        row[index] = static_cast<std::uint64_t>(carry += field::Uint128{limbs[index]} * factor + row[index]);
      row++[a_size_] = static_cast<std::uint64_t>(carry);
    }
    return true;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return 8 * std::ssize(b_); }

 private:
  std::int64_t a_size_;
  std::vector<std::uint64_t> b_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr double seconds_per_digit_pair = 0.35e-9;
  if (problem.result == Result::limbs)
    return {{{}, seconds_per_digit_pair * static_cast<double>(problem.a.extents[2] * problem.b.extents[2])}};
  constexpr std::array sum_bits{32, 64, 64, 128, 192};
  return {{{{"bits", sum_bits.at(static_cast<int>(width_of(problem)))}},
           schedule_of(problem, device).elapsed_seconds(device.info.compute_units)}};
}

template <class Term, class Sum>
std::unique_ptr<Executor> make_executor(const Problem& problem, const Device& device,
                                        void (*add_products)(const Products<Term>&, Sum*) = accumulate) {
  return std::make_unique<DirectExecutor<Term, Sum>>(problem, device, add_products);
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& device) {
  if (problem.result == Result::limbs) return std::make_unique<LimbExecutor>(problem);
  switch (width_of(problem)) {
    case Width::sums_32:
      return make_executor<std::int32_t, std::int32_t>(problem, device);
    case Width::terms_32:
      return make_executor(problem, device, accumulate_short);
    case Width::sums_64:
      return make_executor<std::int64_t, std::int64_t>(problem, device);
    case Width::sums_128:
      return make_executor<std::int64_t, Int128>(problem, device);
    default:
      return make_executor<WideTerm, WideSum>(problem, device);
  }
}

}  // namespace

template <>
Solver solver<"direct">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::exact::cpu
