#include "program/mersenne_squarings.hpp"

#include <algorithm>
#include <set>

#include "ops/mersenne/square/methods.hpp"
#include "ops/mersenne/square/modulus.hpp"
#include "program/timing.hpp"

namespace faltung::bench {
namespace {

using mersenne::Field;

Squaring squaring_at(std::string_view method, std::int64_t exponent, std::int64_t length,
                     const MersenneFlags& flags) {
  return {std::string(method), {exponent, safety_for(flags), length, length}};
}

void add_exponent(std::vector<Squaring>& all, std::string_view method, std::int64_t exponent,
                  const Device& device, const MersenneFlags& flags) {
  std::set<std::int64_t> lengths;
  for (const Candidate& recipe : mersenne::planner.enumerate({exponent, safety_for(flags)}, device, method))
    lengths.insert(recipe.parameters.at("length"));
  for (const std::int64_t length : lengths) all.push_back(squaring_at(method, exponent, length, flags));
}

void add_range(std::vector<Squaring>& all, std::string_view method, std::int64_t least, std::int64_t most,
               const Device& device, const MersenneFlags& flags) {
  for (const std::int64_t length : mersenne::transform_lengths(1, mersenne::largest_length)) {
    Squaring full = squaring_at(method, 0, length, flags);
    if (!full.largest_exponent()) return add_exponent(all, method, most, device, flags);
    full.problem.exponent = full.largest_exponent().value_or(0);
    if (full.problem.exponent < least || mersenne::planner.enumerate(full.problem, device, method).empty())
      continue;
    all.push_back(full);
    if (full.problem.exponent >= most) return;
  }
}

/// (x + 1)^2 - x^2 must be 2 x + 1, and a row of squarings must equal single ones. It takes no product on the
/// host.
bool squares_rightly(mersenne::Engine& engine, const mersenne::Modulus& modulus) {
  const mpz_class x = engine.get(0);
  engine.set(1, x + 1);
  engine.copy(2, 0);
  engine.square(0, 1);
  engine.square(1, 1);
  mpz_class expected = engine.get(0) + 2 * x + 1;
  modulus.reduce(expected);
  engine.square(0, 1);
  engine.square(2, 2);
  return engine.get(1) == expected && engine.get(0) == engine.get(2) && !engine.take_alarm();
}

}  // namespace

std::optional<std::int64_t> Squaring::largest_exponent() const {
  if (method == "gmp" || method == "direct") return std::nullopt;
  const Field field = method == "m61"       ? Field::m61
                      : method == "m31-m61" ? Field::m31_m61
                                            : Field::float64_m31;
  const double bits = most_bits_per_word(field, problem.safety, length()) * static_cast<double>(length());
  return std::min(static_cast<std::int64_t>(bits), mersenne::largest_exponent);
}

mersenne::Safety safety_for(const MersenneFlags& flags) {
  return flags.test == "ll" ? mersenne::Safety::guaranteed : mersenne::Safety::statistical;
}

std::vector<Squaring> squarings_for(const Device& device, const MersenneFlags& flags) {
  std::vector<std::string> methods = mersenne::planner.names(&device);
  const bool takes_all = flags.methods.empty() || std::ranges::count(flags.methods, "auto") != 0;
  std::erase_if(methods, [&](const std::string& each) {
    return each == "auto" || (!takes_all && std::ranges::count(flags.methods, each) == 0);
  });
  std::vector<Squaring> all;
  if (!flags.range.empty()) {
    const auto [least, most] = std::ranges::minmax(flags.range);
    for (const std::string& method : methods) add_range(all, method, least, most, device, flags);
    return all;
  }
  for (const std::int64_t exponent : exponents_for(device.info, flags)) {
    for (const std::string& method : methods) add_exponent(all, method, exponent, device, flags);
  }
  return all;
}

SquaringFigures time_squaring(const Squaring& squaring, const Device& device, const MersenneFlags& flags) {
  const Candidate best = mersenne::rank(squaring.problem, device, squaring.method, flags.effort).front();
  const auto engine = mersenne::planner.build(best, squaring.problem, device);
  gmp_randclass random(gmp_randinit_default);
  engine->set(0, random.get_z_bits(squaring.problem.exponent));
  // An engine fuses the end of one squaring with the start of the next, so they are timed in rows.
  const auto row = static_cast<std::int64_t>(std::clamp(0.02 / best.seconds, 1.0, 1000.0));
  const auto square = [&] {
    engine->square(0, row);
    engine->synchronize();
  };
  const double ms = time_work(square, device.info.id, flags.milliseconds).run_ms;
  return {.microseconds = 1e3 * ms / static_cast<double>(row),
          .traffic_bytes = engine->traffic_bytes(),
          .memory_bytes = engine->memory_bytes(),
          .plan = to_string(best.parameters),
          .is_right = squares_rightly(*engine, mersenne::Modulus(squaring.problem.exponent))};
}

}  // namespace faltung::bench
