#include "deconvolve/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace faltung::cli {

std::string outcome_of(const std::vector<DeconvolutionReport>& reports) {
  const auto is_found = [](const DeconvolutionReport& report) { return !report.curve.empty(); };
  const bool was_searched = std::ranges::any_of(reports, is_found);
  const bool is_one_number = std::ranges::count(reports, reports.front().iterations,
                                                &DeconvolutionReport::iterations) == std::ssize(reports);
  std::string numbers = std::to_string(reports.front().iterations);
  for (std::size_t index = 1; !is_one_number && index < reports.size(); ++index)
    numbers += fmt::format("{} {}", index + 1 == reports.size() ? " and" : ",", reports[index].iterations);
  const bool is_capped = std::ranges::any_of(reports, &DeconvolutionReport::reached_cap);
  return fmt::format("{} iteration{}{}", numbers, numbers == "1" ? "" : "s",
                     is_capped      ? "; the search reached its cap, so more may be better"
                     : was_searched ? ", found from the data"
                                    : "");
}

}  // namespace faltung::cli
