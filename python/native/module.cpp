#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <bit>

#include "bindings.hpp"
#include "call.hpp"
#include "faltung/faltung.hpp"
#include "faltung/opencl.hpp"
#include "runtime/capture.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/registry.hpp"
#include "streams.hpp"
#include "view.hpp"

namespace faltung::python {
namespace {

PyObject* exception_for(ErrorKind kind, PyObject* overflow_error) {
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::unsupported:
      return PyExc_ValueError;
    case ErrorKind::out_of_memory:
      return PyExc_MemoryError;
    case ErrorKind::io:
      return PyExc_OSError;
    case ErrorKind::overflow:
      return overflow_error;
    default:
      return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& thrown, void* overflow_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // Unlike PyErr_SetString, this takes the bytes of a file's name that are not UTF-8.
    PyErr_Format(exception_for(error.kind(), static_cast<PyObject*>(overflow_error)), "%s", error.what());
  }
}

/// A `ValueError` too, like any other refusal of an operand's values. The type is never released.
nb::handle make_overflow_error() {
  const nb::tuple bases = nb::make_tuple(nb::handle(PyExc_OverflowError), nb::handle(PyExc_ValueError));
  PyObject* const type = PyErr_NewException("faltung._native.SumOverflowError", bases.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  return type;
}

nb::list list_devices() {
  std::vector<DeviceInfo> found;
  call_library([&] { found = has_stale_drivers() ? std::vector{cpu_device().info} : devices(); });
  nb::list rows;
  for (const DeviceInfo& info : found) {
    nb::dict row;
    row["id"] = info.id;
    row["name"] = info.name;
    row["driver"] = info.driver;
    row["is_gpu"] = info.is_gpu;
    row["has_float64"] = info.has_float64;
    row["has_textures"] = info.has_textures;
    row["compute_units"] = info.compute_units;
    row["memory_bytes"] = info.memory_bytes;
    rows.append(row);
  }
  return rows;
}

void wait_for(std::string_view device) {
  call_library([&] { synchronize(device); });
}

nb::capsule keep_programs(std::uintptr_t queue) {
  using Handle = std::shared_ptr<const void>;
  auto handle = std::make_unique<Handle>();
  call_library([&] { *handle = opencl::keep_programs(std::bit_cast<cl_command_queue>(queue)); });
  return {handle.release(), [](void* held) noexcept {
            if (!has_stale_drivers()) delete static_cast<Handle*>(held);
          }};
}

bool follow(const HeldView& place, Queue first, Queue second) {
  bool is_ordered = false;
  call_library([&] {
    is_ordered = order_streams(place.view, first.stream_for(place.view), second.stream_for(place.view));
  });
  return is_ordered;
}

/// It keeps the GIL, as it is quick and is asked for each call.
CaptureId capture_on(std::string_view device, std::uintptr_t stream) {
  if (has_stale_drivers()) return {};
  return capture_id(find_device(device), {Memory::cuda, std::bit_cast<void*>(stream)});
}

void queue_copy(const HeldView& source, const HeldView& out, Queue& queue) {
  call_library([&] { convert(source.view, out.view, {}, queue.stream_for(out.view)); });
}

}  // namespace
}  // namespace faltung::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  using namespace faltung::python;
  // Plans that a daemon thread or a module of the caller holds at exit are no fault.
  nb::set_leak_warnings(false);
  const nb::handle overflow_error = make_overflow_error();
  module.attr("SumOverflowError") = overflow_error;  // Where pickle looks for it.
  nb::register_exception_translator(translate, overflow_error.ptr());
  bind_views(module);
  bind_process(module);
  bind_kernels(module);
  bind_conversion(module);
  bind_convolution(module);
  bind_exact(module);
  bind_fft(module);
  bind_deconvolution(module);
  bind_files(module);
  bind_masks(module);
  bind_mersenne(module);
  module.def("version", faltung::version);
  module.def("devices", list_devices);
  module.def("capture_id", capture_on);
  module.def("copy", queue_copy);
  module.def("keep_programs", keep_programs);
  module.def("order_streams", follow);
  module.def("synchronize", wait_for);
}
