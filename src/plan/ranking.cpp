#include "plan/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "plan/wisdom.hpp"

namespace faltung {
namespace {

using Candidates = std::vector<Candidate>;

const Candidate* find_recipe(const Candidates& candidates, const Candidate& wanted) {
  const auto found =
      std::ranges::find_if(candidates, [&](const Candidate& each) { return each.is_same_recipe(wanted); });
  return found == candidates.end() ? nullptr : &*found;
}

bool has_method(const Candidates& candidates, const std::string& method) {
  return std::ranges::find(candidates, method, &Candidate::method) != candidates.end();
}

/// In octaves, summed over the sizes. Infinite between problems that say nothing about each other.
double distance(const Signature& first, const Signature& second) {
  constexpr double unrelated = std::numeric_limits<double>::infinity();
  if (first.kind != second.kind || first.sizes.size() != second.sizes.size()) return unrelated;
  double sum = 0;
  for (std::size_t index = 0; index < first.sizes.size(); ++index) {
    if (second.sizes[index] <= 0) return unrelated;
    sum += std::abs(
        std::log2(static_cast<double>(first.sizes[index]) / static_cast<double>(second.sizes[index])));
  }
  return sum;
}

const Timings* nearest_problem(const Signature& problem, const std::string& method, const Wisdom& stored,
                               const Wisdom& shipped) {
  constexpr double most_octaves = 5;
  double least = most_octaves;
  const Timings* nearest = nullptr;
  for (const Wisdom* wisdom : {&stored, &shipped}) {
    for (const Timings& timings : *wisdom) {
      if (!has_method(timings.candidates, method)) continue;
      const double apart = distance(problem, timings.problem);
      if (apart < least) std::tie(least, nearest) = std::pair(apart, &timings);
    }
  }
  return nearest;
}

/// Each method has its own, so that measuring one method does not hide what is known of the others.
std::map<const Timings*, std::set<std::string>> neighbours_of(const Candidates& candidates,
                                                              const Search& search, const Wisdom& stored) {
  std::set<std::string> methods;
  for (const Candidate& each : candidates) methods.insert(each.method);
  std::map<const Timings*, std::set<std::string>> neighbours;
  for (const std::string& method : methods) {
    neighbours[nearest_problem(search.problem, method, stored, shipped_tuning(search.device))].insert(method);
  }
  neighbours.erase(nullptr);
  return neighbours;
}

/// The recipes that were timed on a neighbour, with the ratio of time to estimate in the place of seconds.
Candidates ratios_on_neighbours(const Candidates& candidates, const Search& search, const Wisdom& stored) {
  Candidates ratios;
  for (const auto& [neighbour, methods] : neighbours_of(candidates, search, stored)) {
    for (Candidate estimated : search.enumerate(neighbour->problem.sizes)) {
      const Candidate* timed = find_recipe(neighbour->candidates, estimated);
      if (timed == nullptr || !methods.contains(estimated.method)) continue;
      estimated.seconds = timed->seconds / estimated.seconds;
      ratios.push_back(estimated);
    }
  }
  return ratios;
}

/// A recipe that was not timed is taken to be as disappointing as the worst that was.
void calibrate(Candidates& candidates, const Candidates& ratios) {
  if (ratios.empty()) return;
  std::map<std::string, double> worst;
  for (const Candidate& each : ratios) worst[each.method] = std::max(worst[each.method], each.seconds);
  const double worst_of_all = std::ranges::max(ratios, {}, &Candidate::seconds).seconds;
  for (Candidate& candidate : candidates) {
    if (candidate.basis != Basis::estimate) continue;
    worst.try_emplace(candidate.method, worst_of_all);
    const Candidate* ratio = find_recipe(ratios, candidate);
    candidate.seconds *= ratio != nullptr ? ratio->seconds : worst[candidate.method];
    candidate.basis = Basis::tuning;
  }
}

/// Puts the timed candidates in the place of all others of their methods. Times of recipes that are no longer
/// offered are left out, so no file can make a solver run with parameters that it did not choose.
void substitute(Candidates& candidates, Candidates timed) {
  std::erase_if(timed, [&](const Candidate& each) { return find_recipe(candidates, each) == nullptr; });
  std::erase_if(candidates, [&](const Candidate& each) { return has_method(timed, each.method); });
  candidates.insert(candidates.begin(), timed.begin(), timed.end());
}

void sort_by_time(Candidates& candidates) { std::ranges::stable_sort(candidates, {}, &Candidate::seconds); }

/// Recipes with other parameters, and not just other values, work in another way.
std::string form_of(const Candidate& candidate) {
  std::string form = candidate.method;
  for (const auto& [name, value] : candidate.parameters) form += ' ' + name;
  return form;
}

/// Judged by the plain estimates, so that the verdict does not move as wisdom grows.
std::map<std::string, double> best_estimates(const Search& search) {
  Candidates estimates = search.enumerate(search.problem.sizes);
  sort_by_time(estimates);
  std::map<std::string, double> relative;
  for (const Candidate& each : estimates)
    relative.try_emplace(each.method, each.seconds / estimates.front().seconds);
  return relative;
}

}  // namespace

Search for_wisdom(Search search, const std::string& restriction) {
  const std::string kind = search.problem.kind;
  const auto threads =
      search.device.memory == Memory::host ? fmt::format(" on {} threads", num_threads()) : "";
  search.problem.kind = kind + threads;
  if (restriction.empty()) return search;
  const auto calibrated = [search](std::span<const std::int64_t> sizes) {
    Search resized = search;
    resized.problem.sizes.assign(sizes.begin(), sizes.end());
    Candidates candidates = rank_candidates(resized);
    for (Candidate& each : candidates) each.basis = Basis::estimate;
    return candidates;
  };
  return {search.device, {kind + restriction + threads, search.problem.sizes}, calibrated, search.time};
}

Candidates rank_candidates(const Search& search) {
  Candidates candidates = search.enumerate(search.problem.sizes);
  const Wisdom stored = stored_wisdom(search.device);
  calibrate(candidates, ratios_on_neighbours(candidates, search, stored));
  if (const auto exact = std::ranges::find(stored, search.problem, &Timings::problem);
      exact != stored.end()) {
    substitute(candidates, exact->candidates);
  }
  sort_by_time(candidates);
  return candidates;
}

Candidates measure_candidates(const Search& search, const Thoroughness& thoroughness) {
  Candidates candidates =
      thoroughness.ignore_wisdom ? search.enumerate(search.problem.sizes) : rank_candidates(search);
  sort_by_time(candidates);
  const auto relative_estimates = best_estimates(search);
  Candidates shortlist;
  std::map<std::string, std::size_t> taken;
  std::set<std::string> forms;
  for (const Candidate& each : candidates) {
    if (each.was_timed() || relative_estimates.at(each.method) > thoroughness.hopeless_ratio) continue;
    const bool is_first_of_its_form = forms.insert(form_of(each)).second;
    if (taken[each.method]++ < thoroughness.recipes_per_method || is_first_of_its_form)
      shortlist.push_back(each);
  }
  if (!shortlist.empty()) {
    const std::vector<double> times = search.time(shortlist);
    for (std::size_t index = 0; index < times.size(); ++index) {
      shortlist[index].seconds = times[index];
      shortlist[index].basis = Basis::measurement;
    }
    substitute(candidates, shortlist);
    std::erase_if(shortlist, [](const Candidate& each) { return std::isinf(each.seconds); });
    sort_by_time(shortlist);
    store_wisdom(search.device, {search.problem, shortlist});
  }
  sort_by_time(candidates);
  // A mere estimate does not displace what was asked to be measured.
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const Candidate& each) { return each.was_timed() && !std::isinf(each.seconds); });
  return candidates;
}

std::string to_string(const Parameters& parameters) {
  std::vector<std::string> words;
  for (const auto& [name, value] : parameters) words.push_back(fmt::format("{}={}", name, value));
  return fmt::format("{}", fmt::join(words, " "));
}

std::string format_ranking(std::span<const Candidate> ranking) {
  constexpr int shown_per_method = 3;
  constexpr std::array bases{"estimated", "estimated from tuning", "stored wisdom", "measured"};
  std::string text;
  std::map<std::string, int> shown;
  for (const Candidate& each : ranking) {
    if (shown[each.method]++ >= shown_per_method) continue;
    text += fmt::format("{} {:<9}{:>11.4f} ms  {:<22} {}\n", text.empty() ? '*' : ' ', each.method,
                        1e3 * each.seconds, bases.at(static_cast<std::size_t>(each.basis)),
                        to_string(each.parameters));
  }
  return text;
}

}  // namespace faltung
