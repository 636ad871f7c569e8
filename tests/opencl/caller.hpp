#pragma once

/// An OpenCL program's own objects, made with nothing but the OpenCL API.

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <vector>

#include "faltung/opencl.hpp"

namespace faltung::test {

template <class Handle>
using Held = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Throws unless `status` is success.
void require_success(cl_int status);

/// The OpenCL devices under test.
[[nodiscard]] std::vector<std::string> opencl_devices();
[[nodiscard]] cl_device_id handle_of(const std::string& device);

[[nodiscard]] std::size_t bytes_of(const ConstView& view);

/// A view like `pattern` of a buffer.
[[nodiscard]] View view_like(const ConstView& pattern, const Held<cl_mem>& buffer, std::int64_t offset = 0);

[[nodiscard]] Held<cl_mem> sub_buffer(cl_mem whole, std::size_t origin, std::size_t bytes);

[[nodiscard]] cl_int status_of(cl_event event);
void wait_and_release(cl_event event);

[[nodiscard]] cl_uint references_to(cl_context context);
[[nodiscard]] cl_uint references_to(cl_command_queue queue);
[[nodiscard]] cl_uint references_to(cl_mem buffer);
[[nodiscard]] cl_uint references_to(cl_event event);

/// Whether `condition` comes true within seconds. Drivers let go of objects on threads of their own.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

class Caller {
 public:
  /// The queue is on the first of `devices`.
  explicit Caller(const std::vector<cl_device_id>& devices, cl_command_queue_properties properties = 0);

  [[nodiscard]] cl_context context() const { return context_.get(); }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

  [[nodiscard]] Held<cl_command_queue> make_queue(cl_device_id device,
                                                  cl_command_queue_properties properties = 0) const;
  [[nodiscard]] Held<cl_event> make_user_event() const;
  [[nodiscard]] Held<cl_mem> make_buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                                         void* host = nullptr) const;

  /// A buffer that holds a dense host array.
  [[nodiscard]] Held<cl_mem> buffer_with(const ConstView& values,
                                         cl_mem_flags flags = CL_MEM_READ_WRITE) const;

  /// These take dense views and wait for the transfer, which runs on a second queue and waits for nothing.
  void write(const ConstView& values, const View& destination) const;
  [[nodiscard]] Array read(const ConstView& source) const;

 private:
  Held<cl_context> context_;
  Held<cl_command_queue> queue_;
  Held<cl_command_queue> transfers_;
};

}  // namespace faltung::test
