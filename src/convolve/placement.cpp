#include "convolve/placement.hpp"

#include "convolve/search.hpp"

namespace faltung {

DeviceChoice place(const Reduction& reduction, const Device& home, const ConvolutionOptions& options) {
  require_known_method(options.method);
  const Problem& problem = reduction.problem;
  const auto seconds_on = [&](const Device& device) -> std::optional<double> {
    if (objection_to(options.method, problem, device)) return std::nullopt;
    return rank_candidates(make_search(problem, reduction.taps, device, options.method)).front().seconds;
  };
  const std::int64_t bytes = problem.batch * (volume(problem.input) * size_of(reduction.input_type) +
                                              volume(problem.output) * size_of(reduction.output_type));
  DeviceChoice choice =
      choose_device({"image", options.device, options.expected_runs, bytes, seconds_on}, home);
  require_no_objection(options.method, problem, *choice.device);
  return choice;
}

}  // namespace faltung
