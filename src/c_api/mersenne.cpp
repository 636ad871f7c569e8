#include "faltung/mersenne.h"

#include <set>

#include "c_api/arguments.hpp"
#include "faltung/mersenne.hpp"

using namespace faltung;
using namespace faltung::c_api;

namespace {

std::vector<const char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  return pointers;
}

/// The C struct, followed by what it points to.
struct OwnedResult : faltung_mersenne_result {
  explicit OwnedResult(mersenne::Result from)
      : faltung_mersenne_result{}, original(std::move(from)), factors(pointers_to(original.known_factors)) {
    static_cast<faltung_mersenne_result&>(*this) = {.test = static_cast<int>(original.test),
                                                    .is_finished = original.is_finished ? 1 : 0,
                                                    .exponent = original.exponent,
                                                    .iteration = original.iteration,
                                                    .res64 = original.res64,
                                                    .is_prime = original.is_prime ? 1 : 0,
                                                    .residue_type = original.residue_type,
                                                    .res2048 = original.res2048.c_str(),
                                                    .known_factors = factors.data(),
                                                    .known_factors_count = static_cast<int>(factors.size()),
                                                    .proof_power = original.proof_power,
                                                    .proof_md5 = original.proof_md5.c_str(),
                                                    .proof_file = original.proof_file.c_str(),
                                                    .sha3_hash = original.sha3_hash.c_str(),
                                                    .shift = original.shift,
                                                    .checks_passed = original.checks_passed,
                                                    .checks_failed = original.checks_failed,
                                                    .device = original.device.c_str(),
                                                    .method = original.method.c_str(),
                                                    .length = original.length,
                                                    .timestamp = original.timestamp};
  }

  mersenne::Result original;
  std::vector<const char*> factors;
  std::set<std::string> lines;
};

struct OwnedVerdict : faltung_mersenne_verdict {
  explicit OwnedVerdict(mersenne::Verdict from)
      : faltung_mersenne_verdict{}, original(std::move(from)), factors(pointers_to(original.known_factors)) {
    static_cast<faltung_mersenne_verdict&>(*this) = {.is_valid = original.is_valid ? 1 : 0,
                                                     .proof_power = original.proof_power,
                                                     .exponent = original.exponent,
                                                     .known_factors = factors.data(),
                                                     .known_factors_count = static_cast<int>(factors.size()),
                                                     .is_prime = original.is_prime ? 1 : 0,
                                                     .res64 = original.res64};
  }

  mersenne::Verdict original;
  std::vector<const char*> factors;
};

faltung_mersenne_progress from_progress(const mersenne::Progress& now) {
  return {.iteration = now.iteration,
          .total = now.total,
          .res64 = now.res64,
          .res64_iteration = now.res64_iteration,
          .microseconds_per_iteration = now.microseconds_per_iteration,
          .seconds_left = now.seconds_left,
          .checks_passed = now.checks_passed,
          .checks_failed = now.checks_failed,
          .stage = static_cast<int>(now.stage),
          .reserved = 0};
}

mersenne::Options to_options(const faltung_mersenne_options* pointer) {
  const faltung_mersenne_options given = read_options(pointer);
  mersenne::Options options{
      .length = given.length, .shift = to_optional(given.shift), .iterations = to_optional(given.iterations)};
  if (given.device != nullptr) options.device = given.device;
  if (given.method != nullptr) options.method = given.method;
  if (given.effort != nullptr)
    options.effort = to_enum<Effort>(*given.effort, FALTUNG_EFFORT_MEASURE, "effort");
  if (given.folder != nullptr) options.folder = given.folder;
  if (given.checkpoint_seconds != nullptr) options.checkpoint_seconds = *given.checkpoint_seconds;
  if (given.on_progress != nullptr) {
    options.on_progress = [given](const mersenne::Progress& now) {
      const faltung_mersenne_progress progress = from_progress(now);
      return given.on_progress(&progress, given.context) != 0;
    };
  }
  if (given.on_notice != nullptr) {
    options.on_notice = [given](std::string_view message) {
      given.on_notice(std::string(message).c_str(), given.context);
    };
  }
  return options;
}

mersenne::PrpOptions to_options(const faltung_mersenne_prp_options* pointer) {
  const faltung_mersenne_prp_options given = read_options(pointer);
  mersenne::PrpOptions options{.proof_power = given.proof_power};
  for (const char* factor : to_option_list(given.known_factors, given.known_factors_count, "known_factors")) {
    if (factor == nullptr) reject("known factor {} is a null pointer", options.known_factors.size());
    options.known_factors.emplace_back(factor);
  }
  return options;
}

mersenne::Credit to_credit(const faltung_mersenne_credit* pointer) {
  const faltung_mersenne_credit given = read_options(pointer);
  const auto or_empty = [](const char* text) { return text == nullptr ? "" : text; };
  return {.user = or_empty(given.user), .computer = or_empty(given.computer), .aid = or_empty(given.aid)};
}

}  // namespace

faltung_status faltung_mersenne_lucas_lehmer(int64_t exponent, const faltung_mersenne_options* options,
                                             faltung_mersenne_result** result) {
  return store(result, "result",
               [&] { return new OwnedResult(mersenne::lucas_lehmer(exponent, to_options(options))); });
}

faltung_status faltung_mersenne_prp(int64_t exponent, const faltung_mersenne_prp_options* prp_options,
                                    const faltung_mersenne_options* options,
                                    faltung_mersenne_result** result) {
  return store(result, "result", [&] {
    return new OwnedResult(mersenne::prp(exponent, to_options(prp_options), to_options(options)));
  });
}

faltung_status faltung_mersenne_certify(int64_t exponent, const char* start, int64_t squarings,
                                        const faltung_mersenne_options* options,
                                        faltung_mersenne_result** result) {
  return store(result, "result", [&] {
    return new OwnedResult(
        mersenne::certify(exponent, non_null(start, "start"), squarings, to_options(options)));
  });
}

void faltung_mersenne_result_destroy(faltung_mersenne_result* result) {
  delete static_cast<OwnedResult*>(result);
}

const char* faltung_mersenne_result_line(faltung_mersenne_result* result,
                                         const faltung_mersenne_credit* credit) {
  return value_or_zero([&] {
    auto& owned = *static_cast<OwnedResult*>(non_null(result, "result"));
    return owned.lines.insert(mersenne::result_line(owned.original, to_credit(credit))).first->c_str();
  });
}

faltung_status faltung_mersenne_verify_proof(const char* file, const faltung_mersenne_options* options,
                                             faltung_mersenne_verdict** verdict) {
  return store(verdict, "verdict", [&] {
    return new OwnedVerdict(mersenne::verify_proof(non_null(file, "file"), to_options(options)));
  });
}

void faltung_mersenne_verdict_destroy(faltung_mersenne_verdict* verdict) {
  delete static_cast<OwnedVerdict*>(verdict);
}
