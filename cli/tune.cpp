#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "bench/convolve.hpp"
#include "bench/data.hpp"
#include "commands.hpp"
#include "convolve/reduction.hpp"
#include "convolve/search.hpp"
#include "plan/wisdom.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {
namespace {

struct TuneFlags {
  bench::ConvolveFlags problems;
  Thoroughness thoroughness{.recipes_per_method = 8, .ignore_wisdom = true};
};

void tune_kernel(const bench::Sweep& sweep, const Shape& kernel, const Thoroughness& thoroughness) {
  const Device& device = find_device(sweep.device.id);
  const std::byte unread{};
  const Reduction reduction =
      reduce(ConstView(&unread, sweep.type, sweep.size), bench::random_image(ElementType::float32, kernel),
             {.dtype = sweep.type});
  const bool all_methods = std::ranges::count(sweep.methods, "auto") != 0;
  for (const std::string& method : all_methods ? std::vector<std::string>{"auto"} : sweep.methods) {
    fmt::print("{} {}, {} taps:\n", to_string(sweep.size), name_of(sweep.type), to_string(kernel));
    if (const auto objection = objection_to(method, reduction.problem, device)) {
      fmt::print("  {} cannot serve: {}\n", method, *objection);
      continue;
    }
    const Search search = make_search(reduction.problem, reduction.taps, device, method);
    std::vector<Candidate> ranking = measure_candidates(search, thoroughness);
    std::erase_if(ranking, [](const Candidate& candidate) { return !candidate.was_timed(); });
    fmt::print("{}", format_ranking(ranking));
    std::fflush(stdout);
  }
}

void tune(const TuneFlags& flags) {
  for (const bench::Sweep& sweep : bench::sweeps_for(flags.problems)) {
    const Device& device = find_device(sweep.device.id);
    const auto file = wisdom_file(device);
    if (!store_wisdom(device, {})) {
      fail(ErrorKind::io, "{}: cannot store wisdom; set FALTUNG_CACHE_DIR to a folder of your own",
           file.value_or("the cache folder").string());
    }
    fmt::print("{} ({}), wisdom in {}\n", sweep.device.id, sweep.device.name, file->string());
    for (const Shape& kernel : sweep.kernels) tune_kernel(sweep, kernel, flags.thoroughness);
  }
}

}  // namespace

void add_tune_command(CLI::App& program) {
  const auto flags = std::make_shared<TuneFlags>();
  CLI::App* command =
      program.add_subcommand("tune", "Time the planner's candidates and keep the times as wisdom");
  bench::add_sweep_flags(*command, flags->problems);
  command
      ->add_option("--candidates", flags->thoroughness.recipes_per_method, "How many of each method to time")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  command->callback([flags] { tune(*flags); });
}

}  // namespace faltung::cli
