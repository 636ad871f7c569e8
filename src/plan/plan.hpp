#pragma once

#include "faltung/plan.hpp"
#include "memory/stage.hpp"
#include "plan/candidate.hpp"
#include "plan/device_choice.hpp"
#include "runtime/registry.hpp"

namespace faltung {

/// The part of a plan that all operations share. It outlasts theirs, and so keeps their device alive.
class Plan::State {
 public:
  State(Stage views, Shape shape, ElementType type)
      : stage(std::move(views)), output_shape(std::move(shape)), output_type(type) {}
  virtual ~State() = default;

  [[nodiscard]] const Device& device() const { return *placement.device; }
  [[nodiscard]] Array make_output() const { return stage.make_array(output_type, output_shape); }

  /// Without the stage's.
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
  [[nodiscard]] virtual std::string describe_problem() const = 0;
  [[nodiscard]] virtual std::string method() const { return ranking.front().method; }
  [[nodiscard]] virtual std::string summary() const;
  [[nodiscard]] virtual std::string explain() const;

  Stage stage;
  const Shape output_shape;
  const ElementType output_type;
  DeviceChoice placement;
  std::vector<Candidate> ranking;  ///< The choice comes first.
};

/// Refuses a view that is not of the shape and type that a plan was made for, or that kernels cannot read.
void require_planned(std::string_view role, const ConstView& view, const Shape& shape, ElementType type);

/// The options of a one-shot call as its plan takes them. `stage` is made with the call's stream, and should
/// last until the plan is made, so that a caller's context is opened only once.
template <class Options>
[[nodiscard]] Options for_one_run(Options options, const Stage& stage) {
  options.expected_runs = 1;
  if (options.device == "auto" && stage.home().memory != Memory::host) options.device = stage.home().info.id;
  return options;
}

}  // namespace faltung
