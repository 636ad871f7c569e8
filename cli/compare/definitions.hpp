#pragma once

/// What the options and the reports call the choices of the library.

#include "faltung/compare.hpp"

namespace faltung::cli {

/// In the order of `Convention`.
inline const std::vector<std::string> convention_names{"monai", "medpy", "deepmind"};

/// In the order of `Instances`, after `none`.
inline const std::vector<std::string> instance_names{"components", "labels", "brats"};

struct Definitions {
  std::string_view name;
  std::string_view surface;
  std::string_view hd95;
  std::string_view assd;
  std::string_view nsd;
};

[[nodiscard]] Definitions definitions_of(Convention convention);

/// Empty for none.
[[nodiscard]] std::string_view name_of_instances(Instances instances);

/// How the reference was read for the scores of one comparison.
[[nodiscard]] ReferenceRule rule_of(const std::vector<Score>& scores);
[[nodiscard]] std::string_view name_of_rule(ReferenceRule rule);

}  // namespace faltung::cli
