#ifndef FALTUNG_VIEW_H
#define FALTUNG_VIEW_H

#include <stdint.h>

#include "faltung/error.h"

// Otherwise GCC warns of every view of memory that is yet to be written.
#if defined(__GNUC__) && __GNUC__ >= 11
#define FALTUNG_DOES_NOT_READ __attribute__((access(none, 1)))
#else
#define FALTUNG_DOES_NOT_READ
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// Elements are in the machine's byte order. A complex number is its real part and then its imaginary part.
typedef int faltung_element_type;
enum {
  FALTUNG_BOOLEAN = 1,
  FALTUNG_INT8,
  FALTUNG_UINT8,
  FALTUNG_INT16,
  FALTUNG_UINT16,
  FALTUNG_INT32,
  FALTUNG_UINT32,
  FALTUNG_INT64,
  FALTUNG_UINT64,
  FALTUNG_FLOAT16,
  FALTUNG_FLOAT32,
  FALTUNG_FLOAT64,
  FALTUNG_COMPLEX64,
  FALTUNG_COMPLEX128
};

/// Bytes in one element.
int64_t faltung_size_of(faltung_element_type type);

/// NumPy's name for the type, such as "uint16" or "bool".
const char* faltung_name_of(faltung_element_type type);

/// The inverse of `faltung_name_of`.
faltung_status faltung_parse_element_type(const char* name, faltung_element_type* type);

typedef int faltung_memory;
enum { FALTUNG_MEMORY_HOST, FALTUNG_MEMORY_CUDA, FALTUNG_MEMORY_OPENCL };

/// A strided array. It owns nothing: neither its elements, nor its shape and strides.
typedef struct faltung_view {
  void* base;              ///< A host pointer, a CUDA device pointer, or a `cl_mem`.
  int64_t offset;          ///< Bytes from `base` to the element whose indices are all zero.
  const int64_t* shape;    ///< `rank` extents in NumPy's order, slowest axis first.
  const int64_t* strides;  ///< `rank` signed distances in bytes, or null for dense C order.
  int64_t rank;
  faltung_element_type type;
  faltung_memory memory;
} faltung_view;

/// A dense view of host memory. Calls write only through views named `out` or `destination`.
FALTUNG_DOES_NOT_READ
faltung_view faltung_host_view(const void* first, faltung_element_type type, int64_t rank,
                               const int64_t* shape);
#undef FALTUNG_DOES_NOT_READ

/// The number of elements.
int64_t faltung_view_size(faltung_view view);

#ifdef __cplusplus
}
#endif

#endif
