#include "runtime/opencl/buffers.hpp"

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

namespace faltung::opencl {
namespace {

template <class T>
T property(cl_mem buffer, cl_mem_info what) {
  return query<T>(api().clGetMemObjectInfo, buffer, what);
}

void require_inside(std::string_view role, const ConstView& view) {
  const std::int64_t bytes = bytes_in(buffer_of(view.address()));
  const std::int64_t offset = view.address().offset;
  const ByteRange range = byte_range(view);
  const bool starts_inside = offset >= -range.begin;
  if (starts_inside && offset <= bytes - range.end) return;
  reject("the {}'s buffer is too small: it has {} bytes, but {} {} needs {} bytes {} offset {}", role, bytes,
         to_string(view.shape()), name_of(view.type()), starts_inside ? range.end : -range.begin,
         starts_inside ? "from" : "before", offset);
}

/// A CPU's driver works on the caller's own memory, where kernels read aligned vectors of four.
void require_aligned_host_memory(std::string_view role, const ConstView& view) {
  const auto start =
      reinterpret_cast<std::intptr_t>(property<void*>(buffer_of(view.address()), CL_MEM_HOST_PTR));
  const std::int64_t alignment = 4 * size_of(real_part_of(view.type()));
  if (start % alignment != 0) {
    reject(
        "the {}'s buffer uses host memory that is not aligned to {} bytes; align it, or let OpenCL allocate "
        "it",
        role, alignment);
  }
}

}  // namespace

cl_context context_of(cl_mem buffer) { return property<cl_context>(buffer, CL_MEM_CONTEXT); }

std::int64_t bytes_in(cl_mem buffer) {
  return static_cast<std::int64_t>(property<std::size_t>(buffer, CL_MEM_SIZE));
}

Address in_whole_buffer(const Address& address) {
  auto* const whole = property<cl_mem>(buffer_of(address), CL_MEM_ASSOCIATED_MEMOBJECT);
  if (whole == nullptr) return address;
  const auto origin = static_cast<std::int64_t>(property<std::size_t>(buffer_of(address), CL_MEM_OFFSET));
  return {Memory::opencl, whole, origin + address.offset};
}

bool is_readable(cl_mem buffer) {
  return (property<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) == 0;
}

bool host_may_read(cl_mem buffer) {
  return (property<cl_mem_flags>(buffer, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) ==
         0;
}

bool host_may_write(cl_mem buffer) {
  return (property<cl_mem_flags>(buffer, CL_MEM_FLAGS) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY)) ==
         0;
}

void require_usable(const Device& device, std::string_view role, const ConstView& view, Access access) {
  cl_mem buffer = buffer_of(view.address());
  if (property<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
    reject("the {}'s cl_mem is no buffer; copy an image into one with clEnqueueCopyImageToBuffer", role);
  require_inside(role, view);
  if (access == Access::transfer) return;
  const auto flags = property<cl_mem_flags>(buffer, CL_MEM_FLAGS);
  if (access == Access::write && (flags & CL_MEM_READ_ONLY) != 0)
    reject("the {}'s buffer is read-only; create it with CL_MEM_READ_WRITE", role);
  if (access == Access::read && (flags & CL_MEM_WRITE_ONLY) != 0)
    reject("the {}'s buffer is write-only; create it with CL_MEM_READ_WRITE or CL_MEM_READ_ONLY", role);
  if (!device.info.is_gpu && (flags & CL_MEM_USE_HOST_PTR) != 0) require_aligned_host_memory(role, view);
}

}  // namespace faltung::opencl
