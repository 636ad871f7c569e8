#include <fmt/chrono.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "faltung/faltung.hpp"

namespace faltung::mersenne {
namespace {

using Json = nlohmann::ordered_json;

std::string res64_text(const Result& result) { return fmt::format("{:016X}", result.res64); }

Json verdict_of(const Result& result, std::string_view worktype) {
  return {{"status", result.is_prime ? "P" : "C"},
          {"exponent", result.exponent},
          {"worktype", worktype},
          {"res64", res64_text(result)}};
}

Json lucas_lehmer_fields(const Result& result) {
  constexpr std::int64_t most_counted = 15;
  Json line = verdict_of(result, "LL");
  line["error-code"] = fmt::format("{:08X}", std::min(result.checks_failed, most_counted) << 4);
  return line;
}

Json prp_fields(const Result& result) {
  Json line = verdict_of(result, "PRP-3");
  line["residue-type"] = result.residue_type;
  line["res2048"] = result.res2048;
  if (!result.known_factors.empty()) line["known-factors"] = result.known_factors;
  line["errors"] = {{"gerbicz", result.checks_failed}};
  if (result.proof_power > 0)
    line["proof"] = {
        {"version", 2}, {"power", result.proof_power}, {"hashsize", 64}, {"md5", result.proof_md5}};
  return line;
}

Json certification_fields(const Result& result) {
  return {{"exponent", result.exponent},
          {"worktype", "Cert"},
          {"sha3-hash", result.sha3_hash},
          {"squarings", result.iteration},
          {"errors", {{"gerbicz", result.checks_failed}}}};
}

}  // namespace

std::string result_line(const Result& result, const Credit& credit) {
  if (!result.is_finished)
    return Json{{"exponent", result.exponent}, {"iteration", result.iteration}, {"res64", res64_text(result)}}
        .dump();
  Json line = result.test == Test::lucas_lehmer ? lucas_lehmer_fields(result)
              : result.test == Test::prp        ? prp_fields(result)
                                                : certification_fields(result);
  line["shift-count"] = result.shift;
  line["fft-length"] = result.length;
  line["program"] = {{"name", "faltung"}, {"version", version()}};
  line["timestamp"] =
      fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(result.timestamp)));
  if (!credit.user.empty()) line["user"] = credit.user;
  if (!credit.computer.empty()) line["computer"] = credit.computer;
  if (!credit.aid.empty()) line["aid"] = credit.aid;
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace faltung::mersenne
