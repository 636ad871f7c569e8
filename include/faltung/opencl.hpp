#pragma once

/// Opt-in interop with a caller's OpenCL buffers, queues and events. Work runs in the context of the buffers.
/// Plans and arrays hold references to it, and give them all back when they go.

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "faltung/array.hpp"
#include "faltung/device.hpp"
#include "faltung/view.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
using cl_command_queue = struct _cl_command_queue*;  // As in CL/cl.h, which may come before or after.
using cl_event = struct _cl_event*;
using cl_mem = struct _cl_mem*;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

namespace faltung::opencl {

/// A view of a buffer or sub-buffer, whose element with all indices zero lies `byte_offset` into it.
[[nodiscard]] View view(cl_mem buffer, std::int64_t byte_offset, ElementType type, Shape shape,
                        Strides strides = {});

/// Work on `queue`, in order or not, that starts after the events of `wait_list`. If `done` is not null, a
/// call that succeeds writes an event there which completes with its work, and which the caller releases.
/// The stream refers to the list and does not copy it.
[[nodiscard]] Stream stream(cl_command_queue queue, std::span<const cl_event> wait_list = {},
                            cl_event* done = nullptr);

enum class Sharing {
  none,
  /// CUDA reaches the memory too, so that method "cufft" copies nothing. Needs NVIDIA's driver. Keep such an
  /// array until the commands that use its buffer are done.
  cuda,
};

/// Uninitialised elements in the context of `queue`, on its device.
[[nodiscard]] Array allocate(cl_command_queue queue, ElementType type, const Shape& shape,
                             Sharing sharing = Sharing::none);

/// The buffer of a view or an `Array`, not retained. `view.address().offset` is the byte offset.
[[nodiscard]] cl_mem buffer_of(const ConstView& view);

/// The in-order queue that faltung uses for arrays that it allocates on "opencl[:N]". It lasts as long as
/// the process, and is not retained.
[[nodiscard]] cl_command_queue default_queue(std::string_view device = "opencl");

/// Programs stay loaded in a caller's context only while a plan, an array or this handle holds it. Without
/// any, each `convert` or one-shot call loads its programs from the disk cache again.
[[nodiscard]] std::shared_ptr<const void> keep_programs(cl_command_queue queue);

}  // namespace faltung::opencl
