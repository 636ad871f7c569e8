#include "faltung/array.h"

#include "c_api/arguments.hpp"

using namespace faltung;
using namespace faltung::c_api;

faltung_status faltung_array_create(faltung_element_type type, int64_t rank, const int64_t* shape,
                                    const char* device, faltung_array** array) {
  return create(array, "array", [&] {
    return Array(to_type(type), to_list(shape, rank, "the shape"), non_null(device, "device"));
  });
}

void faltung_array_destroy(faltung_array* array) { delete array; }

faltung_view faltung_array_view(const faltung_array* array) {
  return value_or_zero([&] {
    const View& view = non_null(array, "array")->array;
    return faltung_view{.base = view.address().base,
                        .offset = view.address().offset,
                        .shape = view.shape().data(),
                        .strides = view.strides().data(),
                        .rank = static_cast<int64_t>(view.rank()),
                        .type = from_type(view.type()),
                        .memory = static_cast<faltung_memory>(view.memory())};
  });
}

faltung_status faltung_copy(faltung_view source, faltung_view destination, const faltung_stream* stream) {
  return guarded(
      [&] { copy(to_view(source, "source"), to_view(destination, "destination"), to_stream(stream)); });
}

faltung_status faltung_copy_to(faltung_view source, const char* device, const faltung_stream* stream,
                               faltung_array** result) {
  return create(result, "result", [&] {
    return copy_to(to_view(source, "source"), non_null(device, "device"), to_stream(stream));
  });
}
