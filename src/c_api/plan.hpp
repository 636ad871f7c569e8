#pragma once

/// What all kinds of plan share.

#include <optional>
#include <string>

#include "c_api/arguments.hpp"
#include "faltung/effort.hpp"
#include "faltung/plan.h"

namespace faltung::c_api {

/// Leaves the C++ defaults where `given` has zeros.
template <class Given, class Options>
void read_planning_options(const Given& given, Options& options) {
  if (given.method != nullptr) options.method = given.method;
  if (given.device != nullptr) options.device = given.device;
  options.effort = to_enum<Effort>(given.effort, FALTUNG_EFFORT_MEASURE, "effort");
  if (given.expected_runs != 0) options.expected_runs = given.expected_runs;
}

/// A plan's `faltung_plan_info`, and the strings that it points to.
class PlanDescription {
 public:
  template <class Plan>
  const faltung_plan_info* of(const Plan& plan) {
    if (!texts_) texts_ = Texts{plan.method(), plan.device(), plan.summary(), plan.explain()};
    info_ = {.method = texts_->method.c_str(),
             .device = texts_->device.c_str(),
             .summary = texts_->summary.c_str(),
             .explain = texts_->explain.c_str(),
             .scratch_bytes = plan.scratch_bytes(),
             .output_shape = plan.output_shape().data(),
             .output_rank = static_cast<int>(plan.output_shape().size()),
             .output_type = from_type(plan.output_type())};
    return &info_;
  }

 private:
  struct Texts {
    std::string method, device, summary, explain;
  };

  std::optional<Texts> texts_;
  faltung_plan_info info_{};
};

}  // namespace faltung::c_api
