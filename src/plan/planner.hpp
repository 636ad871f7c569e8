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

  /// "auto" serves if any of its methods does.
  [[nodiscard]] Objection objection_to(std::string_view method, const Problem& problem,
                                       const Device& device) const {
    if (Objection general = objection == nullptr ? Objection() : objection(problem, device)) return general;
    Objection last = fmt::format("its methods are {}", fmt::join(names(&device), ", "));
    for (const Method& each : methods) {
      if (!is_meant(each, method, device)) continue;
      last = objection_of(each.on(device)(), problem, device);
      if (!last) break;
    }
    return last;
  }

  /// Every recipe with its plain estimate.
  [[nodiscard]] std::vector<Candidate> enumerate(const Problem& problem, const Device& device,
                                                 std::string_view method) const {
    std::vector<Candidate> candidates;
    if (objection != nullptr && objection(problem, device)) return candidates;
    for (const Method& each : methods) {
      if (!is_meant(each, method, device) || objection_of(each.on(device)(), problem, device)) continue;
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
    return choose_device(job, home);
  }

  /// Of a method that the device has.
  [[nodiscard]] Solver solver(std::string_view method, const Device& device) const {
    return std::ranges::find(methods, method, &Method::name)->on(device)();
  }

  [[nodiscard]] std::unique_ptr<Executor> build(const Candidate& candidate, const Problem& problem,
                                                const Device& device) const {
    return solver(candidate.method, device).build(problem, candidate.parameters, device);
  }

 private:
  static bool is_meant(const Method& each, std::string_view method, const Device& device) {
    if (each.on(device) == nullptr) return false;
    return method == "auto" ? each.is_automatic == nullptr || each.is_automatic(device) : method == each.name;
  }

  static Objection objection_of(const Solver& solver, const Problem& problem, const Device& device) {
    return solver.objection == nullptr ? std::nullopt : solver.objection(problem, device);
  }
};

}  // namespace faltung
