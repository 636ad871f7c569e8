#include <CLI/CLI.hpp>
#include <algorithm>

#include "compare/report.hpp"
#include "core/layout.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "options.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

struct Request {
  std::string prediction;
  std::string reference;
  std::optional<std::string> images;
  std::optional<std::filesystem::path> overlay;
  ScoringOptions options;
  bool as_json = false;
  bool as_csv = false;
};

/// A uint64 of 2^63 or more becomes the int64 with the same bits, as it does in the library.
std::int64_t parse_label(std::string_view text) {
  if (const auto label = io::parse_number<std::int64_t>(io::trimmed(text))) return *label;
  if (const auto label = io::parse_number<std::uint64_t>(io::trimmed(text)))
    return static_cast<std::int64_t>(*label);
  reject("'{}' is no label; expected a whole number", io::excerpt(text));
}

std::vector<std::int64_t> parse_labels(std::string_view text) {
  std::vector<std::int64_t> labels;
  std::ranges::transform(io::split(io::trimmed(text, " ()[]"), ","), std::back_inserter(labels), parse_label);
  return labels;
}

Region parse_region(const std::string& text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    reject("expected a name and labels, such as kidneys=2,3, not '{}'", io::excerpt(text));
  return {std::string(io::trimmed(text.substr(0, equals))), parse_labels(text.substr(equals + 1))};
}

std::vector<double> parse_spacing(const std::string& text) {
  std::vector<double> spacing;
  for (const std::string_view word : io::split(io::trimmed(text, " ()[]"), ",x")) {
    spacing.push_back(parse_real(std::string(word)));
    if (!(spacing.back() >= 1e-12 && spacing.back() <= 1e9))
      reject("expected sizes from 1e-12 to 1e9, not '{}'", io::excerpt(text));
  }
  return spacing;
}

/// Mistakes in the options are refused before any time goes into reading.
void check_options(const Request& request, const Cases& cases) {
  CompareOptions options = request.options.compare;
  options.spacing.clear();
  const std::uint8_t never_read = 0;
  const ConstView nothing(&never_read, {0});
  (void)compare(nothing, nothing, options);
  if (!request.overlay) return;
  const std::filesystem::path& overlay = *request.overlay;
  if (io::format_of_name(overlay) != io::Format::png)
    reject("{}: the overlay is a picture; name it .png", overlay.string());
  std::error_code absent;
  for (const Case& files : cases.pairs) {
    if (equivalent(overlay, files.prediction, absent) || equivalent(overlay, files.reference, absent))
      reject("{}: is one of the inputs; give the overlay another name", overlay.string());
  }
  const io::ImageWriter trial(overlay, io::ImageHeader{.shape = {1, 1}});
}

/// Of what a script might not expect, whatever the form of the report.
void warn(const Request& request, const Cases& cases, const Results& results) {
  std::vector<std::string> spaced;
  std::vector<std::string> layered;
  std::vector<std::string> emptied;
  std::vector<std::string> empty;
  for (const CaseResult& result : results.cases) {
    const std::vector<double>& given = request.options.compare.spacing;
    for (std::size_t axis = 0; axis < result.spacing.size() && !given.empty(); ++axis) {
      if (std::abs(result.spacing[axis] / given[axis % given.size()] - 1) < 1e-6) continue;
      spaced.push_back(result.name);
      break;
    }
    if (result.layer_axes > 0) layered.push_back(result.name);
    if (result.is_reference_emptied) emptied.push_back(result.name);
    if (result.scores.empty()) empty.push_back(result.name);
  }
  const auto say = [](const char* what, const std::vector<std::string>& names) {
    if (!names.empty()) print_note(fmt::format("{}: {}", what, some_of(names)));
  };
  say("--spacing is not used for files that carry their own", spaced);
  say("counts are summed over layers, channels or time", layered);
  say("--threshold applies to the reference too, and leaves it empty; save it as bool", emptied);
  if (!request.as_csv) return;  // The other reports have a place for the rest.
  say("skipped, as no images", cases.skipped);
  say("no rows, as neither file has a label", empty);
}

void run(Request request) {
  Cases cases = find_cases(request.prediction, request.reference);
  check_options(request, cases);
  cases.pairs = split_by_image(cases.pairs, request.images, request.options.compare.ignore);
  request.options.draws_overlay = request.overlay.has_value();
  const Results results = score_cases(cases.pairs, request.options);
  if (results.overlay) {
    const Array& picture = results.overlay->picture;
    io::write_image(*request.overlay, {picture.shape(), picture.type(), "YXS"}, picture);
  }
  warn(request, cases, results);
  const auto print = request.as_json ? print_json : request.as_csv ? print_csv : print_table;
  print({request.options, results, cases.skipped});
}

void add_choice_of_labels(CLI::App& command, CompareOptions& options) {
  add_value_option(command, "--labels", "1,2",
                   "The labels to score; by default all but 0 that either file has",
                   [&options](const std::string& text) { options.labels = parse_labels(text); });
  const auto store_regions = [&options](const CLI::results_t& texts) {
    io::naming("--region",
               [&] { std::ranges::transform(texts, std::back_inserter(options.regions), parse_region); });
    return true;
  };
  command
      .add_option("--region", CLI::callback_t(store_regions),
                  "Also score these labels as one; may be repeated")
      ->type_name("NAME=1,2")
      ->take_all();
  add_value_option(command, "--ignore", "L", "Leave out the voxels where the reference has this label",
                   [&options](const std::string& text) { options.ignore = parse_label(text); });
  add_value_option(command, "--threshold", "T", "For probabilities: values of T or more are label 1",
                   [&options](const std::string& text) { options.threshold = parse_real(text); });
}

void add_geometry(CLI::App& command, ScoringOptions& options) {
  command.add_flag("--distances", options.compare.distances, "Also measure hd, hd95, assd and nsd");
  add_value_option(command, "--tolerance", "MM", "Of nsd; 2 by default",
                   [&options](const std::string& text) { options.compare.tolerance = parse_real(text); });
  add_value_option(command, "--spacing", "A,B,C",
                   "In mm, slowest axis first, for files that carry none; 1 by default",
                   [&options](const std::string& text) { options.compare.spacing = parse_spacing(text); });
  command.add_flag("--ignore-geometry", options.ignore_geometry,
                   "Compare by index, with the reference's spacing");
}

}  // namespace

void add_compare_command(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  CLI::App& command = *program.add_subcommand("compare", "Score segmentations against their references");
  command.add_option("PREDICTION", request->prediction, "A label image, or a folder of them")
      ->required()
      ->type_name("");
  command.add_option("REFERENCE", request->reference, "The same; folders are paired by name")
      ->required()
      ->type_name("");
  add_choice_of_labels(command, request->options.compare);
  add_image_option(command, request->images);
  add_geometry(command, request->options);
  add_value_option(command, "--overlay", "PNG", "Draw the slice in which most voxels disagree",
                   [&overlay = request->overlay](const std::string& text) { overlay = text; });
  CLI::Option* const json = command.add_flag("--json", request->as_json, "Print JSON instead of a table");
  command.add_flag("--csv", request->as_csv, "Print a row for each case and label")->excludes(json);
  add_device_option(command, request->options.compare.device);
  add_threads_option(command);
  command.callback([request] { run(*request); });
}

}  // namespace faltung::cli
