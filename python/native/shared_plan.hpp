#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "call.hpp"
#include "core/fail.hpp"
#include "fence.hpp"
#include "turn.hpp"
#include "view.hpp"

namespace faltung::python {

/// A plan that any thread may run on any stream: the runs take turns.
template <class Plan>
class SharedPlan {
 public:
  template <class... Arguments>
  explicit SharedPlan(const ConstView& pattern, const Arguments&... arguments) {
    call_library([&] {
      state_ = std::make_unique<State>(Plan(pattern, arguments...));
      if (pattern.memory() == Memory::cuda && pattern.size() > 0)
        state_->fence = std::make_unique<Fence>(pattern);
      uses_driver_ = state_->plan.device() != "cpu";
    });
  }
  SharedPlan(const SharedPlan&) = delete;
  SharedPlan& operator=(const SharedPlan&) = delete;

  ~SharedPlan() {
    if (is_stale()) {
      [[maybe_unused]] const State* const abandoned = state_.release();
    } else if (uses_driver_) {
      without_gil([this] { state_.reset(); });
    }
  }

  /// Calls `step(plan, stream)`.
  template <class Step>
  void run(const ConstView& out, Queue& queue, const Step& step) {
    use([&](Plan& plan) {
      const Stream stream = queue.stream_for(out);
      Fence* const fence = stream.memory == Memory::cuda ? state_->fence.get() : nullptr;
      if (fence != nullptr) fence->hold_back(stream);
      try {
        step(plan, stream);
      } catch (const Error&) {
        if (fence != nullptr) fence->place_on(stream);  // New taps may be on their way.
        throw;
      }
      if (fence != nullptr) fence->place_on(stream);
    });
  }

  template <class Work>
  void use(const Work& work) {
    if (is_stale()) {
      fail(ErrorKind::device,
           "a plan on a GPU does not survive a fork; make it anew, or start the process with 'spawn'");
    }
    call_library([&] {
      const std::lock_guard lock(state_->turn);
      work(state_->plan);
    });
  }

  /// For what may change with a run.
  template <class Question>
  [[nodiscard]] auto ask(const Question& question) {
    std::invoke_result_t<Question, const Plan&> answer{};
    use([&](const Plan& plan) { answer = std::invoke(question, plan); });
    return answer;
  }

  /// For what stays the same from run to run.
  [[nodiscard]] const Plan& plan() const { return state_->plan; }

  /// Whether freeing the plan would wait for its queued work.
  [[nodiscard]] bool is_busy() const { return !is_stale() && state_->fence && !state_->fence->is_passed(); }

 private:
  struct State {
    explicit State(Plan made) : plan(std::move(made)) {}

    Plan plan;
    std::unique_ptr<Fence> fence;
    Turn turn;
  };

  [[nodiscard]] bool is_stale() const { return uses_driver_ && has_stale_drivers(); }

  std::unique_ptr<State> state_;
  bool uses_driver_ = false;
};

}  // namespace faltung::python
