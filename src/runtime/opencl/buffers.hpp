#pragma once

#include "faltung/view.hpp"
#include "runtime/call.hpp"
#include "runtime/opencl/api.hpp"

namespace faltung::opencl {

[[nodiscard]] inline cl_mem buffer_of(const Address& address) { return static_cast<cl_mem>(address.base); }

[[nodiscard]] cl_context context_of(cl_mem buffer);
[[nodiscard]] std::int64_t bytes_in(cl_mem buffer);

/// The same place, counted from the start of the whole buffer if `address` is in a sub-buffer.
[[nodiscard]] Address in_whole_buffer(const Address& address);

/// Whether kernels may read the buffer.
[[nodiscard]] bool is_readable(cl_mem buffer);

/// If not, a transfer must pass through another buffer.
[[nodiscard]] bool host_may_read(cl_mem buffer);
[[nodiscard]] bool host_may_write(cl_mem buffer);

/// Refuses a view that reaches outside its buffer, or whose buffer kernels may not use so.
void require_usable(const Device& device, std::string_view role, const ConstView& view, Access access);

}  // namespace faltung::opencl
