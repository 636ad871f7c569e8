#include <fmt/format.h>

#include <cmath>

#include "compare/definitions.hpp"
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
  const CompareOptions& options = report.options.compare;
  std::string header = "case,label";
  for (const Metric& metric : metrics_of(options)) header += fmt::format(",{}", metric.name);
  header += ",convention";
  std::string rules = fmt::format(",{}", definitions_of(options.convention).name);
  if (options.instances != Instances::none) {
    header += ",instances";
    rules += fmt::format(",{}", name_of_instances(options.instances));
  }
  std::puts(header.c_str());
  for (const CaseResult& result : report.results.cases) {
    for (const Score& score : result.scores) {
      const bool is_label = !result.is_by_name && label_of(score.name) && !score.name.starts_with('+');
      std::string line = text_cell(result.name) + ',' + (is_label ? score.name : text_cell(score.name));
      for (const double value : values_of(score)) line += std::isnan(value) ? "," : fmt::format(",{}", value);
      line += rules + '\n';
      std::fwrite(line.data(), 1, line.size(), stdout);
    }
  }
}

}  // namespace faltung::cli
