#include "faltung/cuda.h"

faltung_view faltung_cuda_view(const void* device_pointer, faltung_element_type type, int64_t rank,
                               const int64_t* shape) {
  faltung_view view = faltung_host_view(device_pointer, type, rank, shape);
  view.memory = FALTUNG_MEMORY_CUDA;
  return view;
}

faltung_stream faltung_cuda_stream(CUstream_st* handle) {
  return {.handle = handle,
          .wait_list = nullptr,
          .done = nullptr,
          .wait_count = 0,
          .memory = FALTUNG_MEMORY_CUDA};
}
