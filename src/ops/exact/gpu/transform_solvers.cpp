// The methods "ntt" and "galois" on a GPU. A recipe is a family of lengths, 1, 3, 7 or 9 times a power of
// two, and a size of tiles. "ntt" takes as many primes as the bound needs. "galois" takes 2^31 - 1, 2^61 - 1
// or both, and primes besides only past their 92 bits.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/exact/gpu/combiner.hpp"
#include "ops/exact/gpu/transforms.hpp"
#include "transform/field/modular.hpp"
#include "transform/field/primes.hpp"

namespace faltung::exact::gpu {
namespace {

using Moduli = std::vector<std::uint64_t>;

constexpr std::int64_t least_row_bits = 6;
constexpr std::int64_t most_untransformed_bits = 5;

/// Moduli that one kind of transform serves.
struct Group {
  Moduli moduli;
  field::TreeShape shape;
};

struct Layout {
  std::int64_t odd = 1;
  std::int64_t row_bits = 0;  ///< Of pairs of residues.
  std::vector<Group> groups;
};

double seconds_of(const Group& group, std::int64_t odd, const Device& device) {
  return field::convolution_seconds(group.shape, odd * std::ssize(group.moduli), device);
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

/// Long transforms have few primes, so it may pay to stop early.
std::optional<Group> cheapest_primes(const Moduli& given, const Layout& layout, std::int64_t tile_bits,
                                     const Problem& problem, const Device& device) {
  const bool may_use_own = given.empty() && problem.modulus > 2 && problem.modulus < 2 * field::lazy_limit &&
                           field::is_prime(problem.modulus);
  std::optional<Group> best;
  for (std::int64_t bits = 0; bits <= most_untransformed_bits && bits < layout.row_bits; ++bits) {
    const std::uint64_t order = layout.odd << (layout.row_bits - bits);
    std::vector<Moduli> choices;
    if (may_use_own && (problem.modulus - 1) % order == 0) choices.push_back({problem.modulus});
    if (bits == 0 || order > power_of_two(20)) {
      for (const std::uint64_t limit : {field::lazy_limit, 2 * field::lazy_limit})
        choices.push_back(primes_to_add(given, order, limit, problem));
    }
    for (const Moduli& primes : choices) {
      if (primes.empty()) continue;
      const Group group{
          primes,
          {false, ElementType::uint32, layout.row_bits, bits, tile_bits, primes.front() < field::lazy_limit}};
      if (!field::tree_passes(group.shape, device.limits)) continue;
      if (!best || seconds_of(group, layout.odd, device) < seconds_of(*best, layout.odd, device))
        best = group;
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

std::optional<Layout> layout_of(bool is_galois, const Problem& problem, const Parameters& parameters,
                                const Device& device) {
  Layout layout{parameters.at("odd"), 0, {}};
  layout.row_bits = std::max<std::int64_t>(ceil_log2(ceil_div(least_cyclic_length(problem), 2 * layout.odd)),
                                           least_row_bits);
  if (problem.is_periodic && 2 * layout.odd << layout.row_bits != least_cyclic_length(problem))
    return std::nullopt;
  const std::int64_t tile_bits = ceil_log2(parameters.at("tile"));
  const Moduli moduli = is_galois ? mersenne_primes_for(problem) : Moduli{};
  for (const std::uint64_t prime : moduli) {
    const ElementType part = prime == field::mersenne_61 ? ElementType::uint64 : ElementType::uint32;
    layout.groups.push_back({{prime}, {true, part, layout.row_bits, 0, tile_bits}});
    if (!field::tree_passes(layout.groups.back().shape, device.limits)) return std::nullopt;
  }
  if (is_determined_by(moduli, problem)) return layout;
  const auto primes = cheapest_primes(moduli, layout, tile_bits, problem, device);
  if (!primes) return std::nullopt;
  layout.groups.push_back(*primes);
  return layout;
}

template <bool IsGalois>
std::vector<Recipe> recipes(const Problem& given, const Device& device) {
  const Problem problem = with_natural_wrap(given);
  std::vector<Recipe> found;
  const std::int64_t least = least_cyclic_length(problem);
  for (const std::int64_t odd : {1, 3, 7, 9}) {
    for (const std::int64_t tile : {4096, IsGalois ? 2048 : 8192}) {
      if (tile != 4096 && least < 2 * odd * tile) continue;
      const Parameters parameters{{"odd", odd}, {"tile", tile}};
      const auto layout = layout_of(IsGalois, problem, parameters, device);
      if (!layout) continue;
      double seconds = 0;
      std::int64_t words = 0;
      for (const Group& group : layout->groups) {
        seconds += seconds_of(group, odd, device);
        words += std::ssize(group.moduli) * size_of(group.shape.part) / 2 * odd << layout->row_bits;
      }
      found.push_back({parameters, seconds + residue_seconds(problem, odd, words, device)});
    }
  }
  return found;
}

template <bool IsGalois>
std::optional<std::string> objection(const Problem& given, const Device& device) {
  const Problem problem = with_natural_wrap(given);
  for (const std::int64_t odd : {1, 3, 7, 9}) {
    if (layout_of(IsGalois, problem, {{"odd", odd}, {"tile", 4096}}, device)) return std::nullopt;
  }
  return fmt::format(
      "too few primes have roots of unity for {} terms of {} bits, or the device's groups are too small",
      least_cyclic_length(problem), bound_bits(problem));
}

template <bool IsGalois>
std::unique_ptr<Executor> build(const Problem& given, const Parameters& parameters, const Device& device) {
  const Problem problem = with_natural_wrap(given);
  const Accelerator& accelerator = as_accelerator(device);
  const Layout layout = layout_of(IsGalois, problem, parameters, device).value();
  std::vector<Channels> channels;
  channels.reserve(layout.groups.size());
  for (const auto& [moduli, shape] : layout.groups) {
    channels.push_back({moduli, shape.is_galois
                                    ? make_galois_convolver(layout.odd, shape, accelerator)
                                    : make_ntt_convolver(moduli, layout.odd, shape, accelerator)});
  }
  return make_residue_executor(problem, layout.odd, std::int64_t{2} << layout.row_bits, std::move(channels),
                               accelerator);
}

}  // namespace

template <>
Solver solver<"ntt">() {
  return {objection<false>, recipes<false>, build<false>};
}

template <>
Solver solver<"galois">() {
  return {objection<true>, recipes<true>, build<true>};
}

}  // namespace faltung::exact::gpu
