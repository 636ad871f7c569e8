#include "plan/plan.hpp"

#include <ostream>

#include "memory/device_copy.hpp"
#include "plan/ranking.hpp"

namespace faltung {

Plan::Plan(std::unique_ptr<State> state) : state_(std::move(state)) {}
Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

const Shape& Plan::output_shape() const { return state_->output_shape; }
ElementType Plan::output_type() const { return state_->output_type; }
std::string Plan::method() const { return state_->method(); }
std::string Plan::device() const { return state_->device().info.id; }
std::int64_t Plan::scratch_bytes() const { return state_->scratch_bytes() + state_->stage.scratch_bytes(); }
std::string Plan::explain() const { return state_->explain(); }
std::string Plan::summary() const { return state_->summary(); }

std::ostream& operator<<(std::ostream& stream, const Plan& plan) { return stream << plan.summary(); }

std::string Plan::State::summary() const {
  const Parameters& parameters = ranking.front().parameters;
  return fmt::format("{}{} on {} ({})", method(),
                     parameters.empty() ? "" : " (" + to_string(parameters) + ")", device().info.id,
                     device().info.name);
}

std::string Plan::State::explain() const {
  return fmt::format("problem: {}\n{}candidates on {}:\n{}choice: {}\n", describe_problem(),
                     placement.reasoning.empty() ? "" : "devices:\n" + placement.reasoning, device().info.id,
                     format_ranking(ranking), summary());
}

void require_planned(std::string_view role, const ConstView& view, const Shape& shape, ElementType type) {
  if (view.shape() != shape || view.type() != type) {
    reject("the {} is {} {}, but the plan expects {} {}", role, to_string(view.shape()), name_of(view.type()),
           to_string(shape), name_of(type));
  }
  if (view.size() > 0) require_aligned(view);
}

}  // namespace faltung
