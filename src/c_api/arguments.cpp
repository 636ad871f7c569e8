#include "c_api/arguments.hpp"

#include <algorithm>
#include <cstring>

namespace faltung::c_api {
namespace {

// This keeps an uninitialised size from being followed far into memory.
constexpr std::size_t largest_options = 1024;

Memory to_memory(faltung_memory memory, std::string_view name) {
  return to_enum<Memory>(memory, FALTUNG_MEMORY_OPENCL, name);
}

}  // namespace

void require_constant(int value, int first, int last, std::string_view name) {
  if (value < first || value > last) {
    reject("{} is {}; expected one of its FALTUNG_ constants, from {} to {}", name, value, first, last);
  }
}

void require_list(const void* values, std::int64_t count, std::string_view name, std::int64_t longest) {
  if (count < 0 || count > longest) {
    reject("{} has {} entries; expected 0 to {}", name, count, longest);
  }
  if (count > 0 && values == nullptr) reject("{} has {} entries, but is a null pointer", name, count);
}

void copy_options(const void* given, void* options, std::size_t size) {
  std::size_t given_size = 0;
  std::memcpy(&given_size, given, sizeof given_size);
  if (given_size == 0 || given_size > largest_options || given_size % sizeof given_size != 0) {
    reject("the options give their size as {}; set it to sizeof the struct, which is {}", given_size, size);
  }
  const std::string_view bytes(static_cast<const char*>(given), given_size);
  if (const std::size_t unknown = bytes.find_first_not_of('\0', size); unknown != std::string_view::npos) {
    fail(ErrorKind::unsupported,
         "the options set a field at byte {}, but this library knows only the first {}; use a newer one",
         unknown, size);
  }
  std::memcpy(options, given, std::min(size, given_size));
}

ElementType to_type(faltung_element_type type, std::string_view name) {
  require_constant(type, FALTUNG_BOOLEAN, FALTUNG_COMPLEX128, name);
  return static_cast<ElementType>(type - FALTUNG_BOOLEAN);
}

std::optional<ElementType> to_dtype(faltung_element_type dtype) {
  return dtype == 0 ? std::nullopt : std::optional(to_type(dtype, "dtype"));
}

faltung_element_type from_type(ElementType type) { return FALTUNG_BOOLEAN + static_cast<int>(type); }

View to_view(const faltung_view& view, std::string_view name) {
  try {
    const Address first{to_memory(view.memory, "memory"), view.base, view.offset};
    return {first, to_type(view.type), to_list(view.shape, view.rank, "the shape"),
            view.strides == nullptr ? Strides{} : to_list(view.strides, view.rank, "the shape")};
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", name, error.what());
  }
}

Stream to_stream(const faltung_stream* stream) {
  if (stream == nullptr) return {};
  const Memory memory = to_memory(stream->memory, "the stream's memory");
  const bool has_events = stream->wait_count > 0 || stream->done != nullptr;
  if ((memory == Memory::host && stream->handle != nullptr) || (memory != Memory::opencl && has_events)) {
    reject("the stream's fields contradict each other; use faltung_cuda_stream or faltung_opencl_stream");
  }
  if (memory == Memory::opencl && stream->handle == nullptr) reject("the stream's queue is a null pointer");
  if (stream->wait_count > 0 && stream->wait_list == nullptr) {
    reject("the wait list has {} entries, but is a null pointer", stream->wait_count);
  }
  Stream result(memory, stream->handle);
  result.wait_list = stream->wait_count > 0 ? stream->wait_list : nullptr;
  result.wait_count = stream->wait_count;
  result.done = stream->done;
  return result;
}

std::function<bool(double)> to_callback(int (*on_progress)(double, void*), void* context) {
  if (on_progress == nullptr) return {};
  return [=](double done) { return on_progress(done, context) != 0; };
}

}  // namespace faltung::c_api
