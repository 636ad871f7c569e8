#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "call.hpp"
#include "core/fail.hpp"
#include "runtime/accelerator.hpp"
#include "runtime/capture.hpp"
#include "runtime/registry.hpp"
#include "streams.hpp"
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
      const bool is_on_cuda = pattern.memory() == Memory::cuda && pattern.size() > 0;
      if (is_on_cuda) require_default_stream(pattern);
      state_ = std::make_unique<State>(Plan(pattern, arguments...));
      if (is_on_cuda) {
        state_->home = hold_device_of(pattern);
        state_->fence = as_accelerator(*state_->home).make_fence();
      }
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
      if (fence == nullptr) return step(plan, stream);
      if (capture_id(*state_->home, stream)) {
        state_->graphs.add(*state_->home, stream);
        return step(plan, stream);
      }
      fence->hold_back(stream);
      try {
        step(plan, stream);
      } catch (const std::exception&) {
        fence->place_on(stream);  // New taps may be on their way.
        throw;
      }
      fence->place_on(stream);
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

  /// Whether a CUDA graph may yet run its work, so that it must not be freed.
  [[nodiscard]] bool is_in_a_graph() const { return !is_stale() && state_->graphs.is_any_alive(); }

 private:
  struct State {
    explicit State(Plan made) : plan(std::move(made)) {}

    Plan plan;
    std::shared_ptr<const Device> home;  ///< This and the fence only on CUDA.
    std::unique_ptr<Fence> fence;
    GraphWatch graphs;
    Turn turn;
  };

  [[nodiscard]] bool is_stale() const { return uses_driver_ && has_stale_drivers(); }

  std::unique_ptr<State> state_;
  bool uses_driver_ = false;
};

}  // namespace faltung::python
