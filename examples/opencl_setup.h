// What any OpenCL program does first, and two checks that end the program on an error.

#ifndef OPENCL_SETUP_H
#define OPENCL_SETUP_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <faltung/faltung.h>
#include <faltung/opencl.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check_cl(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL failed with error %d\n", status);
  exit(EXIT_FAILURE);
}

static inline void check(faltung_status status) {
  if (status == FALTUNG_OK) return;
  fprintf(stderr, "%s\n", faltung_error_message());
  exit(EXIT_FAILURE);
}

typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  char device_name[256];
} opencl_setup;

static inline cl_device_id first_device(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  check_cl(clGetPlatformIDs(16, platforms, &count));
  cl_device_id device = NULL;
  for (cl_uint index = 0; index < count && index < 16; ++index) {
    if (clGetDeviceIDs(platforms[index], type, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  return NULL;
}

// Opens the first GPU, or else any device, and builds `source` for it.
static inline opencl_setup open_opencl(const char* source, cl_command_queue_properties properties) {
  cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
  if (device == NULL) device = first_device(CL_DEVICE_TYPE_ALL);
  opencl_setup cl;
  check_cl(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof cl.device_name, cl.device_name, NULL));
  cl_int status = CL_SUCCESS;
  cl.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check_cl(status);
  cl.queue = clCreateCommandQueue(cl.context, device, properties, &status);
  check_cl(status);
  cl.program = clCreateProgramWithSource(cl.context, 1, &source, NULL, &status);
  check_cl(status);
  check_cl(clBuildProgram(cl.program, 1, &device, "", NULL, NULL));
  return cl;
}

static inline cl_mem create_buffer(const opencl_setup* cl, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
  check_cl(status);
  return buffer;
}

// A kernel whose first argument is `buffer`.
static inline cl_kernel create_kernel(const opencl_setup* cl, const char* name, cl_mem buffer) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(cl->program, name, &status);
  check_cl(status);
  check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  return kernel;
}

static inline void close_opencl(const opencl_setup* cl) {
  clReleaseProgram(cl->program);
  clReleaseCommandQueue(cl->queue);
  clReleaseContext(cl->context);
}

#endif
