#include "check.h"
#include "faltung/cuda.h"

static void types_have_numpys_names_and_sizes(void) {
  const struct {
    const char* name;
    int64_t size;
    faltung_element_type type;
  } types[] = {{"bool", 1, FALTUNG_BOOLEAN},
               {"uint16", 2, FALTUNG_UINT16},
               {"float32", 4, FALTUNG_FLOAT32},
               {"complex128", 16, FALTUNG_COMPLEX128}};
  faltung_element_type parsed = 0;
  for (size_t index = 0; index < sizeof types / sizeof *types; ++index) {
    CHECK(same_text(faltung_name_of(types[index].type), types[index].name));
    CHECK(faltung_size_of(types[index].type) == types[index].size);
    CHECK_OK(faltung_parse_element_type(types[index].name, &parsed));
    CHECK(parsed == types[index].type);
  }
  CHECK(faltung_size_of(0) == 0 && message_has("type is 0"));
  CHECK(faltung_name_of(FALTUNG_COMPLEX128 + 1) == NULL && message_has("type is 15"));
  CHECK_REFUSED(faltung_parse_element_type("float", &parsed), "'float'");
  CHECK_REFUSED(faltung_parse_element_type(NULL, &parsed), "'name'");
  CHECK_REFUSED(faltung_parse_element_type("bool", NULL), "'type'");
}

static int is_accounted_for(const char* back_end) {
  int mentions = 0;
  const faltung_device_info* device;
  for (int index = 0; (device = faltung_device_at(index)) != NULL; ++index) {
    if (strncmp(device->id, back_end, strlen(back_end)) == 0) mentions = 1;
  }
  const faltung_missing_back_end* missing;
  for (int index = 0; (missing = faltung_missing_back_end_at(index)) != NULL; ++index) {
    if (same_text(missing->name, back_end) && missing->reason[0] != '\0') ++mentions;
  }
  return mentions == 1;
}

static void each_back_end_has_a_device_or_a_reason(void) {
  const faltung_device_info* cpu = faltung_device_at(0);
  CHECK(same_text(cpu->id, "cpu") && !cpu->is_gpu && cpu->has_float64 && cpu->compute_units > 0);
  CHECK(is_accounted_for("cuda") && is_accounted_for("opencl"));
  CHECK(faltung_device_at(-1) == NULL && faltung_device_at(0) == cpu);

  CHECK_OK(faltung_synchronize("cpu", NULL));
  CHECK_FAILS(faltung_synchronize("cuda:99", NULL), FALTUNG_ERROR_UNSUPPORTED, "cuda:99");
  CHECK_REFUSED(faltung_synchronize(NULL, NULL), "'device'");
}

static void threads_can_be_limited(void) {
  CHECK_OK(faltung_set_num_threads(3));
  CHECK_REFUSED(faltung_set_num_threads(-1), "-1 threads");
  CHECK(faltung_num_threads() == 3);
}

static void arrays_hold_copies_of_strided_views(void) {
  const float values[] = {1, 2, 3, 4, 5, 6};
  faltung_view mirrored = faltung_host_view(values, FALTUNG_FLOAT32, SHAPE(2, 3));
  mirrored.offset = 8;
  mirrored.strides = (int64_t[]){12, -4};
  faltung_array* array = NULL;
  CHECK_OK(faltung_copy_to(mirrored, "cpu", NULL, &array));
  const faltung_view view = faltung_array_view(array);
  CHECK(view.memory == FALTUNG_MEMORY_HOST && view.type == FALTUNG_FLOAT32 && view.offset == 0);
  CHECK(view.rank == 2 && view.shape[1] == 3 && view.strides[0] == 12 && faltung_view_size(view) == 6);
  CHECK_FLOATS(view.base, 3, 2, 1, 6, 5, 4);

  mirrored.strides = (int64_t[]){0, 0};
  CHECK_OK(faltung_copy(mirrored, view, NULL));
  CHECK_FLOATS(view.base, 3, 3, 3, 3, 3, 3);
  faltung_array_destroy(array);
}

static void arrays_may_be_scalar_or_empty(void) {
  faltung_array* array = NULL;
  CHECK_OK(faltung_array_create(FALTUNG_INT8, 0, NULL, "cpu", &array));
  CHECK(faltung_view_size(faltung_array_view(array)) == 1);
  faltung_array_destroy(array);
  CHECK_OK(faltung_array_create(FALTUNG_INT8, SHAPE(0, 5), "cpu", &array));
  CHECK_OK(faltung_copy(faltung_host_view(NULL, FALTUNG_INT8, SHAPE(0, 5)), faltung_array_view(array), NULL));
  faltung_array_destroy(array);

  CHECK_FAILS(faltung_array_create(FALTUNG_INT8, SHAPE(INT64_C(1) << 55), "cpu", &array),
              FALTUNG_ERROR_OUT_OF_MEMORY, "");
  CHECK(array == NULL);
}

static void cuda_handles_are_marked_as_such(void) {
  float pretend_memory = 0;
  const faltung_view view = faltung_cuda_view(&pretend_memory, FALTUNG_FLOAT32, SHAPE(1));
  CHECK(view.memory == FALTUNG_MEMORY_CUDA && view.base == &pretend_memory && view.shape[0] == 1);
  const faltung_stream stream = faltung_cuda_stream(NULL);
  CHECK_REFUSED(faltung_synchronize("cpu", &stream), "cuda stream");
}

int main(void) {
  CHECK(same_text(faltung_error_message(), ""));
  types_have_numpys_names_and_sizes();
  each_back_end_has_a_device_or_a_reason();
  threads_can_be_limited();
  arrays_hold_copies_of_strided_views();
  arrays_may_be_scalar_or_empty();
  cuda_handles_are_marked_as_such();
}
