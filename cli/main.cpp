#include <fmt/core.h>
#include <gmp.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>

#include "commands.hpp"
#include "core/fail.hpp"
#include "core/part_files.hpp"
#include "faltung/faltung.hpp"
#include "printing.hpp"

namespace faltung::cli {
namespace {

enum ExitStatus { done = 0, failed_while_running = 1, bad_usage_or_input = 2 };

ExitStatus status_of(ErrorKind kind) {
  const bool users_fault =
      kind == ErrorKind::invalid_argument || kind == ErrorKind::unsupported || kind == ErrorKind::overflow;
  return users_fault ? bad_usage_or_input : failed_while_running;
}

/// Scripts expect one line.
ExitStatus report(ExitStatus status, std::string_view message) {
  print_error(message);
  return status;
}

/// GMP aborts when memory runs out, and must not be left by an exception.
void* reallocate_or_exit(void* block, std::size_t /*old_bytes*/, std::size_t bytes) {
  if (void* moved = std::realloc(block, bytes)) return moved;
  std::fputs("faltung: out of host memory\n", stderr);
  remove_own_part_files();
  std::_Exit(failed_while_running);
}

/// Dying of the signal, not exiting, is what stops a shell's loop around the program.
void clean_up_and_die(int number) {
  remove_own_part_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an ordinary write error.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(number, clean_up_and_die) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

std::string help_command(const CLI::App& program) {
  const auto chosen = program.get_subcommands();
  return program.get_name() + " " + (chosen.empty() ? "--help" : help_command(*chosen.front()));
}

void run(int argc, char** argv) {
  CLI::App program("Fast convolution on CUDA, OpenCL and the CPU", "faltung");
  program.set_version_flag("--version", fmt::format("faltung {}", version()));
  program.require_subcommand(0, 1);
  // In the order that --help lists them.
  add_convolve_command(program);
  add_deconvolve_command(program);
  add_exact_command(program);
  add_multiply_command(program);
  add_convert_command(program);
  add_info_command(program);
  add_fft_command(program);
  add_compare_command(program);
  add_mersenne_command(program);
  add_devices_command(program);
  add_bench_command(program);
  add_tune_command(program);
  try {
    program.parse(argc, argv);
    if (program.get_subcommands().empty()) reject("no command was given; see 'faltung --help'");
  } catch (const CLI::Success& request) {
    program.exit(request);
  } catch (const CLI::ParseError& error) {
    reject("{}; see '{}'", error.what(), help_command(program));
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    fail(ErrorKind::io, "standard output: cannot write: {}", std::strerror(errno));
  }
}

}  // namespace
}  // namespace faltung::cli

int main(int argc, char** argv) {
  using namespace faltung::cli;
  handle_signals();
  mp_set_memory_functions([](std::size_t bytes) { return reallocate_or_exit(nullptr, 0, bytes); },
                          reallocate_or_exit, nullptr);
  try {
    run(argc, argv);
    return done;
  } catch (const faltung::Error& error) {
    return report(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return report(failed_while_running, "out of host memory");
  } catch (const std::exception& error) {
    return report(failed_while_running, error.what());
  }
}
