#include "compare/rows.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "files/listing.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

Words split_words(std::string_view text) {
  Words words;
  for (const std::string_view word : io::split(text, ",")) words.emplace_back(io::trimmed(word));
  return words;
}

std::vector<std::int64_t> labels_of(std::string_view option, const Words& words) {
  std::vector<std::int64_t> labels;
  for (const std::string& word : words) {
    const std::optional<std::int64_t> label = label_of(word);
    if (!label) reject("{}: '{}' is no label; expected a whole number", option, io::excerpt(word));
    labels.push_back(*label);
  }
  return labels;
}

bool is_region(const RowChoice& choice, const std::string& name) {
  return std::ranges::count(choice.regions, name, &WordRegion::name) > 0;
}

bool can_be_segment(const std::string& name, const RowChoice& choice, Instances instances,
                    const OfferedRows& offered) {
  if (instances == Instances::labels) return name == "1";
  if (choice.labels) return std::ranges::count(*choice.labels, name) > 0;
  return offered.segments.contains(name) && name != choice.ignore;
}

void require_segments(std::string_view option, const Words& words, const OfferedRows& offered) {
  for (const std::string& word : words) {
    if (!offered.segments.contains(word))
      reject("{}: no file has a segment named '{}'; they have {}. For labels, give --pair-by value", option,
             io::excerpt(word), some_of({offered.segments.begin(), offered.segments.end()}));
  }
}

void require_names(const RowChoice& choice, Instances instances, const OfferedRows& offered) {
  if (choice.labels && instances == Instances::labels)
    reject("--labels: each segment is an instance of the one class 1; name a region to score some of them");
  require_segments("--labels", choice.labels.value_or(Words{}), offered);
  if (choice.ignore) require_segments("--ignore", {*choice.ignore}, offered);
  for (const WordRegion& region : choice.regions) {
    require_segments("--region", region.members, offered);
    if (offered.segments.contains(region.name))
      reject("--region: a segment is named '{}' too; give the region another name", io::excerpt(region.name));
  }
}

}  // namespace

std::optional<std::int64_t> label_of(std::string_view word) {
  if (const auto label = io::parse_number<std::int64_t>(word)) return label;
  if (const auto label = io::parse_number<std::uint64_t>(word)) return static_cast<std::int64_t>(*label);
  return {};
}

Words parse_words(std::string_view text) {
  // A name may end in a bracket of its own.
  const Words bare = split_words(io::trimmed(text, " ()[]"));
  const bool are_labels =
      std::ranges::all_of(bare, [](const auto& word) { return label_of(word).has_value(); });
  return are_labels ? bare : split_words(text);
}

WordRegion parse_region(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos)
    reject("expected a name and labels, such as kidneys=2,3, not '{}'", io::excerpt(text));
  return {std::string(io::trimmed(text.substr(0, equals))), parse_words(text.substr(equals + 1))};
}

CompareOptions with_labels(CompareOptions options, const RowChoice& choice) {
  if (choice.labels) options.labels = labels_of("--labels", *choice.labels);
  if (choice.ignore) options.ignore = labels_of("--ignore", {*choice.ignore}).front();
  for (const WordRegion& region : choice.regions)
    options.regions.push_back({region.name, labels_of("--region", region.members)});
  for (const auto& [name, tolerance] : choice.tolerances) {
    if (label_of(name) || is_region(choice, name)) options.tolerances[name] = tolerance;
  }
  return options;
}

void require_rows(const RowChoice& choice, Instances instances, const OfferedRows& offered) {
  if (offered.has_names) require_names(choice, instances, offered);
  for (const auto& [name, tolerance] : choice.tolerances) {
    if (is_region(choice, name) || (offered.has_values && label_of(name)) ||
        (offered.has_names && can_be_segment(name, choice, instances, offered)))
      continue;
    reject("--tolerance: no row can be named '{}'; name a {} that is scored, or a --region",
           io::excerpt(name), offered.has_names ? "segment" : "label");
  }
}

}  // namespace faltung::cli
