#include "compare/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/fail.hpp"
#include "files/samples.hpp"
#include "files/selection.hpp"

namespace faltung::cli {
namespace {

using Path = std::filesystem::path;
using Images = std::map<std::string, Path>;

Images images_in(const Path& folder, std::vector<std::string>& skipped) {
  const Listing listing = list_folder(folder);
  skipped.insert(skipped.end(), listing.skipped.begin(), listing.skipped.end());
  Images images;
  for (const Path& file : listing.images) {
    const auto [known, is_new] = images.emplace(bare_name(file.lexically_relative(folder)), file);
    if (!is_new)
      reject("case '{}' is there twice, as {} and {}; move one away", known->first, known->second.string(),
             file.string());
  }
  return images;
}

/// Empty if `images` has all that `others` has.
std::string describe_missing(const Path& folder, std::string_view role, const Images& images,
                             const Images& others) {
  std::vector<std::string> missing;
  for (const auto& [name, file] : others) {
    if (!images.contains(name)) missing.push_back(file.string());
  }
  return missing.empty() ? "" : fmt::format("{} has no {} for {}", folder.string(), role, some_of(missing));
}

bool is_folder(const Path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) reject("{}: cannot open: {}", path.string(), error.message());
  return is_directory(status);
}

/// A gap is neither a label nor the background, unless it is marked as 0 or the user leaves it out.
void refuse_unsettled_gaps(io::ImageReader& reader, std::size_t image, std::optional<std::int64_t> ignore) {
  reader.select(image);
  const double nodata = reader.header().nodata.value_or(0);
  if (nodata == 0 || std::isnan(nodata) || (ignore && static_cast<double>(*ignore) == nodata) ||
      !has_gaps(reader))
    return;
  reject("{0}: has gaps, marked as {1}; give --ignore {1} to leave out those of the reference",
         reader.path().string(), nodata);
}

std::vector<Case> images_of(const Case& files, const std::optional<std::string>& choice,
                            std::optional<std::int64_t> ignore) {
  io::ImageReader prediction(files.prediction, {}, io::Palette::indices);
  io::ImageReader reference(files.reference, {}, io::Palette::indices);
  const std::vector<std::size_t> predicted = chosen_images(prediction, choice);
  const std::vector<std::size_t> actual = chosen_images(reference, choice);
  if (predicted.size() != actual.size()) {
    reject("{} holds the images {}, but {} holds {}; choose with --image", files.prediction.string(),
           list_images(prediction, predicted), files.reference.string(), list_images(reference, actual));
  }
  std::vector<Case> cases;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    refuse_unsettled_gaps(prediction, predicted[index], ignore);
    refuse_unsettled_gaps(reference, actual[index], ignore);
    const std::string name =
        actual.size() == 1 ? files.name : fmt::format("{}[{}]", files.name, actual[index]);
    cases.push_back({name, files.prediction, files.reference, predicted[index], actual[index]});
  }
  return cases;
}

}  // namespace

std::vector<Case> split_by_image(const std::vector<Case>& pairs, const std::optional<std::string>& choice,
                                 std::optional<std::int64_t> ignore) {
  std::vector<Case> cases;
  for (const Case& files : pairs)
    std::ranges::move(images_of(files, choice, ignore), std::back_inserter(cases));
  return cases;
}

Cases find_cases(const Path& prediction, const Path& reference) {
  const bool are_folders = is_folder(prediction);
  if (is_folder(reference) != are_folders) {
    reject("{} is a folder and {} is not; give two files or two folders",
           (are_folders ? prediction : reference).string(), (are_folders ? reference : prediction).string());
  }
  if (!are_folders) return {{{bare_name(prediction.filename()), prediction, reference}}, {}};

  Cases cases;
  const Images predictions = images_in(prediction, cases.skipped);
  const Images references = images_in(reference, cases.skipped);
  std::vector problems{describe_missing(prediction, "prediction", predictions, references),
                       describe_missing(reference, "reference", references, predictions)};
  std::erase(problems, "");
  if (!problems.empty())
    reject("{}; cases are paired by name, less extensions", fmt::join(problems, ", and "));
  if (references.empty()) reject("{} and {} hold no images", prediction.string(), reference.string());
  for (const auto& [name, file] : references) cases.pairs.push_back({name, predictions.at(name), file});
  return cases;
}

}  // namespace faltung::cli
