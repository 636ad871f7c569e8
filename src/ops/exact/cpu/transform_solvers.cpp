// The CPU's number-theoretic and Galois transforms differ only in their primes. A recipe is a length of line.

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/exact/cpu/joiner.hpp"
#include "ops/exact/cpu/transform_executor.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::exact::cpu {
namespace {

using field::LineShape;
using Primes = std::vector<std::uint64_t>;

enum class Method { ntt, galois };

struct Design {
  LineShape shape;
  Primes primes;
};

/// One list serves all short lines, so that planning them searches for nothing.
Primes primes_with_roots(std::uint64_t order, std::uint64_t limit) {
  constexpr std::uint64_t common_order = std::uint64_t{63} << 14;
  static const Primes common = field::primes_for(common_order, field::lazy_limit);
  return limit == field::lazy_limit && common_order % order == 0 ? common : field::primes_for(order, limit);
}

/// As few as determine the problem, or none if all do not.
Primes enough_primes(const Problem& problem, Method method, std::uint64_t order, std::uint64_t limit) {
  Primes primes;
  if (method == Method::galois) {
    for (const Primes& fields :
         {Primes{field::mersenne_31}, {field::mersenne_61}, {field::mersenne_31, field::mersenne_61}}) {
      primes = fields;
      if (is_determined_by(primes, problem)) return primes;
    }
  }
  for (const std::uint64_t prime : primes_with_roots(order, limit)) {
    if (field::is_mersenne(prime) || primes.size() == Joiner::most_moduli) continue;
    primes.insert(primes.begin(), prime);
    if (is_determined_by(primes, problem)) return primes;
  }
  return {};
}

/// For one thread, with a hold and a run. The figures are nanoseconds with eight lanes.
double seconds_of(const Problem& problem, const Design& design, const Device& device) {
  const LineShape& shape = design.shape;
  const auto chunks = static_cast<double>(Chunks(problem, shape.length()).count);
  const double columns = shape.odd == 1 ? 0 : shape.odd == 3 ? 0.6 : 0.9;
  const double transform = 0.11 * std::log2(shape.leaves()) + columns + 0.25;
  const double leaves = 0.12 * static_cast<double>(shape.leaf);
  const double fresh_memory = shape.length() > power_of_two(16) ? 1.6 : 0.5;
  const double vector_slowness = std::min(48e9 / device.rates.float32_fmas, 6.0);
  const double galois_slowness = std::max(vector_slowness, 1.0);  // Its vectors stop at eight lanes.
  double lines = 0;
  for (const std::uint64_t prime : design.primes)
    lines += prime == field::mersenne_61   ? 4.8 * galois_slowness
             : prime == field::mersenne_31 ? 1.9 * galois_slowness
             : prime > field::lazy_limit   ? 1.3 * vector_slowness
                                           : vector_slowness;
  const double each = (2 * chunks + 1) * transform + chunks * leaves + fresh_memory;
  const auto primes = static_cast<double>(design.primes.size());
  const auto terms = static_cast<double>(volume(problem.a.extents) + volume(problem.b.extents));
  return 1e-9 * (lines * each * static_cast<double>(shape.length()) + 1.2 * terms +
                 (0.8 + 0.8 * primes) * static_cast<double>(volume(problem.output)) +
                 (8000 + 400 * chunks) * primes);
}

/// Where primes with the roots are too few, or the modulus lacks them, longer leaves need fewer.
std::optional<Design> design_for(const Problem& problem, Method method, LineShape shape,
                                 const Device& device) {
  shape.is_negacyclic = problem.natural_wrap == Wrap::negacyclic;
  std::optional<Design> best;
  const auto consider = [&](const Design& design) {
    if (design.primes.empty()) return;
    if (!best || seconds_of(problem, design, device) < seconds_of(problem, *best, device)) best = design;
  };
  const std::uint64_t modulus =
      problem.result == Result::residues && method == Method::ntt ? problem.modulus : 0;
  for (; shape.leaf <= LineShape::longest_leaf && shape.leaves() >= 4; shape.leaf *= 2) {
    const std::uint64_t order = shape.odd * shape.order();
    if (modulus < field::mersenne_31 && modulus % order == 1 && field::is_prime(modulus)) {
      consider({shape, {modulus}});
      break;
    }
    if (best) continue;
    consider({shape, enough_primes(problem, method, order, field::lazy_limit)});
    if (shape.leaves() > power_of_two(18))
      consider({shape, enough_primes(problem, method, order, 2 * field::lazy_limit)});
  }
  return best;
}

/// For a line of this length. Here the Galois transform packs halves, so its own wrap is negacyclic.
Problem as_transformed(const Problem& problem, Method method, std::int64_t length) {
  const bool is_natural =
      length == volume(problem.output) && (method == Method::ntt || problem.wrap == Wrap::negacyclic);
  return is_natural ? with_natural_wrap(problem, field::winograd_lengths) : problem;
}

/// The shortest line of each family that takes the whole problem, and a few that take it in chunks. A line
/// that wraps by itself need not be the best, since the modulus may lack the roots for its length.
std::vector<LineShape> shapes_for(const Problem& problem, Method method) {
  const auto shortest = [](std::int64_t odd, std::int64_t length) {
    return LineShape{odd, power_of_two(std::max(ceil_log2(ceil_div(length, odd)), 5))};
  };
  const std::int64_t whole = least_cyclic_length(problem);
  std::vector<LineShape> shapes;
  shapes.reserve(field::winograd_lengths.size());
  for (const std::int64_t odd : field::winograd_lengths) shapes.push_back(shortest(odd, whole));
  if (problem.wrap != Wrap::none) {
    const std::int64_t period = volume(problem.output);
    if (as_transformed(problem, method, period).natural_wrap != Wrap::none)
      shapes.push_back(shortest(period / (period & -period), period));
    return shapes;
  }
  for (const std::int64_t odd : {1, 3}) {
    LineShape shape = shortest(odd, std::max<std::int64_t>(Chunks::overlap(problem) * 3 / 2, 512));
    for (int step = 0; step < 4 && shape.length() < whole; ++step, shape.row_length *= 2)
      shapes.push_back(shape);
  }
  return shapes;
}

template <Method Which>
std::vector<Recipe> recipes(const Problem& given, const Device& device) {
  std::vector<Recipe> recipes;
  for (const LineShape& shape : shapes_for(given, Which)) {
    const Problem problem = as_transformed(given, Which, shape.length());
    const std::optional<Design> design = design_for(problem, Which, shape, device);
    if (!design) continue;
    const double seconds = seconds_of(problem, *design, device);
    const int workers = transform_workers(seconds, Chunks(problem, shape.length()).count);
    const double speedup = 1 + 0.8 * (std::min(workers, device.info.compute_units) - 1);
    recipes.push_back(
        {{{"length", shape.length()}, {"primes", std::ssize(design->primes)}}, seconds / speedup});
  }
  return recipes;
}

template <Method Which>
std::unique_ptr<Executor> build(const Problem& given, const Parameters& parameters, const Device& device) {
  const std::int64_t length = parameters.at("length");
  const Problem problem = as_transformed(given, Which, length);
  const std::int64_t row_length = length & -length;
  const Design design = design_for(problem, Which, {length / row_length, row_length}, device).value();
  return make_transform_executor(problem, design.shape, design.primes, seconds_of(problem, design, device));
}

}  // namespace

template <>
Solver solver<"ntt">() {
  return {nullptr, recipes<Method::ntt>, build<Method::ntt>};
}

template <>
Solver solver<"galois">() {
  return {nullptr, recipes<Method::galois>, build<Method::galois>};
}

}  // namespace faltung::exact::cpu
