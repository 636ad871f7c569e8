// cuFFT between two of the program's own OpenCL kernels, on a buffer that both APIs reach, so with no copy.
//   cc opencl_cufft.c $(pkg-config --cflags --libs faltung OpenCL)
//
// Each round transforms an impulse at a new place and checks every frequency. One stale input would spoil all
// of them, and a stale output would lack its magnitude of 1.

#define _POSIX_C_SOURCE 199309L
#include "opencl_setup.h"

#include <time.h>

enum { side = 2048, rounds = 1000, skipped = 77 };

static const char source[] =
    "kernel void make_impulse(global float2* data, int2 at) {\n"
    "  const int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);\n"
    "  data[y * side + x] = (float2)(x == at.x && y == at.y ? 1.0f : 0.0f, 0.0f);\n"
    "}\n"
    "kernel void count_wrong(global const float2* data, int2 at, global uint* wrong) {\n"
    "  const int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);\n"
    "  const float angle = -2.0f * ((x * at.x + y * at.y) % side) / side;\n"
    "  const float2 error = data[y * side + x] - (float2)(cospi(angle), sinpi(angle));\n"
    "  if (!(dot(error, error) < 1e-10f)) atomic_inc(wrong);\n"
    "}\n";

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void check_or_skip(faltung_status status) {
  if (status == FALTUNG_ERROR_UNSUPPORTED) {
    printf("Skipped: %s\n", faltung_error_message());
    exit(skipped);
  }
  check(status);
}

static void launch(cl_command_queue queue, cl_kernel kernel, int round) {
  const cl_int2 at = {{(7 * round + 1) % side, (13 * round + 2) % side}};
  check_cl(clSetKernelArg(kernel, 1, sizeof at, &at));
  check_cl(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){side, side}, NULL, 0, NULL, NULL));
}

int main(void) {
  const opencl_setup cl = open_opencl(source, 0);

  // Method "cufft" takes an ordinary buffer too, but copies it on the device.
  faltung_array* shared = NULL;
  check_or_skip(faltung_opencl_allocate(cl.queue, FALTUNG_COMPLEX64, 2, (int64_t[]){side, side},
                                        FALTUNG_OPENCL_SHARING_CUDA, &shared));
  const faltung_view view = faltung_array_view(shared);
  const faltung_fft_options options = {.size = sizeof options, .method = "cufft"};
  faltung_fft_plan* plan = NULL;
  check_or_skip(faltung_fft_plan_create(view, &options, &plan));

  cl_kernel before = create_kernel(&cl, "make_impulse", faltung_opencl_buffer_of(view));
  cl_kernel after = create_kernel(&cl, "count_wrong", faltung_opencl_buffer_of(view));
  cl_mem counter = create_buffer(&cl, sizeof(cl_uint));
  cl_uint wrong = 0;
  check_cl(clEnqueueWriteBuffer(cl.queue, counter, CL_TRUE, 0, sizeof wrong, &wrong, 0, NULL, NULL));
  check_cl(clSetKernelArg(after, 2, sizeof(cl_mem), &counter));

  const faltung_stream stream = faltung_opencl_stream(cl.queue, 0, NULL, NULL);
  double start = 0;
  for (int round = 0; round <= rounds; ++round) {
    launch(cl.queue, before, round);
    check(faltung_fft_plan_run(plan, view, view, &stream));
    launch(cl.queue, after, round);
    if (round == 0) {  // It loads code, so it is checked but not timed.
      check_cl(clFinish(cl.queue));
      start = milliseconds();
    }
  }
  check_cl(clEnqueueReadBuffer(cl.queue, counter, CL_TRUE, 0, sizeof wrong, &wrong, 0, NULL, NULL));
  printf("%s: %d rounds at %d x %d, %.3f ms each with both kernels, %u wrong values\n", cl.device_name,
         rounds, side, side, (milliseconds() - start) / rounds, wrong);

  clReleaseKernel(before);
  clReleaseKernel(after);
  clReleaseMemObject(counter);
  faltung_fft_plan_destroy(plan);
  faltung_array_destroy(shared);
  close_opencl(&cl);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
