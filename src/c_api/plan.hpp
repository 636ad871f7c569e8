#pragma once

/// What all kinds of plan share.

#include <forward_list>
#include <string>

#include "c_api/arguments.hpp"
#include "faltung/plan.h"
#include "faltung/plan.hpp"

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
  const faltung_plan_info* of(const Plan& plan) {
    Texts now{plan.method(), plan.device(), plan.summary(), plan.explain()};
    if (texts_.empty() || texts_.front() != now) texts_.push_front(std::move(now));
    const Texts& texts = texts_.front();
    info_ = {.method = texts.method.c_str(),
             .device = texts.device.c_str(),
             .summary = texts.summary.c_str(),
             .explain = texts.explain.c_str(),
             .scratch_bytes = plan.scratch_bytes(),
             .output_shape = plan.output_shape().data(),
             .output_rank = static_cast<int>(plan.output_shape().size()),
             .output_type = from_type(plan.output_type())};
    return &info_;
  }

 private:
  struct Texts {
    std::string method, device, summary, explain;

    bool operator==(const Texts&) const = default;
  };

  /// An exact plan's change with its operands, and the caller may still hold the earlier ones.
  std::forward_list<Texts> texts_;
  faltung_plan_info info_{};
};

}  // namespace faltung::c_api
