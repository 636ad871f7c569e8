#include "compare/definitions.hpp"

#include <array>

namespace faltung::cli {

Definitions definitions_of(Convention convention) {
  const std::string_view name = convention_names.at(static_cast<std::size_t>(convention));
  if (convention == Convention::deepmind) {
    return {name, "marching-cubes elements between the voxels, each weighted by its area",
            "the larger of the two directed 95th percentiles by area",
            "the mean by area over both surfaces together",
            "the share of both surfaces' area within the tolerance"};
  }
  return {name, "voxels with a face neighbour outside the mask or the image",
          convention == Convention::medpy
              ? "the 95th percentile of both directions together, linearly interpolated"
              : "the larger of the two directed 95th percentiles, linearly interpolated",
          "the mean over both surfaces together", "the share of both surfaces within the tolerance"};
}

std::string_view name_of_instances(Instances instances) {
  if (instances == Instances::none) return {};
  return instance_names.at(static_cast<std::size_t>(instances) - 1);
}

ReferenceRule rule_of(const std::vector<Score>& scores) {
  return scores.empty() ? ReferenceRule::labels : scores.front().reference_rule;
}

std::string_view name_of_rule(ReferenceRule rule) {
  constexpr auto names = std::to_array<std::string_view>(
      {"labels", "mask", "threshold", "reference_threshold", "union_of_labels"});
  return names.at(static_cast<std::size_t>(rule));
}

}  // namespace faltung::cli
