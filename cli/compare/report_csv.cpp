#include <fmt/format.h>

#include "compare/metrics.hpp"
#include "compare/report.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

/// An apostrophe keeps a spreadsheet from running a name as a formula.
std::string text_cell(std::string name) {
  const std::size_t first = name.find_first_not_of(' ');
  if (first != std::string::npos &&
      std::string_view("=+-@\t\r\n").find(name[first]) != std::string_view::npos)
    name.insert(0, "'");
  if (name.find_first_of(",;\"\t\r\n") == std::string::npos) return name;
  return fmt::format("\"{}\"", io::replaced(name, "\"", "\"\""));
}

}  // namespace

void print_csv(const Report& report) {
  std::puts(
      fmt::format("case,label,{}", fmt::join(metric_names(report.options.compare.distances), ",")).c_str());
  for (const CaseResult& result : report.results.cases) {
    for (const Score& score : result.scores) {
      const bool is_number = io::parse_number<std::int64_t>(score.name) && !score.name.starts_with('+');
      std::string line = text_cell(result.name) + ',' + (is_number ? score.name : text_cell(score.name));
      for (const double value : metrics_of(score))
        line += std::isnan(value) ? "," : fmt::format(",{}", value);
      std::puts(line.c_str());
    }
  }
}

}  // namespace faltung::cli
