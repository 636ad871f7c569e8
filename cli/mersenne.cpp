#include "faltung/mersenne.hpp"

#include <CLI/CLI.hpp>
#include <cmath>
#include <stdexcept>

#include "core/fail.hpp"
#include "io/text.hpp"
#include "io/worktodo.hpp"
#include "mersenne/stop.hpp"
#include "mersenne/terminal_log.hpp"
#include "mersenne/work.hpp"
#include "ops/mersenne/prove/tester.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "options.hpp"

namespace faltung::cli {
namespace {

using mersenne::Test;

struct Request : WorkRequest {
  Request() { options.folder = "."; }

  /// The exponent, or the proof's file.
  std::string subject;
  std::vector<std::string> factors;
};

std::int64_t parse_count(std::string_view text) {
  const auto count = io::parse_number<std::int64_t>(io::trimmed(text));
  if (!count || *count < 0) reject("expected a whole number from 0 on, not '{}'", io::excerpt(text));
  return *count;
}

/// Such as "86243" or "M86243".
std::int64_t parse_exponent(std::string_view text) {
  const bool has_prefix = text.starts_with('M') || text.starts_with('m');
  const auto exponent = io::parse_number<std::int64_t>(io::trimmed(text.substr(has_prefix ? 1 : 0)));
  if (!exponent) reject("the exponent is '{}'; expected a prime such as 86243", io::excerpt(text));
  return *exponent;
}

/// Such as "4194304", "4096K" or "4.5M", as volunteers write them.
std::int64_t parse_length(const std::string& text) {
  const std::string lower = io::lower_case(io::trimmed(text));
  const double unit = lower.ends_with('k') ? 1 << 10 : lower.ends_with('m') ? 1 << 20 : 1;
  const auto count =
      io::parse_number<double>(std::string_view(lower).substr(0, lower.size() - (unit > 1 ? 1 : 0)));
  const double words = count.value_or(-1) * unit;
  if (!(words >= 0 && words < 1e15) || words != std::floor(words))
    reject("expected a number of words such as 4194304, 4096K or 4M, not '{}'", io::excerpt(text));
  return static_cast<std::int64_t>(words);
}

TerminalLog monitor_for(const Request& request) {
  return TerminalLog(request.options.folder / "faltung.log");
}

void run_test(Test test, const Request& request) {
  const std::int64_t exponent = parse_exponent(request.subject);
  TerminalLog terminal = monitor_for(request);
  const mersenne::Setting setting{.proving = request.proof_power ? mersenne::Proving::never
                                                                 : mersenne::Proving::if_begun};
  mersenne::Result result;
  terminal.watch(title_of(test, exponent), request.options, [&](const mersenne::Options& options) {
    result = test == Test::prp
                 ? run_prp(exponent, {request.factors, request.proof_power.value_or(0)}, options, setting)
                 : mersenne::lucas_lehmer(exponent, options);
  });
  terminal.announce(result, mersenne::result_line(result, request.credit), request.json);
}

void run_work(const Request& request) {
  TerminalLog terminal = monitor_for(request);
  work_through(request, terminal);
}

void run_verify(const Request& request) {
  mersenne::Verdict verdict;
  TerminalLog({}).watch(request.subject, request.options, [&](const mersenne::Options& options) {
    verdict = mersenne::verify_proof(request.subject, options);
  });
  if (!verdict.is_valid) throw std::runtime_error(request.subject + ": the proof is invalid");
  fmt::print("The proof is valid. {}, res64 {:016X}\n",
             conclusion(Test::prp, verdict.exponent, !verdict.known_factors.empty(), verdict.is_prime),
             verdict.res64);
}

void add_engine_options(CLI::App& command, mersenne::Options& options) {
  add_device_option(command, options.device);
  add_method_option(command, mersenne::planner.names(), "All give the same residues", options.method);
  add_value_option(command, "--length", "WORDS", "The transform's length, such as 4M; by default the fastest",
                   [&options](const std::string& text) { options.length = parse_length(text); });
  add_value_option(command, "--plan", "estimate|measure", "By default a long run measures its candidates",
                   [&options](const std::string& text) {
                     options.effort = static_cast<Effort>(parse_choice(text, {"estimate", "measure"}));
                   });
  add_threads_option(command);
}

void add_folder_options(CLI::App& command, Request& request) {
  add_value_option(command, "--dir", "D",
                   "The folder for checkpoints, proofs and the log; by default this one",
                   [&request](const std::string& text) {
                     if (text.empty()) reject("is empty; expected a folder");
                     request.options.folder = text;
                   });
  add_value_option(command, "--checkpoint-seconds", "S", "The time between checkpoints; by default 600",
                   [&request](const std::string& text) {
                     request.options.checkpoint_seconds = parse_real(text);
                     if (!(request.options.checkpoint_seconds >= 0))
                       reject("expected a time from 0 on, not '{}'", io::excerpt(text));
                   });
  add_value_option(command, "--user", "NAME", "For the result line",
                   [&request](const std::string& text) { request.credit.user = text; });
  add_value_option(command, "--computer", "NAME", "Likewise",
                   [&request](const std::string& text) { request.credit.computer = text; });
  command.add_flag("--json", request.json, "Print only JSON");
}

void add_proof_option(CLI::App& command, const std::string& usual, Request& request) {
  add_value_option(command, "--proof", "POWER", "From 1 to 12, or 0 for no proof; by default " + usual,
                   [&request](const std::string& text) {
                     const std::int64_t power = parse_count(text);
                     if (power > 12) reject("expected a power from 0 to 12, not {}", power);
                     request.proof_power = static_cast<int>(power);
                   });
}

void add_test(CLI::App& parent, Test test, const std::string& name, const std::string& description) {
  const auto request = std::make_shared<Request>();
  mersenne::Options& options = request->options;
  CLI::App& command = *parent.add_subcommand(name, description);
  command.add_option("EXPONENT", request->subject, "The prime p of 2^p - 1")->required()->type_name("");
  add_value_option(command, "--iterations", "N", "Stop at this iteration, counted from the test's start",
                   [&options](const std::string& text) { options.iterations = parse_count(text); });
  add_value_option(command, "--shift", "N", "Start from the first residue times 2^N; by default N is random",
                   [&options](const std::string& text) { options.shift = parse_count(text); });
  if (test == Test::prp) {
    add_proof_option(command, "that of a resumed test, or else 0", *request);
    add_value_option(command, "--factors", "F1,F2", "Known factors; the test is then of what remains",
                     [request](const std::string& text) { request->factors = io::parse_factors(text); });
  }
  add_folder_options(command, *request);
  add_engine_options(command, options);
  command.callback([test, request] { run_until_stopped([&] { run_test(test, *request); }); });
}

void add_work(CLI::App& parent) {
  const auto request = std::make_shared<Request>();
  CLI::App& command =
      *parent.add_subcommand("work", "Run the tests in a GIMPS work file, and hand in their results");
  add_value_option(command, "--work-file", "NAME", "In the folder; by default " + request->names.work,
                   [request](const std::string& text) { request->names.work = text; });
  add_value_option(command, "--results-file", "NAME", "Likewise; by default " + request->names.results,
                   [request](const std::string& text) { request->names.results = text; });
  add_proof_option(command, "what suits the exponent and the disk", *request);
  add_folder_options(command, *request);
  add_engine_options(command, request->options);
  command.callback([request] { run_until_stopped([&] { run_work(*request); }); });
}

void add_verify(CLI::App& parent) {
  const auto request = std::make_shared<Request>();
  request->options.folder.clear();
  CLI::App& command =
      *parent.add_subcommand("verify", "Check a PRP proof; the exit status is 1 if it is invalid");
  command.add_option("PROOF", request->subject, "A GIMPS proof of version 2")->required()->type_name("");
  add_engine_options(command, request->options);
  command.callback([request] { run_verify(*request); });
}

}  // namespace

void add_mersenne_command(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("mersenne", "Test whether 2^p - 1 is prime");
  command.require_subcommand(1);
  add_test(command, Test::lucas_lehmer, "ll", "The Lucas-Lehmer test, with the Jacobi check");
  add_test(command, Test::prp, "prp", "A probable-prime test, with the Gerbicz check");
  add_work(command);
  add_verify(command);
}

}  // namespace faltung::cli
