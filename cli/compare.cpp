#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "compare/definitions.hpp"
#include "compare/report.hpp"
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

double parse_amount(const std::string& text) {
  const double amount = parse_real(text);
  if (!std::isfinite(amount) || amount < 0) reject("is {}; it must be finite and not negative", amount);
  return amount;
}

int parse_whole(const std::string& text) {
  const auto value = io::parse_number<int>(io::trimmed(text));
  if (!value) reject("expected a whole number, not '{}'", io::excerpt(text));
  return *value;
}

void store_tolerances(const CLI::results_t& texts, ScoringOptions& options) {
  bool has_general = false;
  for (const std::string& text : texts) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
      if (std::exchange(has_general, true)) reject("is given twice for all labels; name one, as in 5=3.5");
      options.compare.tolerance = parse_amount(text);
      continue;
    }
    const std::string name(io::trimmed(std::string_view(text).substr(0, equals)));
    if (!options.rows.tolerances.emplace(name, parse_amount(text.substr(equals + 1))).second)
      reject("is given twice for '{}'", io::excerpt(name));
  }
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
  for (const WordRegion& region : request.options.rows.regions) options.regions.push_back({region.name, {1}});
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
  std::vector<std::string> unpaired;
  std::vector<std::string> strayed;
  std::vector<std::string> empty;
  for (const CaseResult& result : results.cases) {
    const std::vector<double>& given = request.options.compare.spacing;
    for (std::size_t axis = 0; axis < result.spacing.size() && !given.empty(); ++axis) {
      if (std::abs(result.spacing[axis] / given[axis % given.size()] - 1) < 1e-6) continue;
      spaced.push_back(result.name);
      break;
    }
    if (!result.unpaired.empty()) unpaired.push_back(fmt::format("{} ({})", result.name, result.unpaired));
    if (result.has_stray_values) strayed.push_back(result.name);
    if (result.scores.empty()) empty.push_back(result.name);
  }
  const auto say = [](const char* what, const std::vector<std::string>& names) {
    if (!names.empty()) print_note(fmt::format("{}: {}", what, some_of(names)));
  };
  say("--spacing is not used for files that carry their own", spaced);
  say("each file has segments whose names the other lacks, and they score 0", unpaired);
  say("values that belong to no segment are background, as in 3D Slicer", strayed);
  if (!request.as_csv) return;  // The other reports have a place for the rest.
  say("skipped, as no images", cases.skipped);
  say("no rows, as neither file has a label", empty);
}

void run(Request request) {
  Cases cases = find_cases(request.prediction, request.reference);
  check_options(request, cases);
  cases.pairs =
      split_by_image(cases.pairs, request.images, label_of(request.options.rows.ignore.value_or("")));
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

void add_repeated_option(CLI::App& command, const std::string& name, const std::string& value_name,
                         const std::string& description, std::function<void(const CLI::results_t&)> store) {
  const auto callback = [name, store = std::move(store)](const CLI::results_t& texts) {
    io::naming(name, [&] { store(texts); });
    return true;
  };
  command.add_option(name, CLI::callback_t(callback), description)->type_name(value_name)->take_all();
}

void add_rows(CLI::App& command, ScoringOptions& options) {
  RowChoice& rows = options.rows;
  add_value_option(command, "--labels", "1,2", "The labels or segments to score; by default all but 0",
                   [&rows](const std::string& text) { rows.labels = parse_words(text); });
  add_repeated_option(command, "--region", "NAME=1,2", "Also score these as one; may be repeated",
                      [&rows](const CLI::results_t& texts) {
                        std::ranges::transform(texts, std::back_inserter(rows.regions), parse_region);
                      });
  add_value_option(command, "--ignore", "L", "Leave out the voxels where the reference has this label",
                   [&rows](const std::string& text) { rows.ignore = io::trimmed(text); });
  add_value_option(command, "--pair-by", "name|value",
                   "For the segments of two 3D Slicer files; name by default",
                   [&options](const std::string& text) {
                     options.pairing = static_cast<Pairing>(parse_choice(text, {"name", "value"}));
                   });
}

void add_reading(CLI::App& command, ScoringOptions& options) {
  add_value_option(command, "--threshold", "T", "For probabilities: predicted values of T or more are true",
                   [&options](const std::string& text) { options.compare.threshold = parse_real(text); });
  add_value_option(
      command, "--reference-threshold", "T", "The same for the reference",
      [&options](const std::string& text) { options.compare.reference_threshold = parse_real(text); });
  add_value_option(command, "--channel-axis", "A", "For one-hot files: channel c along this axis is label c",
                   [&options](const std::string& text) { options.axes.channel = parse_whole(text); });
  add_value_option(command, "--batch-axes", "N", "Each index along the first N axes is a case",
                   [&options](const std::string& text) { options.axes.batch = parse_whole(text); });
}

void add_distances(CLI::App& command, ScoringOptions& options) {
  CLI::Option* const distances =
      command.add_flag("--distances", options.compare.distances, "Also measure hd, hd95, assd and nsd");
  add_choice_option(command, "--convention", convention_names,
                    "Whose surfaces and percentiles; monai by default", options.compare.convention);
  add_repeated_option(command, "--tolerance", "[NAME=]MM", "Of nsd, for all rows or for one; 2 by default",
                      [&options](const CLI::results_t& texts) { store_tolerances(texts, options); });
  add_value_option(command, "--missing-distance", "MM", "Stands for an infinite distance in the summary",
                   [&options](const std::string& text) { options.missing_distance = parse_amount(text); });
  command.get_option("--missing-distance")->needs(distances);
}

void add_instances(CLI::App& command, CompareOptions& options) {
  add_value_option(command, "--instances", fmt::format("{}", fmt::join(instance_names, "|")),
                   "Also match and score objects", [&options](const std::string& text) {
                     options.instances = static_cast<Instances>(parse_choice(text, instance_names) + 1);
                   });
  // Values are stored in the order in which the options are added.
  const auto rules = [&options]() -> LesionRules& {
    if (options.instances != Instances::brats) reject("is a rule of --instances brats, which is not given");
    return options.lesions;
  };
  add_value_option(command, "--lesion-dilation", "STEPS", "For brats: how far a lesion reaches; 3 by default",
                   [rules](const std::string& text) { rules().dilation = parse_whole(text); });
  add_value_option(command, "--lesion-volume", "MM3",
                   "For brats: a lesion counts if it is larger; 50 by default",
                   [rules](const std::string& text) { rules().least_volume = parse_amount(text); });
  add_value_option(command, "--lesion-penalty", "MM",
                   "For brats: the hd95 of a miss or a false find; 374 by default",
                   [rules](const std::string& text) { rules().penalty = parse_amount(text); });
}

void add_geometry(CLI::App& command, ScoringOptions& options) {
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
  add_rows(command, request->options);
  add_reading(command, request->options);
  add_image_option(command, request->images);
  add_distances(command, request->options);
  add_instances(command, request->options.compare);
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
