#include "check.h"

#define TERMS(...) ((int64_t[]){__VA_ARGS__})
#define LIMBS(...) ((uint64_t[]){__VA_ARGS__})
#define CHECK_EQUAL(actual, expected) CHECK(memcmp(actual, expected, sizeof(expected)) == 0)

static void each_option_has_its_effect(void) {
  const faltung_view a = faltung_host_view(TERMS(1, 2, -3), FALTUNG_INT64, SHAPE(3));
  const faltung_view b = faltung_host_view((uint8_t[]){4, 5, 6}, FALTUNG_UINT8, SHAPE(3));
  faltung_array* result = NULL;
  CHECK_OK(faltung_convolve_exact_new(a, b, NULL, NULL, &result));
  CHECK_EQUAL(faltung_array_view(result).base, TERMS(4, 13, 4, -3, -18));
  faltung_array_destroy(result);

  faltung_exact_options options = {.size = sizeof options, .mode = FALTUNG_EXACT_NEGACYCLIC, .modulus = 10};
  const faltung_view out = faltung_host_view(LIMBS(0, 0, 0), FALTUNG_UINT64, SHAPE(3));
  CHECK_OK(faltung_convolve_exact(a, b, out, &options, NULL));
  CHECK_EQUAL(out.base, LIMBS(7, 1, 4));
  options.modulus = 1;
  CHECK_REFUSED(faltung_convolve_exact(a, b, out, &options, NULL), "modulus");
  options.mode = 5;
  CHECK_REFUSED(faltung_convolve_exact(a, b, out, &options, NULL), "mode is 5");
}

static void plans_keep_an_operand_until_it_is_replaced(void) {
  const faltung_exact_options options = {.size = sizeof options, .method = "direct", .device = "cpu"};
  const faltung_view a = faltung_host_view(TERMS(1, 2), FALTUNG_INT64, SHAPE(2));
  const faltung_view b = faltung_host_view(TERMS(3, 4), FALTUNG_INT64, SHAPE(2));
  faltung_exact_plan* plan = NULL;
  CHECK_OK(faltung_exact_plan_create(a, b, &options, &plan));
  const faltung_plan_info* info = faltung_exact_plan_info(plan);
  CHECK(info->output_shape[0] == 3 && info->output_type == FALTUNG_INT64 &&
        same_text(info->method, "direct"));
  const faltung_view out = faltung_host_view(TERMS(0, 0, 0), FALTUNG_INT64, SHAPE(3));
  CHECK_OK(faltung_exact_plan_run(plan, a, out, NULL));
  CHECK_EQUAL(out.base, TERMS(3, 10, 8));
  CHECK_OK(faltung_exact_plan_replace(plan, a, NULL));
  faltung_array* result = NULL;
  CHECK_OK(faltung_exact_plan_run_new(plan, a, NULL, &result));
  CHECK_EQUAL(faltung_array_view(result).base, TERMS(1, 4, 4));
  faltung_array_destroy(result);
  faltung_exact_plan_destroy(plan);
}

static void a_description_follows_the_plan(void) {
  const faltung_view a = faltung_host_view(TERMS(1, 2), FALTUNG_INT64, SHAPE(2));
  faltung_exact_plan* plan = NULL;
  CHECK_OK(faltung_exact_plan_create(a, a, NULL, &plan));
  const char* before = faltung_exact_plan_info(plan)->explain;
  CHECK_OK(faltung_exact_plan_replace(plan, faltung_host_view(TERMS(INT64_MAX, 1), FALTUNG_INT64, SHAPE(2)),
                                      NULL));
  CHECK(!same_text(faltung_exact_plan_info(plan)->explain, before));
  faltung_exact_plan_destroy(plan);
}

static void a_sum_that_does_not_fit_has_its_own_status(void) {
  const faltung_view a = faltung_host_view(TERMS(INT64_MAX), FALTUNG_INT64, SHAPE(1));
  const faltung_view out = faltung_host_view(TERMS(7), FALTUNG_INT64, SHAPE(1));
  CHECK_FAILS(faltung_convolve_exact(a, a, out, NULL, NULL), FALTUNG_ERROR_OVERFLOW, "does not fit int64");
  CHECK_EQUAL(out.base, TERMS(7));
}

static void integers_multiply(void) {
  const faltung_view a = faltung_host_view(LIMBS(UINT64_MAX, 1), FALTUNG_UINT64, SHAPE(2));
  const faltung_view b = faltung_host_view(LIMBS(3), FALTUNG_UINT64, SHAPE(1));
  faltung_integer product;
  CHECK_OK(
      faltung_multiply((faltung_integer_view){a, 1}, (faltung_integer_view){b, 0}, NULL, NULL, &product));
  CHECK(product.is_negative == 1);
  CHECK_EQUAL(faltung_array_view(product.limbs).base, LIMBS(UINT64_MAX - 2, 5, 0));
  faltung_array_destroy(product.limbs);

  faltung_multiply_plan* plan = NULL;
  CHECK_OK(faltung_multiply_plan_create(a, b, NULL, &plan));
  const faltung_plan_info* info = faltung_multiply_plan_info(plan);
  CHECK(info->output_shape[0] == 3 && info->output_type == FALTUNG_UINT64 && same_text(info->method, "gmp"));
  const faltung_view out = faltung_host_view(LIMBS(9, 9, 9), FALTUNG_UINT64, SHAPE(3));
  CHECK_OK(faltung_multiply_plan_run(plan, a, b, out, NULL));
  CHECK_EQUAL(out.base, LIMBS(UINT64_MAX - 2, 5, 0));
  faltung_array* result = NULL;
  CHECK_OK(faltung_multiply_plan_run_new(plan, a, b, NULL, &result));
  CHECK_EQUAL(faltung_array_view(result).base, LIMBS(UINT64_MAX - 2, 5, 0));
  faltung_array_destroy(result);
  faltung_multiply_plan_destroy(plan);
}

int main(void) {
  each_option_has_its_effect();
  plans_keep_an_operand_until_it_is_replaced();
  a_description_follows_the_plan();
  a_sum_that_does_not_fit_has_its_own_status();
  integers_multiply();
}
