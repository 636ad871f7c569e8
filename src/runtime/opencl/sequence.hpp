#pragma once

#include <span>
#include <vector>

#include "faltung/device.hpp"
#include "runtime/opencl/api.hpp"

namespace faltung::opencl {

/// A failed command counts as over, or it would fail all later runs.
[[nodiscard]] bool is_over(cl_event event);

[[nodiscard]] Owned<cl_event> marker_on(cl_command_queue queue, std::span<const cl_event> waits);

/// Keeps the commands of one call in order, after its wait list. An in-order queue does that by itself and
/// gets no events. On any other, each command waits for the event of the one before, so that the caller's
/// unrelated commands neither hold the call up nor wait for it, as they would with barriers.
class Sequence {
 public:
  /// `last` is the event of the last command on an out-of-order queue. A plan keeps it from run to run, since
  /// its runs share scratch memory. Refuses a wait list with events of another context than the queue's.
  Sequence(cl_command_queue queue, Stream stream, std::shared_ptr<void>& last);

  /// `command` takes a queue and the last three arguments of a `clEnqueue` function.
  template <class Command>
  void enqueue(std::string_view action, const Command& command) {
    cl_event event = nullptr;
    check(command(queue_, wait_count(), wait_list(), is_in_order_ ? nullptr : &event), action);
    follow(event);
  }

  /// An event that completes with all that was enqueued so far.
  [[nodiscard]] Owned<cl_event> event();

  void wait(bool is_untried_driver);

  /// Gives the caller the event that the stream asks for.
  void finish();

 private:
  [[nodiscard]] cl_uint wait_count() const { return static_cast<cl_uint>(waits_.size()); }
  [[nodiscard]] const cl_event* wait_list() const { return waits_.empty() ? nullptr : waits_.data(); }
  void follow(cl_event event);

  cl_command_queue queue_;
  bool is_in_order_;
  bool has_chain_ = false;
  cl_event* done_;
  std::vector<cl_event> waits_;  ///< For the next command.
  std::shared_ptr<void>& last_;
};

}  // namespace faltung::opencl

namespace faltung {

/// The private part of a `Stream`: the sequence that orders the commands of one call.
struct SequencedStream {
  [[nodiscard]] static Stream make(void* queue, opencl::Sequence& sequence) {
    Stream stream(Memory::opencl, queue);
    stream.sequence_ = &sequence;
    return stream;
  }

  /// Null outside a call, as in planning, which uses in-order queues of the library's own.
  [[nodiscard]] static opencl::Sequence* sequence_of(Stream stream) {
    return static_cast<opencl::Sequence*>(stream.sequence_);
  }
};

}  // namespace faltung
