#pragma once

#include <array>

#include "faltung/array.hpp"
#include "memory/working_copy.hpp"
#include "runtime/call.hpp"

namespace faltung {

/// One of a public call's views.
struct StagedView {
  std::string_view role;  ///< What messages call it.
  const ConstView& view;
  Access access = Access::read;
  bool may_overlap_inputs = false;
};

/// Stands between the views of a caller, which all lie on one device, and the work on them, which for views
/// of host memory may be on any. Every public call that queues work passes through `run`. For a caller's
/// OpenCL context, the stage is what keeps the device alive.
class Stage {
 public:
  /// If the pattern's context has several devices, option `device` chooses, or else `stream`.
  explicit Stage(const ConstView& pattern, std::string_view device = "auto", Stream stream = {});

  [[nodiscard]] const Device& home() const { return *home_; }

  /// A result beside the caller's views.
  [[nodiscard]] Array make_array(ElementType type, const Shape& shape) const;

  /// Of the working copies, without those of host arrays.
  [[nodiscard]] std::int64_t scratch_bytes() const;

  /// Gives the work of one run its views: the caller's own where they serve, and else working copies.
  class Call {
   public:
    Call(Stage& stage, const Device& worker, Stream ordered)
        : stream(ordered), stage_(stage), worker_(worker) {}

    [[nodiscard]] const ConstView& readable(const ConstView& view, const Form& form = {});
    /// The work may read it too.
    [[nodiscard]] const View& writable(const View& out, const Form& form = {});
    /// Always a copy, so that `out` stays as it is if the work fails.
    [[nodiscard]] const View& apart_from(const View& out, const Form& form);
    /// One copy for both, which have one shape and type.
    [[nodiscard]] const View& in_place(const ConstView& input, const View& out, const Form& form);

    /// Brings the output's copy to the caller's view, and frees the copies for other views. `run` ends so.
    void deliver();

    /// The wait list may be for data that is still on its way to the host.
    void await_host_data() const;

    const Stream stream;

   private:
    Stage& stage_;
    const Device& worker_;
    std::size_t inputs_ = 0;
    const View* undelivered_ = nullptr;
  };

  /// Checks the views and the stream, and lets `work(call)` queue its commands on `worker`. On OpenCL they
  /// run in order, after the wait list and after the last run's, and the caller gets the event.
  template <class Work>
  void run(const Device& worker, std::initializer_list<StagedView> views, Stream stream, const Work& work) {
    require_usable(worker, views, stream);
    make_call(worker, stream, last_event_, [&](Stream ordered) {
      Call call(*this, worker, ordered);
      has_wait_list_ = stream.wait_count > 0;
      if (home_->memory == Memory::host) call.await_host_data();
      work(call);
      call.deliver();
    });
  }

 private:
  static constexpr std::size_t most_inputs = 4;

  void require_usable(const Device& worker, std::initializer_list<StagedView> views, Stream stream) const;

  std::shared_ptr<const Device> home_;
  std::shared_ptr<void> last_event_;
  bool has_wait_list_ = false;
  std::array<WorkingCopy, most_inputs> inputs_;
  WorkingCopy output_;
};

}  // namespace faltung
