#define _XOPEN_SOURCE 700

#include <ftw.h>
#include <unistd.h>

#include "check.h"

static void finds_primes_and_composites(void) {
  faltung_mersenne_options options = {.size = sizeof options, .device = "cpu", .shift = &(int64_t){5}};
  faltung_mersenne_credit credit = {.size = sizeof credit, .user = "a \"b\""};
  faltung_mersenne_result* result = NULL;

  CHECK_OK(faltung_mersenne_lucas_lehmer(521, &options, &result));
  CHECK(result->test == FALTUNG_MERSENNE_LUCAS_LEHMER && result->is_finished && result->is_prime);
  CHECK(result->exponent == 521 && result->shift == 5 && same_text(result->device, "cpu"));
  const char* plain = faltung_mersenne_result_line(result, NULL);
  CHECK(strstr(faltung_mersenne_result_line(result, &credit), "\"a \\\"b\\\"\"") != NULL);
  CHECK(strstr(plain, "\"LL\"") != NULL && strstr(plain, "\"user\"") == NULL);
  faltung_mersenne_result_destroy(result);

  CHECK_OK(faltung_mersenne_lucas_lehmer(11, &options, &result));
  CHECK(!result->is_prime && result->res64 == 1736);
  faltung_mersenne_result_destroy(result);

  options.iterations = &(int64_t){1000};
  CHECK_OK(faltung_mersenne_prp(11213, NULL, &options, &result));
  CHECK(!result->is_finished && result->iteration == 1000 && result->res64 == 0xFBA631FBCB73A011U);
  faltung_mersenne_result_destroy(result);
}

static void proves_a_cofactor(void) {
  const char* factors[] = {"150287"};
  faltung_mersenne_prp_options prp = {
      .size = sizeof prp, .known_factors = factors, .known_factors_count = 1, .proof_power = 2};
  faltung_mersenne_options options = {.size = sizeof options, .device = "cpu", .folder = "proved"};
  faltung_mersenne_result* result = NULL;
  faltung_mersenne_verdict* verdict = NULL;

  CHECK_OK(faltung_mersenne_prp(163, &prp, &options, &result));
  CHECK(!result->is_prime && result->residue_type == 5 && strlen(result->res2048) == 512);
  CHECK(result->proof_power == 2 && strlen(result->proof_md5) == 32);
  CHECK_OK(faltung_mersenne_verify_proof(result->proof_file, &options, &verdict));
  CHECK(verdict->is_valid && verdict->exponent == 163 && verdict->res64 == result->res64);
  CHECK(verdict->known_factors_count == 1 && same_text(verdict->known_factors[0], result->known_factors[0]));
  faltung_mersenne_verdict_destroy(verdict);
  faltung_mersenne_result_destroy(result);
}

static void write_file(const char* name, const char* bytes, size_t count) {
  FILE* file = fopen(name, "wb");
  CHECK(file != NULL && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

static void certifies(void) {
  const char three[16] = {3};
  faltung_mersenne_options options = {.size = sizeof options, .device = "cpu"};
  faltung_mersenne_result* result = NULL;

  write_file("start", three, sizeof three);
  CHECK_OK(faltung_mersenne_certify(127, "start", 127, &options, &result));
  CHECK(result->test == FALTUNG_MERSENNE_CERTIFICATION);
  CHECK(same_text(
      result->sha3_hash,
      "02f904de56a13d97bc67b611c495434d91eb63b71e952793d5aea22402d647c5"));  // Of 9, since M127 is prime.
  faltung_mersenne_result_destroy(result);
}

typedef struct {
  int64_t iteration;
  int notices;
} Seen;

static int stop_once_started(const faltung_mersenne_progress* progress, void* context) {
  CHECK(progress->stage == FALTUNG_MERSENNE_TESTING && progress->iteration <= progress->total);
  ((Seen*)context)->iteration = progress->iteration;
  return progress->iteration == 0;
}

static void count_notice(const char* message, void* context) {
  CHECK(strstr(message, "M756839-prp.checkpoint") != NULL);
  ++((Seen*)context)->notices;
}

static void reports_and_stops(void) {
  Seen seen = {0, 0};
  faltung_mersenne_options options = {.size = sizeof options,
                                      .device = "cpu",
                                      .folder = ".",
                                      .on_progress = stop_once_started,
                                      .on_notice = count_notice,
                                      .context = &seen};
  faltung_mersenne_result* result = NULL;

  CHECK(faltung_mersenne_prp(756839, NULL, &options, &result) == FALTUNG_ERROR_CANCELLED);
  CHECK(result == NULL && seen.iteration > 0 && seen.notices == 0);
  CHECK(rename("M756839-prp.checkpoint", "M756839-prp.previous") == 0);
  write_file("M756839-prp.checkpoint", "?", 1);
  CHECK(faltung_mersenne_prp(756839, NULL, &options, &result) == FALTUNG_ERROR_CANCELLED);
  CHECK(seen.notices == 1);
}

static void refuses(void) {
  faltung_mersenne_prp_options prp = {
      .size = sizeof prp, .known_factors = (const char*[]){NULL}, .known_factors_count = 1};
  faltung_mersenne_options options = {.size = sizeof options, .effort = &(faltung_effort){7}};
  faltung_mersenne_result* result = NULL;
  faltung_mersenne_verdict* verdict = NULL;

  CHECK_REFUSED(faltung_mersenne_lucas_lehmer(15, NULL, &result), "15");
  CHECK_REFUSED(faltung_mersenne_lucas_lehmer(7, NULL, NULL), "'result'");
  CHECK_REFUSED(faltung_mersenne_lucas_lehmer(7, &options, &result), "effort");
  CHECK_REFUSED(faltung_mersenne_prp(11, &prp, NULL, &result), "null pointer");
  CHECK_REFUSED(faltung_mersenne_certify(11, NULL, 1, NULL, &result), "'start'");
  CHECK_REFUSED(faltung_mersenne_verify_proof("absent.proof", NULL, &verdict), "absent.proof");
  CHECK(result == NULL && verdict == NULL && faltung_mersenne_result_line(NULL, NULL) == NULL);
  faltung_mersenne_result_destroy(NULL);
  faltung_mersenne_verdict_destroy(NULL);
}

static int remove_entry(const char* path, const struct stat* status, int kind, struct FTW* place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

int main(void) {
  char folder[] = "/tmp/faltung-mersenne-XXXXXX";
  CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
  finds_primes_and_composites();
  proves_a_cofactor();
  certifies();
  reports_and_stops();
  refuses();
  return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
