// An FFT between two of the program's own OpenCL kernels, on its own buffer and out-of-order queue.
//   cc opencl_fft.c $(pkg-config --cflags --libs faltung OpenCL)

#include "opencl_setup.h"

enum { rows = 64, columns = 256 };

static const char source[] =
    "kernel void make_wave(global float2* data) {\n"
    "  const size_t x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);\n"
    "  const float turns = 5.0f * x / width + 3.0f * y / get_global_size(1);\n"
    "  data[y * width + x] = (float2)(cospi(2 * turns), sinpi(2 * turns));\n"
    "}\n"
    "kernel void take_magnitude(global const float2* data, global float* magnitude) {\n"
    "  const size_t index = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "  magnitude[index] = length(data[index]);\n"
    "}\n";

// The wave's spectrum is 1 in row 3 and column 5, and 0 elsewhere.
static int count_wrong(const float* magnitude) {
  int wrong = 0;
  for (int index = 0; index < rows * columns; ++index) {
    const float error = magnitude[index] - (index == 3 * columns + 5 ? 1.0F : 0.0F);
    wrong += !(error * error < 1e-10F);
  }
  return wrong;
}

int main(void) {
  const opencl_setup cl = open_opencl(source, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  static float result[rows * columns];
  cl_mem data = create_buffer(&cl, sizeof(cl_float2) * rows * columns);
  cl_mem magnitude = create_buffer(&cl, sizeof result);
  cl_kernel before = create_kernel(&cl, "make_wave", data);
  cl_kernel after = create_kernel(&cl, "take_magnitude", data);
  check_cl(clSetKernelArg(after, 1, sizeof(cl_mem), &magnitude));

  // Plan once. The plan works in the buffer's context.
  const faltung_view view = faltung_opencl_view(data, 0, FALTUNG_COMPLEX64, 2, (int64_t[]){rows, columns});
  const faltung_fft_options options = {.size = sizeof options, .norm = FALTUNG_NORM_FORWARD};
  faltung_fft_plan* plan = NULL;
  check(faltung_fft_plan_create(view, &options, &plan));

  // Events order the three steps, and the host waits only for the final read.
  const size_t grid[] = {columns, rows};
  cl_event made, transformed, measured;
  check_cl(clEnqueueNDRangeKernel(cl.queue, before, 2, NULL, grid, NULL, 0, NULL, &made));
  const faltung_stream stream = faltung_opencl_stream(cl.queue, 1, &made, &transformed);
  check(faltung_fft_plan_run(plan, view, view, &stream));
  check_cl(clEnqueueNDRangeKernel(cl.queue, after, 2, NULL, grid, NULL, 1, &transformed, &measured));
  check_cl(clEnqueueReadBuffer(cl.queue, magnitude, CL_TRUE, 0, sizeof result, result, 1, &measured, NULL));

  const int wrong = count_wrong(result);
  printf("%s: %d of %d frequencies are wrong\n", cl.device_name, wrong, rows * columns);

  faltung_fft_plan_destroy(plan);
  clReleaseEvent(made);
  clReleaseEvent(transformed);
  clReleaseEvent(measured);
  clReleaseKernel(before);
  clReleaseKernel(after);
  clReleaseMemObject(data);
  clReleaseMemObject(magnitude);
  close_opencl(&cl);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
