#ifndef FALTUNG_OPENCL_H
#define FALTUNG_OPENCL_H

/// Opt-in interop with a caller's OpenCL buffers, queues and events. Work runs in the context of the buffers.
/// Plans and arrays hold references to it, and give them all back when they are destroyed.

#include <CL/cl.h>
#include <stdint.h>

#include "faltung/array.h"
#include "faltung/device.h"
#include "faltung/error.h"
#include "faltung/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A dense view that starts `byte_offset` into a buffer or sub-buffer.
faltung_view faltung_opencl_view(cl_mem buffer, int64_t byte_offset, faltung_element_type type, int64_t rank,
                                 const int64_t* shape);

/// Work on `queue`, in order or not, that starts after the events of `wait_list`. If `done` is not null, a
/// call that succeeds writes an event there which completes with its work, and which the caller releases.
/// The stream refers to the list and does not copy it.
faltung_stream faltung_opencl_stream(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                     cl_event* done);

typedef int faltung_opencl_sharing;
enum {
  FALTUNG_OPENCL_SHARING_NONE,
  /// CUDA reaches the memory too, so that method "cufft" copies nothing. Needs NVIDIA's driver.
  /// Keep such an array until the commands that use its buffer are done.
  FALTUNG_OPENCL_SHARING_CUDA
};

/// Uninitialised elements in the context of `queue`, on its device.
faltung_status faltung_opencl_allocate(cl_command_queue queue, faltung_element_type type, int64_t rank,
                                       const int64_t* shape, faltung_opencl_sharing sharing,
                                       faltung_array** array);

/// The buffer of a view, not retained.
cl_mem faltung_opencl_buffer_of(faltung_view view);

/// The in-order queue that faltung uses for arrays that it allocates on "opencl[:N]". It lasts as long as
/// the process, and is not retained.
faltung_status faltung_opencl_default_queue(const char* device, cl_command_queue* queue);

/// Programs stay loaded in a caller's context only while a plan, an array or this handle holds it. Without
/// any, each conversion or one-shot call loads its programs from the disk cache again.
typedef struct faltung_opencl_programs faltung_opencl_programs;
faltung_status faltung_opencl_keep_programs(cl_command_queue queue, faltung_opencl_programs** programs);
void faltung_opencl_programs_destroy(faltung_opencl_programs* programs);

#ifdef __cplusplus
}
#endif

#endif
