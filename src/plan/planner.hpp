#pragma once

#include <fmt/format.h>

#include "core/fail.hpp"
#include "faltung/effort.hpp"
#include "plan/device_choice.hpp"
#include "plan/method.hpp"
#include "plan/ranking.hpp"

namespace faltung {

/// Places, ranks and builds the problems of one operation, which supplies the members. A `method` below is a
/// name from the table, or "auto".
template <class Problem, class Executor>
struct PlannerOf {
  using Solver = SolverOf<Problem, Executor>;
  using Method = MethodOf<Solver>;

  std::span<const Method> methods;
  Signature (*signature)(const Problem&);
  /// The problem with the sizes of another signature. They may come from a file, and so be impossible.
  std::optional<Problem> (*resized)(Problem, std::span<const std::int64_t> sizes);
  /// Builds the candidates, and times them on data of its own.
  std::vector<double> (*time)(std::span<const Candidate>, const Problem&, const Device&);
  /// To every method. May be null.
  Objection (*objection)(const Problem&, const Device&) = nullptr;
  /// See `for_wisdom`. May be null.
  std::string (*restriction)(const Problem&) = nullptr;
  /// What an untried driver must pass, by each method, before it may serve the problem. May be null.
  KernelFamily (*family)(const Problem&) = nullptr;

  /// "auto" and the methods that `device` has, or that any device has.
  [[nodiscard]] std::vector<std::string> names(const Device* device = nullptr) const {
    std::vector<std::string> found{"auto"};
    for (const Method& each : methods) {
      if (device == nullptr || each.on(*device) != nullptr) found.emplace_back(each.name);
    }
    return found;
  }

  void require_known(std::string_view method) const {
    if (method != "auto" && std::ranges::count(methods, method, &Method::name) == 0)
      reject("unknown method '{}'; expected one of {}", method, fmt::join(names(), ", "));
  }

  /// "auto" serves if any of its methods does. If none does, a driver's fault is the reason to give.
  [[nodiscard]] Objection objection_to(std::string_view method, const Problem& problem,
                                       const Device& device) const {
    if (Objection general = objection == nullptr ? Objection() : objection(problem, device)) return general;
    Objection last = fmt::format("its methods are {}", fmt::join(names(&device), ", "));
    for (const Method& each : methods) {
      if (!is_meant(each, method, device)) continue;
      last = objection_of(each, problem, device);
      if (!last) return last;
    }
    for (const Method& each : methods) {
      if (!is_meant(each, method, device)) continue;
      if (Objection fault = known_fault(family_of(each.name, problem), device)) return fault;
    }
    return last;
  }

  /// Every recipe with its plain estimate.
  [[nodiscard]] std::vector<Candidate> enumerate(const Problem& problem, const Device& device,
                                                 std::string_view method) const {
    std::vector<Candidate> candidates;
    if (objection != nullptr && objection(problem, device)) return candidates;
    for (const Method& each : methods) {
      if (!is_meant(each, method, device) || objection_of(each, problem, device)) continue;
      for (auto& [parameters, seconds, basis] : each.on(device)().recipes(problem, device))
        candidates.push_back({std::string(each.name), std::move(parameters), seconds, basis});
    }
    return candidates;
  }

  [[nodiscard]] Search search(const Problem& problem, const Device& device, std::string_view method) const {
    const auto at_sizes = [=, this, &device,
                           name = std::string(method)](std::span<const std::int64_t> sizes) {
      const std::optional<Problem> other = resized(problem, sizes);
      return other ? enumerate(*other, device, name) : std::vector<Candidate>();
    };
    const auto timed = [=, this, &device](std::span<const Candidate> candidates) {
      return time(candidates, problem, device);
    };
    return for_wisdom({device, signature(problem), at_sizes, timed},
                      restriction == nullptr ? "" : restriction(problem));
  }

  /// The candidates, fastest first. Refuses a method that cannot serve.
  [[nodiscard]] std::vector<Candidate> rank(const Problem& problem, const Device& device,
                                            std::string_view method, Effort effort) const {
    require_known(method);
    const Search posed = search(problem, device, method);
    std::vector<Candidate> ranking =
        effort == Effort::measure ? measure_candidates(posed) : rank_candidates(posed);
    while (!passes_test(ranking, problem, device)) {
      const std::string faulty = ranking.front().method;
      std::erase_if(ranking, [&](const Candidate& each) { return each.method == faulty; });
    }
    if (!ranking.empty()) return ranking;
    fail(ErrorKind::unsupported, "method {} cannot serve on {}: {}", method, device.info.id,
         objection_to(method, problem, device).value_or("it takes no problem of this size"));
  }

  /// Of the best candidate, without running any. Nothing if none can serve.
  [[nodiscard]] std::optional<double> seconds_on(const Problem& problem, const Device& device,
                                                 std::string_view method) const {
    const std::vector<Candidate> ranking = rank_candidates(search(problem, device, method));
    return ranking.empty() ? std::nullopt : std::optional(ranking.front().seconds);
  }

  /// Completes the job with the problem's times, and chooses its device. Refuses an unknown method.
  [[nodiscard]] DeviceChoice place(const Problem& problem, std::string_view method, Job job,
                                   const Device& home) const {
    require_known(method);
    const auto named = std::ranges::find(methods, method, &Method::name);
    job.may_use_gpus = named == methods.end() || named->on_gpu != nullptr;
    job.seconds_on = [&](const Device& device) { return seconds_on(problem, device, method); };
    job.passes_method_test = [&](const Device& device) {
      return passes_test(rank_candidates(search(problem, device, method)), problem, device);
    };
    return choose_device(job, home);
  }

  /// Of a method that the device has.
  [[nodiscard]] Solver solver(std::string_view method, const Device& device) const {
    return std::ranges::find(methods, method, &Method::name)->on(device)();
  }

  [[nodiscard]] std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem,
                                                const Device& device) const {
    require_no_fault(family_of(candidate.method, problem), device);
    return solver(candidate.method, device).build(problem, candidate.parameters, device);
  }

 private:
  static bool is_meant(const Method& each, std::string_view method, const Device& device) {
    if (each.on(device) == nullptr) return false;
    return method == "auto" ? each.is_automatic == nullptr || each.is_automatic(device) : method == each.name;
  }

  [[nodiscard]] KernelFamily family_of(std::string_view method, const Problem& problem) const {
    return family == nullptr ? KernelFamily() : family(problem).by(method);
  }

  [[nodiscard]] Objection objection_of(const Method& each, const Problem& problem,
                                       const Device& device) const {
    if (Objection fault = known_fault(family_of(each.name, problem), device)) return fault;
    const Solver own = each.on(device)();
    return own.objection == nullptr ? std::nullopt : own.objection(problem, device);
  }

  /// Of the first candidate, if there is one. Its own programs compile while the test's do.
  [[nodiscard]] bool passes_test(std::span<const Candidate> ranking, const Problem& problem,
                                 const Device& device) const {
    if (ranking.empty() || !device.has_untried_driver) return true;
    const Candidate& best = ranking.front();
    const auto compile = [&] { solver(best.method, device).build(problem, best.parameters, device); };
    return !find_fault(family_of(best.method, problem), device, compile);
  }
};

}  // namespace faltung
