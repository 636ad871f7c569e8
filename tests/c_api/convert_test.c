#include "check.h"

int main(void) {
  const int16_t values[] = {1, 2, 3, 4, 5, 6};
  const faltung_view source = faltung_host_view(values, FALTUNG_INT16, SHAPE(2, 3));
  float floats[6];
  const faltung_view out = faltung_host_view(floats, FALTUNG_FLOAT32, SHAPE(2, 3));
  CHECK_OK(faltung_convert(source, out, NULL, NULL));
  CHECK_FLOATS(floats, 1, 2, 3, 4, 5, 6);

  const faltung_convert_options flatten = {.size = sizeof flatten, .scale = &(double){0}, .offset = 7};
  CHECK_OK(faltung_convert(source, out, &flatten, NULL));
  CHECK_FLOATS(floats, 7, 7, 7, 7, 7, 7);

  faltung_convert_options turn = {.size = sizeof turn,
                                  .scale = &(double){0.5},
                                  .transpose = (int[]){1, 0},
                                  .transpose_count = 2,
                                  .dtype = FALTUNG_FLOAT32,
                                  .device = "cpu"};
  faltung_array* turned = NULL;
  CHECK_OK(faltung_convert_new(source, &turn, NULL, &turned));
  CHECK(faltung_array_view(turned).shape[0] == 3);
  CHECK_FLOATS(faltung_array_view(turned).base, 0.5F, 2, 1, 2.5F, 1.5F, 3);
  faltung_array_destroy(turned);

  turn.device = "cuda:99";
  CHECK_FAILS(faltung_convert_new(source, &turn, NULL, &turned), FALTUNG_ERROR_UNSUPPORTED, "cuda:99");
  CHECK(turned == NULL);
}
