// Records cross as dictionaries of their fields, with enumerators as numbers. faltung/mersenne.py types them.

#include "faltung/mersenne.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <exception>

#include "call.hpp"
#include "faltung/error.hpp"
#include "options.hpp"

namespace faltung::python {
namespace {

using namespace mersenne;

void for_each_field(Progress& progress, const auto& visit) {
  visit("stage", progress.stage);
  visit("iteration", progress.iteration);
  visit("total", progress.total);
  visit("res64", progress.res64);
  visit("res64_iteration", progress.res64_iteration);
  visit("microseconds_per_iteration", progress.microseconds_per_iteration);
  visit("seconds_left", progress.seconds_left);
  visit("checks_passed", progress.checks_passed);
  visit("checks_failed", progress.checks_failed);
}

void for_each_field(Result& result, const auto& visit) {
  visit("test", result.test);
  visit("exponent", result.exponent);
  visit("iteration", result.iteration);
  visit("is_finished", result.is_finished);
  visit("is_prime", result.is_prime);
  visit("res64", result.res64);
  visit("res2048", result.res2048);
  visit("residue_type", result.residue_type);
  visit("known_factors", result.known_factors);
  visit("proof_power", result.proof_power);
  visit("proof_md5", result.proof_md5);
  visit("proof_file", result.proof_file);
  visit("sha3_hash", result.sha3_hash);
  visit("shift", result.shift);
  visit("checks_passed", result.checks_passed);
  visit("checks_failed", result.checks_failed);
  visit("device", result.device);
  visit("method", result.method);
  visit("length", result.length);
  visit("timestamp", result.timestamp);
}

void for_each_field(Verdict& verdict, const auto& visit) {
  visit("is_valid", verdict.is_valid);
  visit("exponent", verdict.exponent);
  visit("proof_power", verdict.proof_power);
  visit("known_factors", verdict.known_factors);
  visit("is_prime", verdict.is_prime);
  visit("res64", verdict.res64);
}

template <class T>
using Crossing = std::conditional_t<std::is_enum_v<T>, int, T>;

template <class Record>
nb::dict to_dict(Record record) {
  nb::dict fields;
  for_each_field(record, [&]<class T>(const char* name, T& value) { fields[name] = Crossing<T>(value); });
  return fields;
}

Options to_options(nb::handle given) {
  Options options;
  read(given, "device", options.device);
  read(given, "method", options.method);
  read(given, "length", options.length);
  read(given, "folder", options.folder);
  read(given, "checkpoint_seconds", options.checkpoint_seconds);
  read(given, "shift", options.shift);
  read(given, "iterations", options.iterations);
  if (const auto measures = nb::cast<std::optional<bool>>(given.attr("measures")))
    options.effort = *measures ? Effort::measure : Effort::estimate;
  return options;
}

/// What a callback or a signal handler raises waits until the test has saved its state.
template <class Work>
nb::dict run(nb::handle given, const Work& work) {
  Options options = to_options(given);
  const nb::object on_progress = given.attr("on_progress");
  const nb::object on_notice = given.attr("on_notice");
  std::exception_ptr raised;
  decltype(work(options)) outcome;
  call_library_back_and_forth([&](const WithGil& with_gil) {
    const auto survives = [&](const std::function<void()>& python) {
      try {
        if (!raised) with_gil(python);
      } catch (const nb::python_error&) {
        raised = std::current_exception();
      }
      return !raised;
    };
    options.on_progress = [&](const Progress& progress) {
      return survives([&] {
        if (!on_progress.is_none()) on_progress(to_dict(progress));
      });
    };
    options.on_notice = [&](std::string_view message) {
      survives([&] {
        on_notice(nb::steal(PyUnicode_DecodeFSDefaultAndSize(message.data(), std::ssize(message))));
      });
    };
    try {
      outcome = work(options);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::cancelled || !raised) throw;
    }
  });
  if (raised) std::rethrow_exception(raised);
  return to_dict(std::move(outcome));
}

nb::dict run_lucas_lehmer(std::int64_t exponent, nb::handle given) {
  return run(given, [&](const Options& options) { return lucas_lehmer(exponent, options); });
}

nb::dict run_prp(std::int64_t exponent, const std::vector<std::string>& factors, int power,
                 nb::handle given) {
  return run(given, [&](const Options& options) { return prp(exponent, {factors, power}, options); });
}

nb::dict run_certify(std::int64_t exponent, const std::filesystem::path& start, std::int64_t squarings,
                     nb::handle given) {
  return run(given, [&](const Options& options) { return certify(exponent, start, squarings, options); });
}

nb::dict run_verify(const std::filesystem::path& file, nb::handle given) {
  return run(given, [&](const Options& options) { return verify_proof(file, options); });
}

std::string line_of(const nb::dict& fields, const std::string& user, const std::string& computer,
                    const std::string& aid) {
  Result result;
  for_each_field(
      result, [&]<class T>(const char* name, T& value) { value = T(nb::cast<Crossing<T>>(fields[name])); });
  return result_line(result, {user, computer, aid});
}

}  // namespace

void bind_mersenne(nb::module_& module) {
  module.def("lucas_lehmer", run_lucas_lehmer);
  module.def("prp", run_prp);
  module.def("certify", run_certify);
  module.def("verify_proof", run_verify);
  module.def("result_line", line_of);
}

}  // namespace faltung::python
