#include "faltung/opencl.h"

#include "check.h"

enum { skipped = 77 };

typedef struct {
  cl_context context;
  cl_command_queue queue;
  cl_mem buffer;  ///< A guard, and then the complex numbers 1, 2, 3, 4.
} client;

static client open_client(cl_device_id device) {
  client opened = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
  opened.queue = clCreateCommandQueue(opened.context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  float values[] = {-1, -1, 1, 0, 2, 0, 3, 0, 4, 0};
  opened.buffer = clCreateBuffer(opened.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  CHECK(opened.queue != NULL && opened.buffer != NULL);
  return opened;
}

static void close_client(client closing) {
  clReleaseMemObject(closing.buffer);
  clReleaseCommandQueue(closing.queue);
  clReleaseContext(closing.context);
}

static faltung_view line_in(cl_mem buffer) {
  static const int64_t length[] = {4};
  return faltung_opencl_view(buffer, 8, FALTUNG_COMPLEX64, 1, length);
}

static void bad_input_is_refused(client own, client other) {
  cl_event done = NULL;
  const faltung_stream stream = faltung_opencl_stream(own.queue, 0, NULL, &done);
  const faltung_view line = line_in(own.buffer);
  const faltung_view too_long = faltung_opencl_view(own.buffer, 16, FALTUNG_COMPLEX64, SHAPE(4));
  const faltung_view empty = faltung_opencl_view(own.buffer, 0, FALTUNG_COMPLEX64, SHAPE(0));
  CHECK_REFUSED(faltung_fft(too_long, too_long, NULL, &stream), "40");
  CHECK_REFUSED(faltung_fft(line, line_in(other.buffer), NULL, &stream), "context");
  CHECK_REFUSED(faltung_fft(line_in(other.buffer), line_in(other.buffer), NULL, &stream), "context");
  CHECK_REFUSED(faltung_fft(empty, empty, NULL, &stream), "0");
  CHECK_REFUSED(faltung_fft(line_in(NULL), line, NULL, &stream), "null");
  CHECK(done == NULL);

  const faltung_stream no_queue = faltung_opencl_stream(NULL, 0, NULL, NULL);
  CHECK_REFUSED(faltung_fft(line, line, NULL, &no_queue), "queue");
  const faltung_stream no_list = faltung_opencl_stream(own.queue, 1, NULL, NULL);
  CHECK_REFUSED(faltung_fft(line, line, NULL, &no_list), "wait list");

  // Without the caller's queue, a copy could not wait for the work on it.
  float values[8] = {0};
  const faltung_view on_host = faltung_host_view(values, FALTUNG_COMPLEX64, SHAPE(4));
  faltung_array* array = NULL;
  CHECK_REFUSED(faltung_copy(line, on_host, NULL), "give a queue");
  CHECK_REFUSED(faltung_copy(on_host, line, NULL), "give a queue");
  CHECK_REFUSED(faltung_copy_to(line, "cpu", NULL, &array), "give a queue");
  CHECK_REFUSED(faltung_copy(line, line_in(other.buffer), &stream), "two OpenCL contexts");

  CHECK_REFUSED(faltung_opencl_allocate(NULL, FALTUNG_INT8, SHAPE(1), FALTUNG_OPENCL_SHARING_NONE, &array),
                "'queue'");
  CHECK_REFUSED(faltung_opencl_allocate(own.queue, FALTUNG_INT8, SHAPE(1), 2, &array), "sharing is 2");
  CHECK_REFUSED(faltung_opencl_keep_programs(own.queue, NULL), "'programs'");
  CHECK(faltung_opencl_buffer_of(faltung_host_view("", FALTUNG_INT8, SHAPE(1))) == NULL);
}

static void work_waits_for_events_and_gives_one(client own) {
  const faltung_view line = line_in(own.buffer);
  faltung_fft_plan* plan = NULL;
  CHECK_OK(faltung_fft_plan_create(line, NULL, &plan));
  cl_event start = clCreateUserEvent(own.context, NULL);
  cl_event written = NULL;
  const float five = 5;
  CHECK(clEnqueueWriteBuffer(own.queue, own.buffer, CL_FALSE, 8, sizeof five, &five, 1, &start, &written) ==
        CL_SUCCESS);

  cl_event done = NULL;
  const faltung_stream stream = faltung_opencl_stream(own.queue, 1, &written, &done);
  CHECK_OK(faltung_fft_plan_run(plan, line, line, &stream));
  cl_int state = CL_COMPLETE;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  CHECK(state > CL_RUNNING);

  clSetUserEventStatus(start, CL_COMPLETE);
  float out[10];
  CHECK(clEnqueueReadBuffer(own.queue, own.buffer, CL_TRUE, 0, sizeof out, out, 1, &done, NULL) ==
        CL_SUCCESS);
  CHECK_FLOATS(out, -1, -1, 14, 0, 2, 2, 2, 0, 2, -2);
  clReleaseEvent(start);
  clReleaseEvent(written);
  clReleaseEvent(done);
  faltung_fft_plan_destroy(plan);
}

static void arrays_lie_in_the_callers_context(client own) {
  faltung_opencl_programs* programs = NULL;
  CHECK_OK(faltung_opencl_keep_programs(own.queue, &programs));
  faltung_array* array = NULL;
  CHECK_OK(
      faltung_opencl_allocate(own.queue, FALTUNG_FLOAT32, SHAPE(2), FALTUNG_OPENCL_SHARING_NONE, &array));
  const faltung_view view = faltung_array_view(array);
  const faltung_stream stream = faltung_opencl_stream(own.queue, 0, NULL, NULL);
  CHECK_OK(faltung_copy(faltung_host_view(FLOATS(6, 7), FALTUNG_FLOAT32, SHAPE(2)), view, &stream));
  float out[2];
  CHECK(clEnqueueReadBuffer(own.queue, faltung_opencl_buffer_of(view), CL_TRUE, view.offset, sizeof out, out,
                            0, NULL, NULL) == CL_SUCCESS);
  CHECK_FLOATS(out, 6, 7);
  faltung_array_destroy(array);
  faltung_opencl_programs_destroy(programs);
}

int main(void) {
  const char* named = getenv("FALTUNG_TEST_DEVICES");
  const char* first = named == NULL ? "opencl" : strstr(named, "opencl");
  char id[32] = "";
  if (first != NULL) snprintf(id, sizeof id, "%.*s", (int)strcspn(first, ", "), first);
  cl_command_queue queue = NULL;
  const faltung_status status = faltung_opencl_default_queue(id, &queue);
  if (first == NULL || (named == NULL && status == FALTUNG_ERROR_UNSUPPORTED)) {
    puts("Skipped: no OpenCL device is under test.");
    return skipped;
  }
  CHECK_OK(status);
  cl_device_id device = NULL;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);

  const client own = open_client(device);
  const client other = open_client(device);
  bad_input_is_refused(own, other);
  // On the same queue and buffer, which the refusals must have left as they were.
  work_waits_for_events_and_gives_one(own);
  arrays_lie_in_the_callers_context(own);
  close_client(own);
  close_client(other);
}
