#define CL_TARGET_OPENCL_VERSION 120
#include "faltung/opencl.h"

#include "c_api/arguments.hpp"
#include "faltung/opencl.hpp"

using namespace faltung;
using namespace faltung::c_api;

struct faltung_opencl_programs {
  std::shared_ptr<const void> programs;
};

faltung_view faltung_opencl_view(cl_mem buffer, int64_t byte_offset, faltung_element_type type, int64_t rank,
                                 const int64_t* shape) {
  faltung_view view = faltung_host_view(buffer, type, rank, shape);
  view.offset = byte_offset;
  view.memory = FALTUNG_MEMORY_OPENCL;
  return view;
}

faltung_stream faltung_opencl_stream(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                     cl_event* done) {
  return {.handle = queue,
          .wait_list = wait_list,
          .done = done,
          .wait_count = wait_count,
          .memory = FALTUNG_MEMORY_OPENCL};
}

faltung_status faltung_opencl_allocate(cl_command_queue queue, faltung_element_type type, int64_t rank,
                                       const int64_t* shape, faltung_opencl_sharing sharing,
                                       faltung_array** array) {
  return create(array, "array", [&] {
    return opencl::allocate(non_null(queue, "queue"), to_type(type), to_list(shape, rank, "the shape"),
                            to_enum<opencl::Sharing>(sharing, FALTUNG_OPENCL_SHARING_CUDA, "sharing"));
  });
}

cl_mem faltung_opencl_buffer_of(faltung_view view) {
  return value_or_zero([&] { return opencl::buffer_of(to_view(view, "view")); });
}

faltung_status faltung_opencl_default_queue(const char* device, cl_command_queue* queue) {
  return store(queue, "queue", [&] { return opencl::default_queue(non_null(device, "device")); });
}

faltung_status faltung_opencl_keep_programs(cl_command_queue queue, faltung_opencl_programs** programs) {
  return create(programs, "programs", [&] { return opencl::keep_programs(non_null(queue, "queue")); });
}

void faltung_opencl_programs_destroy(faltung_opencl_programs* programs) { delete programs; }
