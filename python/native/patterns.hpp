#pragma once

#include <nanobind/nanobind.h>

#include <bit>

#include "view.hpp"

namespace faltung::python {

/// How the arrays of a convolution lie. It keeps none of them alive.
struct Patterns {
  View image;
  View kernel;
  View out;
};

/// `place` is the address of the first element, or a buffer that the caller keeps alive.
[[nodiscard]] inline View moved_to(const View& pattern, nanobind::handle place) {
  Address first{pattern.memory(), nullptr};
  if (PyLong_Check(place.ptr())) {
    first.base = std::bit_cast<void*>(nanobind::cast<std::uintptr_t>(place));
  } else {
    Py_buffer buffer;
    if (PyObject_GetBuffer(place.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nanobind::python_error();
    first.base = buffer.buf;
    PyBuffer_Release(&buffer);
  }
  return {first, pattern.type(), pattern.shape(), pattern.strides()};
}

}  // namespace faltung::python
