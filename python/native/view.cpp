#include "view.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "bindings.hpp"
#include "core/fail.hpp"
#include "faltung/array.hpp"
#include "faltung/cuda.hpp"
#include "faltung/opencl.hpp"

namespace faltung::python {
namespace {

using namespace nb::literals;

/// Unlike DLPack, the buffer protocol takes strides that are no multiple of the element's size.
HeldView view_of_buffer(nb::handle array, std::string_view type) {
  auto acquired = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(array.ptr(), acquired.get(), PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::shared_ptr<Py_buffer> buffer(acquired.release(), [](Py_buffer* held) {
    PyBuffer_Release(held);
    delete held;
  });
  return {View(buffer->buf, parse_element_type(type), Shape(buffer->shape, buffer->shape + buffer->ndim),
               Strides(buffer->strides, buffer->strides + buffer->ndim)),
          buffer};
}

Memory memory_of(int device_type) {
  using namespace nb::device;
  if (device_type == cpu::value || device_type == cuda_host::value) return Memory::host;
  if (device_type == nb::device::cuda::value || device_type == cuda_managed::value) return Memory::cuda;
  reject("an array is on a device of DLPack's type {}; expected the CPU or an NVIDIA GPU", device_type);
}

HeldView view_of_capsule(const nb::ndarray<nb::ro>& tensor, std::string_view type) {
  Strides strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  for (std::int64_t& stride : strides) stride *= static_cast<std::int64_t>(tensor.itemsize());
  const Address first{memory_of(tensor.device_type()), const_cast<void*>(tensor.data())};
  return {View(first, parse_element_type(type), Shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim()),
               std::move(strides)),
          std::make_shared<nb::ndarray<nb::ro>>(tensor)};
}

HeldView view_of_cl_mem(std::uintptr_t buffer, std::int64_t offset, std::string_view type, const Shape& shape,
                        const Strides& strides) {
  return {opencl::view(std::bit_cast<cl_mem>(buffer), offset, parse_element_type(type), shape, strides),
          nullptr};
}

HeldView one_byte_on(std::string_view device) {
  const auto array = std::make_shared<Array>(ElementType::uint8, Shape{1}, device);
  return {*array, array};
}

HeldView pattern_at(const HeldView& held, std::string_view type, const Shape& shape, const Strides& strides) {
  return {View(held.view.address(), parse_element_type(type), shape, strides), held.owner};
}

nb::tuple as_tuple(const std::vector<std::int64_t>& values) { return nb::tuple(nb::cast(values)); }

}  // namespace

Stream Queue::stream_for(const ConstView& out) {
  if (out.memory() == Memory::host || out.size() == 0) return {};
  if (out.memory() == Memory::cuda) return cuda::stream(std::bit_cast<CUstream_st*>(handle));
  return opencl::stream(std::bit_cast<cl_command_queue>(handle),
                        {reinterpret_cast<const cl_event*>(wait_list.data()), wait_list.size()},
                        reinterpret_cast<cl_event*>(&done));
}

void bind_views(nb::module_& module) {
  nb::class_<HeldView>(module, "View")
      .def_static("of_buffer", view_of_buffer)
      .def_static("of_capsule", view_of_capsule, "capsule"_a.noconvert(), "dtype"_a)
      .def_static("of_cl_mem", view_of_cl_mem)
      .def_static("one_byte_on", one_byte_on)
      .def("as_pattern", pattern_at)
      .def_prop_ro("shape", [](const HeldView& held) { return as_tuple(held.view.shape()); })
      .def_prop_ro("strides", [](const HeldView& held) { return as_tuple(held.view.strides()); });
  nb::class_<Queue>(module, "Queue")
      .def(nb::init<std::uintptr_t>())
      .def(nb::init<std::uintptr_t, std::vector<std::uintptr_t>>())
      .def_ro("done", &Queue::done);
}

}  // namespace faltung::python
