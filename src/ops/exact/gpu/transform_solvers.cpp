// The methods "ntt" and "galois" on a GPU. A recipe is a family of lengths, an odd number times a power of
// two, and a size of tiles. "ntt" takes as many primes as the bound needs. "galois" takes 2^31 - 1, 2^61 - 1
// or both, and primes besides only past their 92 bits.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/exact/gpu/combiner.hpp"
#include "ops/exact/gpu/spreader.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/primes.hpp"
#include "transform/field/winograd.hpp"

namespace faltung::exact::gpu {
namespace {

using Moduli = std::vector<std::uint64_t>;

enum class Method { ntt, galois };

constexpr std::int64_t shortest_line = 128;
constexpr std::int64_t shortest_leaf = 8;
constexpr std::int64_t longest_leaf = 120;
constexpr std::array<std::int64_t, 8> leaf_factors{1, 3, 5, 7, 9, 11, 13, 15};

struct Primes {
  Moduli moduli;
  NttShape shape;
};

struct Layout {
  std::int64_t odd = 1;
  std::int64_t length = 0;
  std::vector<field::TreeShape> fields;  ///< Of Mersenne primes.
  std::optional<Primes> primes;
};

std::span<const std::int64_t> odd_factors(Method method) {
  if (method == Method::galois) return field::winograd_lengths;
  return leaf_factors;
}

/// The Galois transform packs neighbours, so its own wrap is cyclic.
Problem as_transformed(const Problem& problem, Method method) {
  const bool is_natural = method == Method::ntt || problem.wrap == Wrap::cyclic;
  return is_natural ? with_natural_wrap(problem, odd_factors(method)) : problem;
}

std::int64_t length_of(std::int64_t odd, const Problem& problem, Method method) {
  const std::int64_t least =
      std::max(least_cyclic_length(problem), shortest_line * (method == Method::galois ? odd : 1));
  return odd << ceil_log2(ceil_div(least, odd));
}

/// The largest primes below the limit that complete `moduli`, or none if there are too few.
Moduli primes_to_add(Moduli moduli, std::uint64_t order, std::uint64_t limit, const Problem& problem) {
  const std::ptrdiff_t given = std::ssize(moduli);
  while (!is_determined_by(moduli, problem)) {
    limit = field::largest_prime_for(order, limit);
    if (limit == 0 || moduli.size() == Combiner::most_moduli) return {};
    moduli.push_back(limit);
  }
  return {moduli.begin() + given, moduli.end()};
}

double seconds_of(const Primes& primes, const Problem& problem, const Device& device) {
  const std::int64_t lines = std::ssize(primes.moduli);
  return primes.shape.seconds(lines, device) +
         (needs_no_combining(problem, primes.moduli)
              ? 0
              : combining_seconds(problem, lines * primes.shape.length(), device));
}

/// Long transforms have few primes, and the problem's own may have few roots, so longer leaves may pay.
std::optional<Primes> cheapest_primes(const Moduli& given, const Layout& layout, std::int64_t tile_words,
                                      const Problem& problem, const Device& device) {
  constexpr std::int64_t common_order = 1 << 20;  // Dozens of primes have such roots.
  const bool may_use_own = given.empty() && problem.modulus > 2 && problem.modulus < 2 * field::lazy_limit &&
                           field::is_prime(problem.modulus);
  const std::int64_t shortest = layout.odd << ceil_log2(ceil_div(shortest_leaf, layout.odd));
  std::optional<Primes> best;
  for (std::int64_t leaf = shortest; leaf <= std::min(longest_leaf, layout.length / 4); leaf *= 2) {
    const auto tiles = ntt_tiles(leaf, layout.length / leaf, tile_words, device.limits);
    if (!tiles) break;
    NttShape shape{.leaf = leaf, .is_negacyclic = problem.natural_wrap == Wrap::negacyclic, .tiles = *tiles};
    std::vector<Moduli> choices;
    if (may_use_own && (problem.modulus - 1) % shape.order() == 0) choices.push_back({problem.modulus});
    if (leaf == shortest || shape.order() > common_order) {
      for (const std::uint64_t limit : {field::lazy_limit, 2 * field::lazy_limit})
        choices.push_back(primes_to_add(given, shape.order(), limit, problem));
    }
    for (const Moduli& moduli : choices) {
      if (moduli.empty()) continue;
      shape.is_lazy = moduli.front() < field::lazy_limit;
      const Primes primes{moduli, shape};
      if (!best || seconds_of(primes, problem, device) < seconds_of(*best, problem, device)) best = primes;
    }
  }
  return best;
}

Moduli mersenne_primes_for(const Problem& problem) {
  for (const std::uint64_t prime : {field::mersenne_31, field::mersenne_61}) {
    if (is_determined_by(std::array{prime}, problem)) return {prime};
  }
  return {field::mersenne_61, field::mersenne_31};
}

/// A tile counts pairs of residues.
std::optional<Layout> layout_of(Method method, const Problem& problem, const Parameters& parameters,
                                const Device& device) {
  const std::int64_t odd = parameters.at("odd");
  const std::int64_t tile = parameters.at("tile");
  Layout layout{odd, length_of(odd, problem, method), {}, {}};
  if (problem.natural_wrap != Wrap::none && layout.length != least_cyclic_length(problem))
    return std::nullopt;
  const Moduli moduli = method == Method::galois ? mersenne_primes_for(problem) : Moduli{};
  for (const std::uint64_t prime : moduli) {
    layout.fields.push_back({prime == field::mersenne_61 ? ElementType::uint64 : ElementType::uint32,
                             ceil_log2(layout.length / odd / 2), ceil_log2(tile)});
    if (!field::tree_passes(layout.fields.back(), device.limits)) return std::nullopt;
  }
  if (is_determined_by(moduli, problem)) return layout;
  layout.primes = cheapest_primes(moduli, layout, 2 * tile, problem, device);
  return layout.primes ? std::optional(layout) : std::nullopt;
}

double seconds_of(const Layout& layout, const Problem& problem, const Device& device) {
  double seconds = transfer_seconds(problem, device);
  if (layout.primes) seconds += seconds_of(*layout.primes, problem, device);
  for (const field::TreeShape& shape : layout.fields) {
    const std::int64_t words = layout.length * size_of(shape.part) / 4;
    seconds += field::convolution_seconds(shape, layout.odd, device) +
               Spreader::seconds(layout.odd, words, device) + combining_seconds(problem, words, device);
  }
  return seconds;
}

/// Those of the few shortest lengths that serve.
template <Method Which>
std::vector<Recipe> recipes(const Problem& given, const Device& device) {
  constexpr int lengths_tried = Which == Method::ntt ? 2 : 4;
  constexpr std::int64_t usual_tile = 4096;
  const Problem problem = as_transformed(given, Which);
  std::vector<std::int64_t> families(odd_factors(Which).begin(), odd_factors(Which).end());
  std::ranges::sort(families, {}, [&](std::int64_t odd) { return length_of(odd, problem, Which); });
  std::vector<Recipe> found;
  int tried = 0;
  for (const std::int64_t odd : families) {
    for (const std::int64_t tile : {usual_tile, Which == Method::ntt ? 2 * usual_tile : usual_tile / 2}) {
      // Short lines do not fill the tiles of either size.
      const std::int64_t filling = Which == Method::ntt ? usual_tile * usual_tile : 2 * odd * tile;
      if (tile != usual_tile && length_of(odd, problem, Which) < filling) continue;
      const Parameters parameters{{"odd", odd}, {"tile", tile}};
      const auto layout = layout_of(Which, problem, parameters, device);
      if (!layout) continue;
      found.push_back({parameters, seconds_of(*layout, problem, device)});
      tried += tile == usual_tile ? 1 : 0;
    }
    if (tried == lengths_tried) break;
  }
  return found;
}

template <Method Which>
std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!recipes<Which>(problem, device).empty()) return std::nullopt;
  return fmt::format(
      "too few primes have roots of unity for {} terms of {} bits, or the device's groups are too small",
      least_cyclic_length(as_transformed(problem, Which)), bound_bits(problem));
}

template <Method Which>
std::unique_ptr<Executor> build(const Problem& given, const Parameters& parameters, const Device& device) {
  const Problem problem = as_transformed(given, Which);
  const Accelerator& accelerator = as_accelerator(device);
  const Layout layout = layout_of(Which, problem, parameters, device).value();
  std::vector<Channels> channels;
  channels.reserve(layout.fields.size() + 1);
  for (const field::TreeShape& shape : layout.fields) {
    channels.push_back({{shape.part == ElementType::uint64 ? field::mersenne_61 : field::mersenne_31},
                        make_galois_convolver(problem, layout.odd, shape, accelerator)});
  }
  if (layout.primes) {
    const auto& [moduli, shape] = *layout.primes;
    if (channels.empty() && needs_no_combining(problem, moduli))
      return make_own_prime_executor(problem, shape, accelerator);
    channels.push_back({moduli, make_ntt_convolver(problem, moduli, shape, accelerator)});
  }
  return make_residue_executor(problem, layout.length, std::move(channels), accelerator);
}

}  // namespace

template <>
Solver solver<"ntt">() {
  return {objection<Method::ntt>, recipes<Method::ntt>, build<Method::ntt>};
}

template <>
Solver solver<"galois">() {
  return {objection<Method::galois>, recipes<Method::galois>, build<Method::galois>};
}

}  // namespace faltung::exact::gpu
